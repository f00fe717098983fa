<script lang="ts">
  import type { MergeSurvey } from '../../electron/api/contract.ts';
  import { colourOf, type Series } from '../shared/chart-drawing.ts';
  import ChartKey from '../shared/ChartKey.svelte';
  import type { Span } from '../shared/curves.ts';
  import { figure } from '../shared/format.ts';
  import LineChart from '../shared/LineChart.svelte';
  import { titleOf } from './wording.ts';

  const { survey }: { survey: MergeSurvey } = $props();
  let zoom = $state<Span>();

  const write = (share: number): string => `${figure(100 * share)}%`;
  const lineOf = (label: string, y: readonly number[], colour: string) => ({ label, x: [...y.keys()], y, colour });
  const movements = $derived(
    survey.movements.map(({ model, byLayer }, index) => lineOf(titleOf(model), byLayer, colourOf(index))),
  );
  const describe = ({ label, y }: Series): string =>
    `${label}, from ${write(Math.min(...Array.from(y)))} to ${write(Math.max(...Array.from(y)))} over ${y.length} layers`;
</script>

{#snippet chart(title: string, meaning: string, series: readonly Series[])}
  <figure class="card stack">
    <figcaption class="field">
      <h3>{title}</h3>
      <span class="quiet small verbatim">{meaning}</span>
    </figcaption>
    <LineChart
      drawing={{ series }}
      span={zoom ?? [0, (series[0]?.y.length ?? 1) - 1]}
      height={140}
      unit="Layer"
      fromZero={!zoom}
      {write}
      description="{title}: {series.map(describe).join('. ')}"
      onZoom={(span: Span | undefined) => (zoom = span)}
    />
    <div class="row wrap">
      {#each series as { label, colour }, index (index)}<ChartKey {colour} {label} />{/each}
    </div>
  </figure>
{/snippet}

{#if movements.length > 0}
  <div class="columns">
    {@render chart('Movement by layer', `The size of each one’s change from ${titleOf(survey.anchor)}.`, movements)}
    {#if survey.conflict}
      {@render chart('Conflict by layer', 'Two unrelated changes clash in half of their weights.', [
        lineOf('Weights pulled opposite ways', survey.conflict, colourOf(movements.length)),
      ])}
    {/if}
  </div>
{/if}
