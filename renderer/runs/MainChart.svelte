<!-- What training improves, with the same on the validation rows, and what tells the overlaid runs apart. -->
<script lang="ts">
  import { together, type ChartView } from './chart-view.svelte.ts';
  import ChartCard from './ChartCard.svelte';
  import { colourOf } from '../shared/chart-drawing.ts';
  import ChartKey from '../shared/ChartKey.svelte';
  import { LOSS, type Check, type Measure } from './measures.ts';
  import SideKeys from './SideKeys.svelte';

  const { view, measure, check }: { view: ChartView; measure: Measure; check: Check } = $props();

  const checks = $derived(view.checks(check));
</script>

<ChartCard {view} {measure} size="large" compact={measure === LOSS} drawing={together(view.lines(measure), checks)}>
  {#snippet keys()}
    <SideKeys {view} alone="Training" removable />
    {#if checks.series.some(({ x }) => x.length > 0)}
      <ChartKey look="dashed" colour={view.sides.length > 1 ? '--quiet' : colourOf(1)} label={check.title} />
    {/if}
  {/snippet}
  {#if view.sides.some(({ members }) => members.length > 1)}
    <p class="quiet small">
      A line of several seeds is the mean of those that have reached each step, and its shade is their range.
    </p>
  {/if}
</ChartCard>
