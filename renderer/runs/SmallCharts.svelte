<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ChartView } from './chart-view.svelte.ts';
  import ChartCard from './ChartCard.svelte';
  import type { Measure } from './measures.ts';

  const { view, measures, children }: { view: ChartView; measures: readonly Measure[]; children?: Snippet } = $props();
</script>

<div>
  {#each measures as measure (measure.key)}<ChartCard {view} {measure} />{/each}
  {@render children?.()}
</div>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(6, minmax(0, 1fr));
    gap: 10px;
  }

  div > :global(*) {
    grid-column: span 2;
  }

  /* Of five, two stand above three. */
  div > :global(:is(:first-child:nth-last-child(5), :nth-child(2):nth-last-child(4))) {
    grid-column: span 3;
  }
</style>
