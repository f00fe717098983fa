<script lang="ts">
  import { untrack } from 'svelte';
  import type { DataReport, RecipeText, RunPlan } from '../../electron/api/contract.ts';
  import ExampleView from '../data/ExampleView.svelte';
  import { api } from '../shared/connection.ts';
  import Figures from '../shared/Figures.svelte';
  import { bytes, count, duration, fileName } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import RecipeView from '../shared/RecipeView.svelte';
  import ExpertSettings from './ExpertSettings.svelte';
  import { PRESETS, type Preset } from './presets.ts';
  import StepFrame from './StepFrame.svelte';
  import { wizard, type Draft } from './wizard.svelte.ts';

  /** Lets a few quick changes pass before a model is loaded for them. */
  const SETTLE_TIME = 400;

  const { recipe }: { recipe: Draft } = $props();

  const [tokens, plan] = [new Job<DataReport>(), new Job<RunPlan>()];
  let text = $state.raw<RecipeText>();
  let checked = '';
  const written = $derived(JSON.stringify(recipe));
  const mustWait = $derived(lab.runs.some(({ status }) => status === 'running') && !wizard.launch.running);

  async function assess(draft: Draft, isCurrent: () => boolean): Promise<void> {
    text = await api.runs.describe(draft).catch(() => undefined);
    const { model, system, thinking, maxLength, data } = draft;
    const request = { ...wizard.source.request, data, model, system, thinking, maxLength };
    if (isCurrent() && (JSON.stringify(request) !== checked || !tokens.result)) {
      checked = JSON.stringify(request);
      await tokens.run('Tokenising', (call) => api.data.check(request, call));
    }
    if (isCurrent()) await plan.run('Measuring this computer', (call) => api.runs.plan(draft, call));
  }

  $effect(() => {
    const draft = JSON.parse(written) as Draft;
    if (wizard.launch.running) return;
    let current = true;
    untrack(() => plan.reset());
    const timer = setTimeout(() => void assess(draft, () => current), SETTLE_TIME);
    return () => {
      current = false;
      clearTimeout(timer);
      for (const job of [tokens, plan]) job.cancel();
    };
  });

  const figures = $derived.by(() => {
    const { estimate, rows, heldOutRows, totalSteps } = plan.result ?? {};
    return {
      Time: estimate && `about ${duration(estimate.seconds)}`,
      Memory: estimate && bytes(estimate.memoryBytes),
      Steps: totalSteps === undefined ? undefined : count(totalSteps),
      'Trained on': rows && `${count(rows.training)} rows`,
      'Held out': rows && `${count(rows.validation + (heldOutRows ?? 0))} rows`,
    };
  });
</script>

<StepFrame
  title="Ready to train"
  text="{wizard.model?.title} will learn from {fileName(recipe.data)}."
  next={mustWait ? 'Add to the queue' : 'Start training'}
  ready={!wizard.launch.running && !plan.error}
  onNext={() => wizard.start()}
>
  <fieldset class="columns" aria-label="Preset" disabled={wizard.launch.running}>
    {#each Object.keys(PRESETS) as Preset[] as preset (preset)}
      <label class="choice">
        <input type="radio" name="preset" value={preset} bind:group={wizard.preset} />
        <span class="grow">
          <strong>{PRESETS[preset].title}</strong><br /><span class="quiet">{PRESETS[preset].text}</span>
        </span>
      </label>
    {/each}
  </fieldset>

  <section class="card stack" aria-label="What it will take">
    <Figures {figures} />
    {#if tokens.running}<JobStatus job={tokens} cancellable={false} />{/if}
    <JobStatus job={plan} cancellable={false}>
      <button onclick={() => assess(recipe, () => true)}>Try again</button>
    </JobStatus>
    {#if plan.result}
      <p class="quiet small">
        Timed on {plan.result.device}{mustWait ? ' while another run trains, so it should be quicker' : ''}.
        {#if plan.result.heldOutRows}Comparing it with its base afterwards takes a little more.{/if}
      </p>
    {/if}
    {#each plan.result?.notices ?? [] as notice, index (index)}<Notice tone="warn" text={notice} />{/each}
  </section>

  {#if tokens.result}<ExampleView title="What is trained" examples={tokens.result.examples} />{/if}

  <details>
    <summary>Expert settings</summary>
    <ExpertSettings />
  </details>
  <details>
    <summary>Recipe and command line</summary>
    {#if text}<RecipeView recipe={text} />{/if}
  </details>

  {#snippet status()}<JobStatus job={wizard.launch} />{/snippet}
</StepFrame>
