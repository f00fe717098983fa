<script lang="ts">
  import type { BandChoice, Metric, RunDetails } from '../../electron/api/contract.ts';
  import { api, messageOf } from '../shared/connection.ts';
  import { count, figure } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import { describeBand } from './gate.ts';

  const { details, current }: { details: RunDetails; current: Metric['band'] } = $props();
  const { run, status, bandChanges = [], pendingBand } = $derived(details);

  /** Until the user types, the fields show the band as it is. */
  let typed = $state<{ low?: string; high?: string }>({});
  let failure = $state<string>();
  const textOf = (edge: 'low' | 'high'): string => typed[edge] ?? (current ? figure(current[edge]) : '');
  const canMove = $derived(status !== 'completed' || details.endedBy === 'user');

  async function move(band: BandChoice): Promise<void> {
    failure = undefined;
    await api.runs.band({ run, band }).catch((error: unknown) => (failure = messageOf(error)));
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const [low, high] = [Number(textOf('low')), Number(textOf('high'))];
    if (low < high) void move([low, high]);
    else failure = 'The bottom of the band must be below its top.';
  }

  function release(band: 'auto' | 'off'): void {
    typed = {};
    void move(band);
  }
</script>

{#snippet edge(key: 'low' | 'high', label: string)}
  <input
    type="number"
    aria-label={label}
    required
    min="0"
    max="100"
    step="any"
    value={textOf(key)}
    oninput={({ currentTarget }) => (typed[key] = currentTarget.value)}
  />
{/snippet}

{#if canMove || bandChanges.length > 0}
  <div class="stack">
    {#if canMove}
      <form class="row wrap" onsubmit={submit}>
        Band from {@render edge('low', 'Bottom of the band')} to {@render edge('high', 'Top of the band')}
        <button>Move the band</button>
        <button type="button" title="Sets the band from the entropy of a few steps" onclick={() => release('auto')}>
          Automatic
        </button>
        <button type="button" title="Keeps the gate open" onclick={() => release('off')}>Turn off</button>
        <span class="quiet small" role="status">
          {#if pendingBand}From the next step: {describeBand(pendingBand)}{/if}
        </span>
      </form>
    {/if}
    {#if failure}<Notice tone="bad" text={failure} />{/if}
    {#if bandChanges.length > 0}
      <ul class="row wrap small" aria-label="Changes of the band">
        {#each bandChanges as { step, band }, index (index)}
          <li class="badge">From step {count(step)}: {describeBand(band)}</li>
        {/each}
      </ul>
    {/if}
  </div>
{/if}

<style>
  div {
    margin-block: 4px;
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }

  input {
    width: 84px;
  }

  ul {
    list-style: none;
  }
</style>
