<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import X from '@lucide/svelte/icons/x';
  import ZoomIn from '@lucide/svelte/icons/zoom-in';
  import ZoomOut from '@lucide/svelte/icons/zoom-out';
  import { onDestroy } from 'svelte';
  import { api } from '../shared/connection.ts';
  import { smoothed, type Span } from '../shared/curves.ts';
  import { saveText, slug } from '../shared/files.ts';
  import { moment } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import LineChart, { type Series } from '../shared/LineChart.svelte';
  import { columnOf, LOSS, OTHER_MEASURES, type Measure } from './measures.ts';
  import { RunFeed } from './run-feed.svelte.ts';
  import SettingsDifference from './SettingsDifference.svelte';

  const MOST_RUNS = 4;
  const LEAST_SPAN = 4;
  const FIRST_SPAN = 100;

  const { feed }: { feed: RunFeed } = $props();

  let overlays = $state.raw<RunFeed[]>([]);
  let smoothing = $state(0.4);
  let zoom = $state.raw<Span>();
  onDestroy(() => overlays.forEach((overlay) => overlay.close()));

  const feeds = $derived([feed, ...overlays]);
  const others = $derived(lab.runs.filter(({ run, usable }) => usable && !feeds.some((one) => one.run === run)));
  // Apart from the rest of the details, which change more often than a chart need be drawn.
  const startingLosses = $derived(JSON.stringify(feeds.map(({ details }) => details?.startingLoss ?? null)));
  const end = $derived.by(() => {
    const reached = Math.max(1, ...feeds.map(({ metrics }) => metrics.at(-1)?.step ?? 0));
    const planned = Math.max(
      ...feeds.map(({ details }) => (details?.status === 'completed' ? 0 : (details?.totalSteps ?? 0))),
    );
    // Grows by doubling, so that the beginning of a long run is not a sliver.
    return Math.max(
      reached,
      Math.min(planned, FIRST_SPAN * 2 ** Math.ceil(Math.log2(Math.max(1, reached / FIRST_SPAN)))),
    );
  });
  const span: Span = $derived(zoom ?? [0, end]);

  const colourOf = (index: number): string => `--series-${index + 1}`;
  const lines = $derived(
    feeds.map(({ run, metrics }, index) => ({
      checks: metrics.filter(({ validationLoss }) => validationLoss !== undefined),
      // Here, so that zooming and smoothing do not go through every step again.
      columns: new Map([LOSS, ...OTHER_MEASURES].map(({ of }) => [of, columnOf(metrics, of)])),
      label: run,
      colour: colourOf(index),
      x: columnOf(metrics, ({ step }) => step),
    })),
  );

  function seriesOf({ of, noisy, title }: Measure): Series[] {
    return lines.flatMap(({ columns, label, colour, x }) => {
      const raw = { label: lines.length > 1 ? label : title, colour, x, y: columns.get(of) ?? [] };
      const reach = noisy ? Math.round((smoothing ** 2 * Math.min(x.length, span[1] - span[0])) / 6) : 0;
      return reach === 0
        ? [raw]
        : [
            { ...raw, look: 'faint' as const },
            { ...raw, y: smoothed(raw.y, reach) },
          ];
    });
  }

  const validations = $derived(
    lines.map(({ checks: later, colour }, index): Series => {
      const start = (JSON.parse(startingLosses) as (number | null)[])[index] ?? undefined;
      const checks = start === undefined ? later : [{ step: 0, validationLoss: start }, ...later];
      return {
        label: 'Validation',
        colour: lines.length > 1 ? colour : colourOf(1),
        look: 'dots',
        x: checks.map(({ step }) => step),
        y: checks.map(({ validationLoss }) => validationLoss ?? 0),
      };
    }),
  );

  function zoomTo(wanted: Span | undefined): void {
    const from = Math.max(0, Math.min(end - LEAST_SPAN, Math.floor(wanted?.[0] ?? 0)));
    const to = Math.min(end, Math.max(from + LEAST_SPAN, Math.ceil(wanted?.[1] ?? end)));
    zoom = from === 0 && to === end ? undefined : [from, to];
  }

  function describe({ title, of, write }: Measure): string {
    const [first, last] = [feed.metrics[0], feed.metrics.at(-1)];
    if (!first || !last) return `${title}, before the first step`;
    const shown = zoom ? `; steps ${zoom[0]} to ${zoom[1]} are shown` : '';
    return `${title} over ${last.step} steps, from ${write(of(first))} to ${write(of(last))}${shown}`;
  }

  function overlay({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    overlays = [...overlays, new RunFeed(currentTarget.value)];
    currentTarget.value = '';
  }

  function remove(gone: RunFeed): void {
    gone.close();
    overlays = overlays.filter((one) => one !== gone);
  }

  const saveCsv = () =>
    lab.attempt(async () =>
      saveText(`${slug(lab.titleOf(feed.run))}-metrics.csv`, await api.runs.csv({ run: feed.run })),
    );
</script>

{#snippet chart(measure: Measure, height: number, more: Series[] = [])}
  <LineChart
    series={[...seriesOf(measure), ...more]}
    {span}
    {height}
    fromZero={!zoom}
    write={measure.write}
    description={describe(measure)}
    onZoom={zoomTo}
  />
{/snippet}

<section class="stack" aria-label="Charts">
  <div class="row wrap">
    <label class="row grow">Smoothing <input type="range" min="0" max="1" step="0.05" bind:value={smoothing} /></label>
    <button
      class="plain"
      aria-label="Zoom in"
      title="Zoom in on the latest half, or drag across a chart"
      onclick={() => zoomTo([(span[0] + Math.min(span[1], feed.metrics.length)) / 2, span[1]])}
    >
      <ZoomIn />
    </button>
    <button
      class="plain"
      aria-label="Show all steps"
      title="Show all steps"
      disabled={!zoom}
      onclick={() => zoomTo(undefined)}
    >
      <ZoomOut />
    </button>
    {#if others.length > 0}
      <select aria-label="Compare with another run" disabled={feeds.length === MOST_RUNS} onchange={overlay}>
        <option value="">Compare with…</option>
        {#each others as { run, name, created } (run)}
          <option value={run}>{name} ({created ? moment(created) : run})</option>
        {/each}
      </select>
    {/if}
    <button disabled={feed.metrics.length === 0} onclick={saveCsv}><Download />CSV</button>
  </div>

  <figure class="card stack">
    <figcaption class="row wrap">
      <h2>Loss</h2>
      <span class="quiet small grow">How surprised the model is by the right answers. Lower is better.</span>
      {#each feeds as one, index (one.run)}
        <span class="row small key" style:--colour="var({colourOf(index)})">
          {feeds.length > 1 ? lab.titleOf(one.run) : 'Training'}
          {#if index > 0}
            <button class="plain" aria-label="Remove {lab.titleOf(one.run)}" onclick={() => remove(one)}><X /></button>
          {/if}
        </span>
      {/each}
      {#if validations.some(({ x }) => x.length > 0)}
        <span class="row small key dashed" style:--colour="var({feeds.length > 1 ? '--quiet' : colourOf(1)})">
          Validation
        </span>
      {/if}
    </figcaption>
    {@render chart(LOSS, 230, validations)}
  </figure>

  {#if overlays.length > 0}<SettingsDifference runs={feeds.flatMap(({ details }) => details ?? [])} />{/if}

  <div class="others">
    {#each OTHER_MEASURES as measure (measure.title)}
      <figure class="card stack">
        <figcaption><h3>{measure.title}</h3></figcaption>
        {@render chart(measure, 104)}
      </figure>
    {/each}
  </div>
</section>

<style>
  select {
    width: 156px;
  }

  figure {
    gap: 6px;
    padding: 12px 14px 8px;
  }

  .key {
    gap: 6px;
    margin-left: 6px;
  }

  .key::before {
    content: '';
    width: 16px;
    border-top: 2px solid var(--colour);
  }

  .dashed::before {
    border-top-style: dashed;
  }

  .key button {
    min-height: 24px;
    padding: 0 4px;
  }

  .others {
    display: grid;
    grid-template-columns: repeat(6, minmax(0, 1fr));
    gap: 10px;
  }

  .others figure {
    grid-column: span 2;
  }

  .others figure:nth-child(-n + 2) {
    grid-column: span 3;
  }
</style>
