<script lang="ts">
  import type { DataReport, RecipeText } from '../../electron/api/contract.ts';
  import ExampleView from '../data/ExampleView.svelte';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { api, messageOf } from '../shared/connection.ts';
  import Figures from '../shared/Figures.svelte';
  import { bytes, count, counted, duration, fileName } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import RecipeView from '../shared/RecipeView.svelte';
  import { onceSettled } from '../shared/settled.ts';
  import StageTable from '../shared/StageTable.svelte';
  import ExpertSettings from './ExpertSettings.svelte';
  import { PRESETS, type Preset } from './presets.ts';
  import type { Draft } from './settings.ts';
  import SignalAdvice from './SignalAdvice.svelte';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const { recipe }: { recipe: Draft } = $props();

  const { planner, trial } = wizard;
  const tokens = new Job<DataReport>();
  let text = $state.raw<RecipeText>();
  let mistake = $state<string>();
  let checked = '';
  const written = $derived(JSON.stringify(recipe));
  const plan = $derived(mistake ? undefined : planner.planOf(recipe));
  const seeds = $derived(recipe.seeds ?? 1);
  const showsMask = $derived(wizard.isRl ? !!recipe.sftSteps : !wizard.isResearch);
  const mustWait = $derived(lab.runs.some(({ status }) => status === 'running') && !wizard.launch.running);

  async function assess(draft: Draft, signal?: AbortSignal): Promise<void> {
    try {
      [text, mistake] = [await api.runs.describe(draft, { signal }), undefined];
    } catch (error) {
      if (signal?.aborted) return;
      [text, mistake] = [undefined, messageOf(error)];
      return planner.cancel();
    }
    const { model, system, thinking, maxLength, data = '' } = draft;
    const request = { ...wizard.source.request, data, model, system, thinking, maxLength };
    if (showsMask && !signal?.aborted && (JSON.stringify(request) !== checked || !tokens.result)) {
      checked = JSON.stringify(request);
      await tokens.run('Tokenising', (call) => api.data.check(request, call));
    }
    if (!signal?.aborted) await planner.plan(draft);
  }

  $effect(() => {
    const draft = JSON.parse(written) as Draft;
    if (wizard.launch.running) return;
    const cancel = onceSettled((signal) => assess(draft, signal));
    return () => {
      cancel();
      tokens.cancel();
    };
  });

  trial.follow(
    () => (wizard.launch.running ? undefined : wizard.sampled),
    () => wizard.reward.reward,
  );

  const figures = $derived.by(() => {
    const { estimate, rows, heldOutRows, totalSteps } = plan ?? {};
    return {
      Time: estimate && `about ${duration(estimate.seconds)}`,
      Memory: estimate && bytes(estimate.memoryBytes),
      Steps: totalSteps === undefined ? undefined : count(totalSteps),
      'Trained on': rows && counted(rows.training, 'row'),
      'Held out': rows && counted(rows.validation + (heldOutRows ?? 0), 'row'),
    };
  });
</script>

<StepFrame
  title="Ready to train"
  text={wizard.isResearch
    ? `${wizard.model?.title} will warm up on worked searches in “${shelf.name}”. After that, it can go on by reward.`
    : `${wizard.model?.title} will learn from ${wizard.writesQuestions ? 'the questions' : fileName(recipe.data ?? '')}.`}
  next={mustWait ? 'Add to the queue' : 'Start training'}
  ready={!wizard.launch.running && !mistake && !planner.job.error}
  onNext={() => wizard.start()}
>
  <fieldset class="columns" aria-label="Preset" disabled={wizard.launch.running}>
    {#each Object.keys(PRESETS) as Preset[] as preset (preset)}
      <label class="choice">
        <input type="radio" name="preset" value={preset} bind:group={wizard.preset} />
        <span class="grow">
          <strong>{PRESETS[preset].title}</strong>
          {#if wizard.isRl}· {PRESETS[preset].rlSteps} steps{:else if wizard.isResearch}· {count(
              PRESETS[preset].questions,
            )} questions{/if}<br />
          <span class="quiet">{PRESETS[preset].text}</span>
        </span>
      </label>
    {/each}
  </fieldset>

  <section class="card stack" aria-label="What it will take">
    <Figures {figures} />
    {#if tokens.running}<JobStatus job={tokens} cancellable={false} />{/if}
    {#if planner.job.running}<JobStatus job={planner.job} cancellable={false} />{/if}
    {#if plan}
      <p class="quiet small">
        Timed on {plan.device}{mustWait ? ' while another run trains, so it should be quicker' : ''}.
        {#if seeds > 1}The time is that of all {seeds} runs.{/if}
        {#if plan.heldOutRows}Comparing it with its base afterwards takes a little more.{/if}
      </p>
    {/if}
    {#each plan?.notices ?? [] as notice, index (index)}<Notice tone="warn" text={notice} />{/each}
  </section>

  {#if plan}<StageTable outline={plan} byReward={wizard.isRl} />{/if}

  {#if wizard.isRl}
    {#if trial.signal && !trial.isStale}<SignalAdvice signal={trial.signal} {recipe} />{:else}<JobStatus
        job={trial.job}
        cancellable={false}
      />{/if}
  {/if}

  {#if showsMask && tokens.result}
    <ExampleView
      title={wizard.isRl ? 'What the warm-up trains' : 'What is trained'}
      examples={tokens.result.examples}
    />
  {/if}

  <details>
    <summary>Expert settings</summary>
    <ExpertSettings />
  </details>
  <details>
    <summary>Recipe and command line</summary>
    {#if text}<RecipeView recipe={text} />{/if}
  </details>

  {#snippet status()}
    {#if mistake}
      <Notice tone="bad" text={mistake} />
    {:else if planner.job.error}
      <JobStatus job={planner.job}><button onclick={() => assess(recipe)}>Try again</button></JobStatus>
    {/if}
    <JobStatus job={wizard.launch} />
  {/snippet}
</StepFrame>
