<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Plus from '@lucide/svelte/icons/plus';
  import type { Library, Overview } from '../../electron/api/contract.ts';
  import RunScreen from '../runs/RunScreen.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import DataStep from './DataStep.svelte';
  import DocumentsStep from './DocumentsStep.svelte';
  import { takesRows } from './goals.ts';
  import GoalStep from './GoalStep.svelte';
  import ModelStep from './ModelStep.svelte';
  import QuestionsStep from './QuestionsStep.svelte';
  import ReviewStep from './ReviewStep.svelte';
  import RewardStep from './RewardStep.svelte';
  import RowsStep from './RowsStep.svelte';
  import { wizard, type Step } from './wizard.svelte.ts';
  import WriteStep from './WriteStep.svelte';

  const { library, samples }: { library: Library; samples: Overview['samples'] } = $props();

  const run = $derived(lab.runs.find((one) => one.run === wizard.run));
  $effect(() => {
    if (wizard.run && !run) wizard.restart();
  });

  // A measurement outlives the move between the two steps that use it, and gives way to the run itself.
  const usesPlan = $derived((wizard.step === 'Reward' || wizard.step === 'Review') && !wizard.launch.running);
  $effect(() => (usesPlan ? () => wizard.planner.cancel() : undefined));

  function goTo(step: Step): void {
    if (step !== 'Train' && step !== 'Result') wizard.run = undefined;
    wizard.step = step;
  }

  function isOpen(step: Step): boolean {
    if (step === 'Train') return run !== undefined;
    if (step === 'Result') return run?.status === 'completed';
    return !wizard.launch.running && wizard.steps.indexOf(step) <= wizard.steps.indexOf(wizard.furthest);
  }
</script>

<nav class="row" aria-label="Steps">
  <ol class="row grow">
    {#each wizard.steps as step, index (step)}
      {const done = $derived(index < wizard.steps.indexOf(wizard.step))}
      <li class="row">
        <button
          class="plain"
          aria-current={step === wizard.step && 'step'}
          disabled={step !== wizard.step && !isOpen(step)}
          onclick={() => goTo(step)}
        >
          <span class={['number', { done }]} aria-hidden="true">
            {#if done}<Check />{:else}{index + 1}{/if}
          </span>{step}
        </button>
      </li>
    {/each}
  </ol>
  {#if run}
    <button onclick={() => goTo(wizard.furthest)}>Adjust and retrain</button>
    <button aria-label="New fine-tune" title="New fine-tune" onclick={() => wizard.restart()}><Plus /></button>
  {/if}
</nav>

{#if run}
  <RunScreen
    run={run.run}
    bind:view={
      () => (wizard.step === 'Result' ? 'result' : 'progress'),
      (view) => (wizard.step = view === 'result' ? 'Result' : 'Train')
    }
    withoutTabs
  />
{:else if wizard.step === 'Goal'}
  <GoalStep {library} {samples} />
{:else if wizard.step === 'Model'}
  <ModelStep {library} />
{:else if wizard.step === 'Questions'}
  {#each wizard.questions.chosen ? [wizard.questions.chosen.set] : [] as set (set)}
    <QuestionsStep {set} />
  {:else}
    <WriteStep />
  {/each}
{:else if wizard.step === 'Review' && wizard.writesQuestions}
  <RowsStep />
{:else if wizard.step === 'Reward' && wizard.recipe}
  <RewardStep recipe={wizard.recipe} />
{:else if wizard.step === 'Review' && wizard.recipe}
  <ReviewStep recipe={wizard.recipe} />
{:else if takesRows(wizard.goal)}
  <DataStep goal={wizard.goal} {samples} />
{:else}
  <DocumentsStep />
{/if}

<style>
  nav {
    padding: 10px max(21px, 50% - 507px);
    border-bottom: 1px solid var(--line);
  }

  nav,
  ol {
    flex-wrap: wrap;
  }

  ol {
    flex-basis: auto;
  }

  ol,
  li {
    gap: 2px;
  }

  li + li::before {
    content: '';
    width: clamp(4px, (100vw - 1080px) / 5, 22px);
    border-top: 1px solid var(--edge);
  }

  li button:disabled {
    opacity: 1;
    font-weight: 400;
  }

  .number {
    display: grid;
    place-items: center;
    width: 19px;
    height: 19px;
    border: 1px solid var(--edge);
    border-radius: 50%;
    font-size: 11px;
    line-height: 1;
  }

  .number :global(svg) {
    width: 11px;
    height: 11px;
    stroke-width: 3;
  }

  .done {
    border-color: transparent;
    background: var(--accent-wash);
    color: var(--accent);
  }

  li [aria-current='step'] {
    color: var(--text);
  }

  [aria-current='step'] .number {
    border-color: transparent;
    background: var(--accent-fill);
    color: #ffffff;
  }
</style>
