<script lang="ts">
  import type { LibrarySummary, TestEstimate, WindowTable } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import { bytes, counted } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import ModelSelect from '../shared/ModelSelect.svelte';
  import Notice from '../shared/Notice.svelte';
  import { onceSettled } from '../shared/settled.ts';
  import WindowFields from '../shared/WindowFields.svelte';
  import LengthTable from './LengthTable.svelte';
  import { tests } from './tests.svelte.ts';
  import { TASK_CHOICES, wording } from './wording.ts';

  const { settings, launch } = tests;
  const [planner, estimator] = [new Job<WindowTable>(), new Job<TestEstimate>()];
  /** The last ones stay while the next are made. */
  let table = $state.raw<WindowTable>();
  let estimate = $state.raw<TestEstimate>();
  let libraries = $state.raw<LibrarySummary[]>([]);
  const lengths = $derived(tests.lengths ?? estimate?.lengths ?? []);
  const forecast = $derived.by(() => {
    if (tests.lengths?.length === 0) return 'Tick a length.';
    return estimator.error ? '' : (estimate?.summary ?? 'Estimating…');
  });

  void lab.attempt(async () => {
    libraries = await api.libraries.list();
    if (!libraries.some(({ id }) => id === settings.library)) settings.library = '';
  });

  $effect(() => {
    const request = { model: tests.model, ...tests.window };
    return onceSettled(async (signal) => {
      const made = await planner.run('Planning', (call) => api.context.plan(request, call));
      if (signal.aborted) return;
      table = made;
      const fitting = made?.windows.flatMap((one) => ('refusal' in one ? [] : one.tokens)) ?? [];
      if (tests.lengths?.some((length) => !fitting.includes(length))) tests.lengths = undefined;
    });
  });

  $effect(() => {
    const { request } = tests;
    if (request.lengths?.length === 0) return void (estimate = undefined);
    const callOff = onceSettled(async (signal) => {
      const made = await estimator.run('Planning', (call) => api.context.estimate(request, call));
      if (!signal.aborted) estimate = made;
    });
    return () => {
      callOff();
      estimator.reset();
    };
  });

  function start(event: SubmitEvent): void {
    event.preventDefault();
    void tests.start();
  }
</script>

<form class="stack" onsubmit={start}>
  <fieldset class="stack" disabled={launch.running}>
    <div class="row wrap">
      <span class="row model"><ModelSelect label="Model" bind:value={tests.model} /></span>
      {#if table}
        <span class="quiet">
          Trained to {counted(table.trainedLength, 'token')}. It may use {bytes(table.budgetBytes)} here.
        </span>
      {/if}
    </div>
    {#if table}
      <LengthTable windows={table.windows} chosen={lengths} onChoose={(chosen: number[]) => (tests.lengths = chosen)} />
    {:else}
      <JobStatus job={planner} cancellable={false} {wording} />
    {/if}
    <div class="row">
      <label class="field grow">
        Tasks
        <select bind:value={settings.tasks}>
          {#each TASK_CHOICES as [value, title] (value)}<option {value}>{title}</option>{/each}
        </select>
      </label>
      <label class="field grow" title="Places for the fact, from the start of the text to its end">
        Depths<input type="number" min="1" max="21" placeholder="5" bind:value={settings.depths} />
      </label>
      <label class="field grow" title="Prompts for each task, length and depth">
        Samples<input type="number" min="1" max="500" placeholder="1" bind:value={settings.samples} />
      </label>
    </div>
    <details>
      <summary>More settings</summary>
      <div class="stack">
        <WindowFields bind:options={tests.window} />
        <div class="row">
          <label class="field grow">
            Prose around the facts
            <select bind:value={settings.library}>
              <option value="">Generated</option>
              {#each libraries as { id, name } (id)}<option value={id}>{name}</option>{/each}
            </select>
          </label>
          <label class="field grow">
            Thinking
            <select bind:value={settings.thinking}>
              <option value="auto">Only if it was tuned to</option>
              <option value="on">On</option>
              <option value="off">Off</option>
            </select>
          </label>
          <label class="field grow">
            Seed<input type="number" min="0" placeholder="0" bind:value={settings.seed} />
          </label>
        </div>
      </div>
    </details>
  </fieldset>

  {#if table && estimator.error}<Notice tone="bad" text={wording(estimator.error)} />{/if}
  {#each estimate?.warnings ?? [] as text (text)}<Notice tone="warn" {text} />{/each}
  <JobStatus job={launch} {wording} />
  {#if !launch.running}
    <p class="row end">
      <span class="quiet" role="status">{forecast}</span>
      <button class="primary" disabled={!estimate}>Start the test</button>
    </p>
  {/if}
</form>

<style>
  fieldset {
    gap: 14px;
  }

  .model {
    flex: 0 1 320px;
    min-width: 0;
  }

  .wrap {
    gap: 8px 14px;
  }
</style>
