<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import type { Cell, Selection, TestReport } from '../../electron/api/contract.ts';
  import { count, counted, percent } from '../shared/format.ts';
  import Table from '../shared/Table.svelte';

  interface Props {
    report: TestReport;
    /** The cell whose replies are shown. */
    picked: { selection: Selection; title: string } | undefined;
  }

  let { report, picked = $bindable() }: Props = $props();

  const ENDS: Readonly<Record<number, string>> = { 0: ' (start)', 1: ' (end)' };

  const tip = ({ score, done, total }: Cell): string | undefined =>
    score
      ? `${done} of ${counted(total, 'prompt')}; likely ${percent(score.low)} to ${percent(score.high)}`
      : undefined;
</script>

{#snippet row(name: string, cells: readonly Cell[], selection: Selection, isFirst = false)}
  <tr class={{ parted: isFirst }}>
    <th scope="row">{name}</th>
    {#each cells as cell (cell.length)}
      {const { length, score, done, total } = $derived(cell)}
      {const title = $derived(`${name}, ${counted(length, 'token')}`)}
      <td>
        {#if score}
          {const passes = $derived(score.value > report.threshold)}
          <button
            class={{ passes, partial: done < total }}
            style:--score={score.value}
            title={tip(cell)}
            aria-label="{title}: {percent(score.value)}{passes ? ', above the bar' : ''}{done < total
              ? ', so far'
              : ''}"
            aria-pressed={picked?.title === title}
            onclick={() =>
              (picked = picked?.title === title ? undefined : { title, selection: { ...selection, length } })}
          >
            {#if passes}<Check />{/if}{percent(score.value)}
          </button>
        {:else}
          <span class="waiting"><span class="unseen">Not asked yet</span></span>
        {/if}
      </td>
    {/each}
  </tr>
{/snippet}

<div class="stack">
  <Table label="Scores by length and depth">
    {#snippet head()}
      <th scope="col" class="corner">Tokens</th>
      {#each report.lengths as length (length)}<th scope="col" class="length">{count(length)}</th>{/each}
    {/snippet}
    {#each report.byDepth as { depth, cells }, index (depth)}
      {@render row(`Depth ${percent(depth)}${ENDS[depth] ?? ''}`, cells, { depth }, index === 0)}
    {/each}
    {#each report.byTask as { task, title, cells }, index (task)}
      {@render row(title, cells, { task }, index === 0)}
    {/each}
    {@render row('Average', report.average, {}, true)}
  </Table>
  <p class="quiet small">
    Each cell is the share that was answered rightly, with a tick above {(100 * report.threshold).toFixed(1)}% and a
    dashed edge while prompts are missing. Choose one to see its replies.
  </p>
</div>

<style>
  .corner {
    width: 170px;
  }

  .length {
    text-align: center;
  }

  tr:not(.parted) {
    border: 0;
  }

  tr > * {
    vertical-align: middle;
    white-space: nowrap;
  }

  tr > th {
    padding-block: 0;
  }

  td {
    padding: 1px;
  }

  td:last-child {
    padding-right: 6px;
  }

  .parted > * {
    padding-top: 6px;
  }

  tr:is(:has(+ :global(.parted)), :last-child) > * {
    padding-bottom: 6px;
  }

  button,
  .waiting {
    display: flex;
    width: 100%;
    min-width: 66px;
    height: 28px;
    border-radius: 4px;
  }

  .waiting {
    background: var(--panel);
  }

  /* Orange against blue, which colour-blind eyes tell apart too. */
  button {
    gap: 3px;
    padding: 0;
    border-color: transparent;
    background: color-mix(in srgb, var(--series-2) calc(46% - 42% * var(--score)), var(--page));
  }

  .passes {
    background: color-mix(in srgb, var(--series-1) 34%, var(--page));
  }

  .partial {
    border: 1px dashed var(--quiet);
  }

  [aria-pressed='true'] {
    box-shadow: inset 0 0 0 2px var(--text);
  }
</style>
