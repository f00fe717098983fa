<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import ZoomIn from '@lucide/svelte/icons/zoom-in';
  import ZoomOut from '@lucide/svelte/icons/zoom-out';
  import { untrack } from 'svelte';
  import type { RunDetails } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import { saveText, slug } from '../shared/files.ts';
  import { moment } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { learnsFromReward } from '../shared/methods.ts';
  import { ChartView } from './chart-view.svelte.ts';
  import MainChart from './MainChart.svelte';
  import { LOSS, MACHINE_MEASURES, VALIDATION_LOSS } from './measures.ts';
  import PairedDifference from './PairedDifference.svelte';
  import RewardCharts from './RewardCharts.svelte';
  import type { RunFeed } from './run-feed.svelte.ts';
  import SettingsDifference from './SettingsDifference.svelte';
  import SmallCharts from './SmallCharts.svelte';

  interface Props {
    /** Fixed for as long as this is shown. */
    feed: RunFeed;
    details: RunDetails;
    onPick?: (step: number) => void;
  }

  const { feed, details, onPick }: Props = $props();

  const view = untrack(() => new ChartView(feed, onPick));
  const { overlays } = view;
  const reached = $derived(feed.history.last?.step ?? 0);

  function overlay({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    overlays.add(currentTarget.value);
    currentTarget.value = '';
  }

  const saveCsv = () =>
    lab.attempt(async () => saveText(`${slug(details.name)}-metrics.csv`, await api.runs.csv({ run: feed.run })));
</script>

{#snippet comparison()}
  {const [own, ...others] = $derived(view.sides)}
  {#if own && others.length > 0}
    {#each others as other (other.feed.run)}<PairedDifference {own} {other} />{/each}
    <SettingsDifference sides={view.sides} />
  {/if}
{/snippet}

<section class="stack" aria-label="Charts">
  <div class="row wrap">
    <label class="row grow">
      Smoothing <input type="range" min="0" max="1" step="0.05" bind:value={view.smoothing} />
    </label>
    <button
      class="plain"
      aria-label="Zoom in"
      title="Zoom in on the latest half, or drag across a chart"
      onclick={() => view.zoomTo([(view.span[0] + Math.min(view.span[1], reached)) / 2, view.span[1]])}
    >
      <ZoomIn />
    </button>
    <button
      class="plain"
      aria-label="Show all steps"
      title="Show all steps"
      disabled={!view.zoom}
      onclick={() => view.zoomTo(undefined)}
    >
      <ZoomOut />
    </button>
    {#if overlays.others.length > 0}
      <select aria-label="Compare with another run" disabled={overlays.isFull} onchange={overlay}>
        <option value="">Compare with…</option>
        {#each overlays.others as series (series[0].run)}
          {const { run, name, created } = $derived(series[0])}
          <option value={run}>
            {name} ({series.length > 1 ? `${series.length} seeds, ` : ''}{created ? moment(created) : run})
          </option>
        {/each}
      </select>
    {/if}
    <button disabled={reached === 0} onclick={saveCsv}><Download />CSV</button>
  </div>

  {#if learnsFromReward(details.recipe.method)}
    <RewardCharts {view} {details} {comparison} />
  {:else}
    <MainChart {view} measure={LOSS} check={VALIDATION_LOSS} />
    {@render comparison()}
    <SmallCharts {view} measures={MACHINE_MEASURES} />
  {/if}
</section>

<style>
  select {
    width: 156px;
  }
</style>
