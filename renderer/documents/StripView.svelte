<script lang="ts">
  import type { Strip } from '../../electron/api/contract.ts';
  import { counted } from '../shared/format.ts';
  import { share } from './wording.ts';

  /** More lines between documents than this would hide the strip. */
  const MOST_BORDERS = 40;

  const { strip }: { strip: Strip } = $props();
  const { cells, documents, coverage } = $derived(strip);
  const places = $derived(cells.filter(({ evidence }, index) => evidence && !cells[index - 1]?.evidence).length);
  let pointedAt = $state<string>();

  function point({ clientX, currentTarget }: PointerEvent & { currentTarget: Element }): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    pointedAt = documents.findLast(({ from }) => from <= (clientX - left) / width)?.name;
  }
</script>

<div class="field">
  <svg
    role="img"
    aria-label="{share(coverage)} of the text was read, with evidence in {counted(places, 'place')}"
    viewBox="0 0 {cells.length} 1"
    preserveAspectRatio="none"
    onpointermove={point}
    onpointerleave={() => (pointedAt = undefined)}
  >
    {#each cells as { read, evidence }, x (x)}
      {#if evidence}
        <rect class="evidence" {x} width="1" height="1" />
      {:else if read > 0}
        <rect class="read" {x} y="0.3" width="1" height="0.7" opacity={0.25 + 0.75 * read} />
      {:else}
        <rect class="unread" {x} y="0.3" width="1" height="0.7" />
      {/if}
    {/each}
    {#each documents.length > MOST_BORDERS ? [] : documents.slice(1) as { from }, index (index)}
      <line x1={from * cells.length} x2={from * cells.length} y1="0" y2="1" />
    {/each}
  </svg>
  <p class="row small quiet" aria-hidden="true">
    <span class="key read">Read</span><span class="key evidence">Evidence</span><span class="key unread">Not read</span>
    <span class="grow clipped name">{pointedAt}</span>
  </p>
</div>

<style>
  svg {
    width: 100%;
    height: 20px;
    shape-rendering: crispEdges;
  }

  rect {
    fill: var(--colour);
  }

  line {
    stroke: var(--panel);
    stroke-width: 2px;
    vector-effect: non-scaling-stroke;
  }

  .read {
    --colour: var(--series-1);
  }

  .evidence {
    --colour: var(--series-2);
  }

  .unread {
    --colour: var(--line);
  }

  .key {
    margin-right: 4px;
    white-space: nowrap;
  }

  .key::before {
    content: '';
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 5px;
    border-radius: 2px;
    background: var(--colour);
  }

  .name {
    text-align: right;
  }
</style>
