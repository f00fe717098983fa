<script lang="ts">
  import type { Metric, RunDetails } from '../../electron/api/contract.ts';
  import { api, messageOf } from '../shared/connection.ts';
  import { bytes, duration, fileName } from '../shared/format.ts';
  import LineChart, { type Series } from '../shared/LineChart.svelte';
  import type { Launcher } from './launcher.svelte.ts';
  import StatusBadge from './StatusBadge.svelte';

  const { run, launcher }: { run: string; launcher: Launcher } = $props();

  let details = $state.raw<RunDetails>();
  let metrics = $state.raw<Metric[]>([]);
  let failure = $state<string>();
  let stopping = $state(false);

  async function watch(signal: AbortSignal): Promise<void> {
    try {
      for await (const update of await api.runs.watch({ run }, { signal })) {
        if (update.details.status !== details?.status) stopping = false;
        details = update.details;
        metrics = update.fromStart ? update.metrics : metrics.concat(update.metrics);
      }
    } catch (error) {
      if (!signal.aborted) failure = messageOf(error);
    }
  }

  $effect(() => {
    const controller = new AbortController();
    void watch(controller.signal);
    return () => controller.abort();
  });

  function stop(): void {
    stopping = true;
    api.runs.stop({ run }).catch((error: unknown) => (failure = messageOf(error)));
  }

  const last = $derived(metrics.at(-1));
  const active = $derived(details?.status === 'running' || details?.status === 'queued');
  const validations = $derived([
    ...(details?.startingLoss === undefined ? [] : [{ x: 0, y: details.startingLoss }]),
    ...metrics.flatMap(({ step, validationLoss }) =>
      validationLoss === undefined ? [] : [{ x: step, y: validationLoss }],
    ),
  ]);
  const series: Series[] = $derived([
    { label: 'Training loss', colour: '--accent', points: metrics.map(({ step, loss }) => ({ x: step, y: loss })) },
    ...(validations.length > 0
      ? [{ label: 'Validation loss', colour: '--second', points: validations, dots: true }]
      : []),
  ]);
  // Grows by doubling, so that the beginning of a long run is not a sliver.
  const lastStepShown = $derived(
    Math.min(details?.totalSteps ?? Infinity, 100 * 2 ** Math.ceil(Math.log2(Math.max(1, (last?.step ?? 0) / 100)))),
  );
  const figures = $derived.by(() => {
    const seconds = active ? (last?.secondsLeft ?? details?.estimate?.seconds) : details?.seconds;
    const memory = last?.memoryBytes ?? details?.estimate?.memoryBytes;
    return Object.entries({
      Step: details?.totalSteps === undefined ? undefined : `${last?.step ?? 0} of ${details.totalSteps}`,
      Loss: last?.loss.toFixed(3),
      'Best validation': details?.best?.loss.toFixed(3),
      'Tokens a second': last && Math.round(last.tokens / last.seconds).toLocaleString('en'),
      [active ? 'Time left' : 'Time taken']: seconds === undefined ? undefined : duration(seconds),
      Memory: memory === undefined ? undefined : bytes(memory),
    });
  });
</script>

{#if details}
  <header>
    <div>
      <h1>{fileName(details.recipe.data)}</h1>
      <p class="quiet">{[details.base.name, details.device].filter(Boolean).join(' · ')}</p>
    </div>
    <span role="status" aria-label="Status of the run"><StatusBadge status={details.status} /></span>
    {#if active}
      <button disabled={stopping} onclick={stop}>{stopping ? 'Saving…' : 'Stop'}</button>
    {:else if details.status !== 'completed'}
      <button
        disabled={launcher.progress !== undefined}
        onclick={() => launcher.launch((call) => api.runs.resume({ run }, call))}
      >
        Resume
      </button>
    {/if}
  </header>

  {#if details.error}<p class="failure" role="alert">{details.error}</p>{/if}

  <dl>
    {#each figures as [name, value] (name)}
      <div>
        <dt class="quiet">{name}</dt>
        <dd>{value ?? '–'}</dd>
      </div>
    {/each}
  </dl>

  <LineChart
    {series}
    xLabel="Step"
    xMax={lastStepShown}
    description={last
      ? `Loss over ${last.step} steps, from ${metrics[0]?.loss.toFixed(2)} to ${last.loss.toFixed(2)}`
      : 'Loss, before the first step'}
  />

  {#if details.notices.length > 0}
    <ul aria-label="Notices">
      {#each details.notices as notice, index (index)}<li>{notice}</li>{/each}
    </ul>
  {/if}

  {#if details.status === 'completed'}
    <p class="next">
      {#if details.stoppedEarly}It ended early, because validation stopped improving.{/if}
      The model from step {details.resultStep} is kept. Talk to it with <code>whetstone chat --model {run}</code>
    </p>
  {/if}
{/if}

{#if failure}<p class="failure" role="alert">{failure}</p>{/if}

<style>
  header {
    display: flex;
    align-items: center;
    gap: 16px;
  }

  header div {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }

  header button {
    min-width: 84px;
  }

  h1 {
    font-size: 19px;
  }

  dl {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 12px 24px;
    padding: 14px 0;
    border-block: 1px solid var(--line);
  }

  dd {
    font-size: 17px;
    font-weight: 600;
    font-variant-numeric: tabular-nums;
  }

  ul {
    padding-left: 18px;
    color: var(--second);
    overflow-wrap: anywhere;
  }

  .next {
    padding: 10px 12px;
    border-radius: var(--radius);
    background: var(--panel);
  }

  code {
    white-space: nowrap;
    user-select: all;
  }
</style>
