<script lang="ts">
  import type { SetReport } from '../../electron/api/contract.ts';
  import { count } from '../shared/format.ts';
  import { reasonTitle } from './wording.ts';

  interface Props {
    report: SetReport;
    only: string | undefined;
    onChoose: (only: string | undefined) => void;
  }

  const { report, only, onChoose }: Props = $props();
  const { drafts, kept, funnel } = $derived(report);

  /** Each check's bar is cut from the end of what the checks before it left. */
  const steps = $derived.by(() => {
    let left = drafts;
    return [
      { filter: undefined, title: 'Drafts', text: 'all that the writer wrote', from: 0, size: drafts, tone: 'all' },
      ...funnel.map(({ reason, count: size, fault }) => {
        left -= size;
        return { filter: reason, title: reasonTitle(reason), text: fault, from: left, size, tone: 'lost' };
      }),
      { filter: 'kept', title: 'Kept', text: 'passed every check', from: 0, size: kept, tone: 'kept' },
    ];
  });
  const share = (size: number): string => `${(100 * size) / drafts}%`;
</script>

<ul class="stack tight" aria-label="Funnel">
  {#each steps as { filter, title, text, from, size, tone } (filter)}
    <li>
      <button class="entry" aria-current={only === filter} onclick={() => onChoose(filter)}>
        <strong class="clipped">{title}</strong>
        <span class="number">{tone === 'lost' ? '−' : ''}{count(size)}</span>
        <span class="track">
          <span class={tone} hidden={size === 0} style:left={share(from)} style:width={share(size)}></span>
        </span>
        <span class="quiet clipped" title={text}>{text}</span>
      </button>
    </li>
  {/each}
</ul>

<style>
  button.entry {
    display: grid;
    grid-template-columns: 104px 44px minmax(60px, 1fr) minmax(0, 1.3fr);
    gap: 12px;
    padding-block: 3px;
  }

  button:hover:not([aria-current='true']) {
    background: var(--panel);
  }

  .number {
    font-variant-numeric: tabular-nums;
    text-align: right;
  }

  .track {
    position: relative;
    height: 12px;
  }

  .track span {
    position: absolute;
    inset-block: 0;
    min-width: 2px;
    border-radius: 3px;
  }

  .all {
    background: var(--edge);
  }

  .lost {
    background: var(--series-2);
  }

  .kept {
    background: var(--series-1);
  }
</style>
