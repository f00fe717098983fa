<!-- The charts of reinforcement learning. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { RunDetails } from '../../electron/api/contract.ts';
  import BreakdownChart from './BreakdownChart.svelte';
  import type { ChartView } from './chart-view.svelte.ts';
  import ChartCard from './ChartCard.svelte';
  import EntropyGate from './EntropyGate.svelte';
  import MainChart from './MainChart.svelte';
  import { HELD_OUT_SCORE, LOSS, MACHINE_MEASURES, REWARD, ROLLOUT_MEASURES } from './measures.ts';
  import SmallCharts from './SmallCharts.svelte';

  const WARM_UP = {
    ...LOSS,
    title: 'Warm-up loss',
    meaning: 'Before any reward, it learns to copy the right answers. Lower is better.',
  };

  const { view, details, comparison }: { view: ChartView; details: RunDetails; comparison: Snippet } = $props();

  const warmUpSteps = $derived(details.recipe.sftSteps ?? 0);
  const isWarmingUp = $derived((view.feed.history.last?.step ?? 0) <= warmUpSteps);
  let showsMachine = $state(false);
</script>

{#snippet warmUp(size: 'small' | 'medium')}
  <ChartCard {view} measure={WARM_UP} {size} span={[0, warmUpSteps]} />
{/snippet}

{#if warmUpSteps > 0 && isWarmingUp}{@render warmUp('medium')}{/if}
<MainChart {view} measure={REWARD} check={HELD_OUT_SCORE} />
<EntropyGate {view} {details} />
{@render comparison()}
<div>
  <BreakdownChart {view} breakdown="taskRewards" />
  <BreakdownChart {view} breakdown="componentRewards" />
</div>
<SmallCharts {view} measures={ROLLOUT_MEASURES}>
  {#if warmUpSteps > 0 && !isWarmingUp}{@render warmUp('small')}{/if}
</SmallCharts>
<details bind:open={showsMachine}>
  <summary>Learning rate, speed and memory</summary>
  {#if showsMachine}<SmallCharts {view} measures={MACHINE_MEASURES} />{/if}
</details>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 10px;
  }

  div:not(:has(:global(figure))) {
    display: none;
  }

  div > :global(*) {
    flex: 1 1 40%;
    min-width: 0;
  }
</style>
