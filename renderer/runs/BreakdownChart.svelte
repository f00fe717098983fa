<script lang="ts">
  import { together, type ChartView } from './chart-view.svelte.ts';
  import ChartCard from './ChartCard.svelte';
  import { colourOf, COLOURS } from '../shared/chart-drawing.ts';
  import ChartKey from '../shared/ChartKey.svelte';
  import { BREAKDOWNS, partOf, REWARD, type Breakdown } from './measures.ts';

  const { view, breakdown }: { view: ChartView; breakdown: Breakdown } = $props();

  const names = $derived(view.feed.history.namesIn(breakdown));
  const pages = $derived(Math.ceil(names.length / COLOURS));
  let page = $state(0);
  const parts = $derived(names.slice(page * COLOURS, (page + 1) * COLOURS).map((name) => partOf(breakdown, name)));
  const lines = $derived(
    together(
      ...view.sides
        .slice(0, 1)
        .flatMap((own) => parts.map((part, at) => view.linesFor(own, part, part.title, colourOf(at)))),
    ),
  );
</script>

{#if names.length > 1}
  <ChartCard
    {view}
    size="medium"
    measure={{ ...REWARD, ...BREAKDOWNS[breakdown] }}
    drawing={{ series: lines.series.filter(({ look }) => look !== 'faint') }}
    description="{BREAKDOWNS[breakdown].title}: {parts.map((part) => view.describe(part)).join('. ')}"
  >
    {#snippet keys()}
      {#each parts as { title }, index (title)}<ChartKey colour={colourOf(index)} label={title} />{/each}
      {#if pages > 1}
        <button class="link small" onclick={() => (page = (page + 1) % pages)}>Others of the {names.length}</button>
      {/if}
    {/snippet}
  </ChartCard>
{/if}
