<script lang="ts">
  import { untrack } from 'svelte';
  import type { RunResult } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import Figures from '../shared/Figures.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import ScoredText from '../shared/ScoredText.svelte';

  type Preferences = RunResult['preferences'];

  const ROUND = 10;

  const { run, result }: { run: string; result: RunResult } = $props();

  let preferences = $state.raw<Preferences>(untrack(() => result.preferences));
  const judged = $derived(Object.keys(preferences).length);
  // The tally is hidden until a round ends, since it would give the sides away.
  let roundEnd = $state(untrack(() => Math.min(result.rows.length, ROUND * Math.max(1, Math.ceil(judged / ROUND)))));
  const row = $derived(judged < roundEnd ? result.rows[judged] : undefined);
  const sides = $derived(row && Math.random() < 0.5 ? (['base', 'tuned'] as const) : (['tuned', 'base'] as const));
  const tally = (choice: string): string => String(Object.values(preferences).filter((one) => one === choice).length);

  function keep(next: Preferences): void {
    preferences = next;
    void lab.attempt(() => api.runs.prefer({ run, preferences: next }));
  }

  function startAgain(): void {
    keep({});
    roundEnd = Math.min(result.rows.length, ROUND);
  }
</script>

<div class="card stack">
  {#if row}
    <p class="row">
      <strong class="grow">Which reply is better?</strong><span class="quiet" role="status">
        {judged + 1} of {roundEnd}
      </span>
    </p>
    <p class="verbatim">{row.prompt}</p>
    <div class="columns">
      {#each sides as side, place (place)}
        <div class="well reply">
          <ScoredText text={row[side].output} cutOff={row[side].cutOff} />
          <button onclick={() => keep({ ...preferences, [judged]: side })}>{place === 0 ? 'A' : 'B'} is better</button>
        </div>
      {/each}
    </div>
    <p class="middle">
      <button class="plain" onclick={() => keep({ ...preferences, [judged]: 'neither' })}>No difference</button>
    </p>
  {:else}
    <strong>Without knowing which was which, you preferred</strong>
    <Figures
      figures={{ 'The tuned model': tally('tuned'), 'The base model': tally('base'), Neither: tally('neither') }}
    />
    <p class="row">
      {#if judged < result.rows.length}
        <button onclick={() => (roundEnd = Math.min(result.rows.length, judged + ROUND))}>Judge more</button>
      {/if}
      <button onclick={startAgain}>Start again</button>
    </p>
  {/if}
</div>

<style>
  .reply {
    display: grid;
    align-content: space-between;
    gap: 12px;
  }

  .middle {
    text-align: center;
  }
</style>
