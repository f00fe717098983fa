<script lang="ts">
  import type { ServingStatus } from '../../electron/api/contract.ts';
  import Figures from '../shared/Figures.svelte';
  import { count } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import Table from '../shared/Table.svelte';

  const STATES = {
    waiting: ['Waiting', ''],
    writing: ['Writing', 'accent'],
    done: ['Answered', 'good'],
    dropped: ['Client left', 'warn'],
    failed: ['Failed', 'bad'],
  } as const;

  const { status }: { status: ServingStatus } = $props();
  const inState = (wanted: string): string => count(status.requests.filter(({ state }) => state === wanted).length);
</script>

<section class="stack">
  <h2>Requests</h2>
  <div class="card">
    <Figures
      figures={{
        Writing: inState('writing'),
        Waiting: inState('waiting'),
        Answered: count(status.answered),
        Failed: count(status.failed),
        'Tokens written': count(status.newTokens),
      }}
    />
  </div>
  {#if status.requests.length > 0}
    <Table
      label="Latest requests"
      head={['Time', 'Route', 'Model', 'Read', 'Written', 'Seconds', 'Status']}
      maxHeight={320}
    >
      {#each status.requests as { id, time, route, model, promptTokens, newTokens, seconds, state, note } (id)}
        {const [word, tone] = $derived(STATES[state])}
        <tr>
          <td class="time">{new Date(time).toLocaleTimeString()}</td>
          <td class="given">{route}</td>
          <td class="given">{model && lab.titleOf(model)}</td>
          {#each [promptTokens, newTokens] as tokens, column (column)}
            <td>{tokens === undefined ? '' : count(tokens)}</td>
          {/each}
          <td>{seconds?.toFixed(1)}</td>
          <td>
            <span class={['badge', tone]}>{word}</span>
            {#if note}<p class="quiet small note">{note}</p>{/if}
          </td>
        </tr>
      {/each}
    </Table>
  {/if}
</section>

<style>
  .time {
    white-space: nowrap;
  }

  .given {
    max-width: 200px;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .note {
    max-width: 280px;
    overflow-wrap: anywhere;
  }
</style>
