<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Drawing } from '../shared/chart-drawing.ts';
  import type { Span } from '../shared/curves.ts';
  import LineChart from '../shared/LineChart.svelte';
  import type { ChartView } from './chart-view.svelte.ts';
  import type { Measure } from './measures.ts';

  const HEIGHTS = { small: 104, medium: 150, large: 230 };

  interface Props {
    view: ChartView;
    measure: Measure;
    size?: keyof typeof HEIGHTS;
    /** These stand in for what follows from the view and the measure. */
    drawing?: Drawing;
    description?: string;
    span?: Span;
    fromZero?: boolean;
    /** The meaning stands beside the title, not under it. */
    compact?: boolean;
    keys?: Snippet;
    /** Under the chart. */
    children?: Snippet;
  }

  const {
    view,
    measure,
    size = 'small',
    drawing,
    description,
    span,
    fromZero = true,
    compact,
    keys,
    children,
  }: Props = $props();

  const drawn = $derived.by(() => {
    const { boundaries = [], ...lines }: Drawing = drawing ?? view.lines(measure);
    const phases = size === 'large' ? view.boundaries : view.boundaries.map(({ at }) => ({ at }));
    return { ...lines, boundaries: [...phases, ...boundaries].sort((a, b) => a.at - b.at) };
  });
</script>

<figure class="card">
  <figcaption class={['row', 'wrap', { compact }]}>
    <svelte:element this={size === 'large' ? 'h2' : 'h3'} class="title">{measure.title}</svelte:element>
    {#if measure.meaning}<span class="quiet small meaning">{measure.meaning}</span>{/if}
    {@render keys?.()}
  </figcaption>
  <LineChart
    drawing={drawn}
    span={span ?? view.span}
    height={HEIGHTS[size]}
    fromZero={fromZero && !view.zoom}
    write={measure.write}
    description={description ?? view.describe(measure)}
    onZoom={(wanted: Span | undefined) => view.zoomTo(wanted)}
    onPick={view.onPick}
  />
  {@render children?.()}
</figure>

<style>
  figure {
    display: grid;
    grid-template: 1fr / minmax(0, 1fr);
    gap: 6px;
    padding: 12px 14px 8px;
  }

  figcaption {
    align-content: start;
    row-gap: 1px;
  }

  .meaning {
    flex: 1;
  }

  figcaption:not(.compact) .title {
    margin-right: auto;
  }

  figcaption:not(.compact) .meaning {
    flex-basis: 100%;
    order: 1;
  }
</style>
