<script lang="ts">
  import type { DataReport } from '../../electron/api/contract.ts';
  import { counted } from '../shared/format.ts';
  import { forWindow } from '../shared/messages.ts';
  import Notice from '../shared/Notice.svelte';

  const SHOWN_LINES = 100;

  const { report }: { report: DataReport } = $props();

  const repeats = (found: DataReport['overlap'], relation: string) => ({
    count: found?.count ?? 0,
    lines: found?.lines.map(({ line, sameAs }) => `Line ${line} ${relation} ${sameAs}.`) ?? [],
  });
  const groups = $derived(
    [
      {
        says: 'left out',
        count: report.unusable,
        lines: report.problems.slice(0, SHOWN_LINES).map(({ line, message }) => `Line ${line}: ${forWindow(message)}`),
      },
      { says: 'the same as an earlier one, and kept', ...repeats(report.duplicates, 'repeats line') },
      { says: 'with an earlier prompt but another answer', ...repeats(report.conflicts, 'disagrees with line') },
      { says: 'held out too, and so not trained on', ...repeats(report.overlap, 'is the held-out line') },
    ].filter(({ count }) => count > 0),
  );
</script>

{#each report.notices as text (text)}<Notice {text} />{/each}

<div class="list">
  <p class={{ bad: report.usable === 0 }}><strong>{counted(report.usable, 'usable example')}</strong></p>
  {#each groups as { says, count, lines } (says)}
    <details open={report.usable === 0}>
      <summary>{counted(count, 'row')} {says}</summary>
      <ul class="stack tight quiet">
        {#each lines as line, index (index)}<li class="verbatim">{line}</li>{/each}
        {#if count > lines.length}<li>And {counted(count - lines.length, 'more row')}.</li>{/if}
      </ul>
    </details>
  {/each}
</div>

<style>
  summary {
    color: var(--warn);
    font-weight: 500;
  }
</style>
