<script lang="ts">
  import type { Goal, Overview } from '../../electron/api/contract.ts';
  import DataFindings from '../data/DataFindings.svelte';
  import DataPicker from '../data/DataPicker.svelte';
  import ExampleView from '../data/ExampleView.svelte';
  import FilePicker from '../shared/FilePicker.svelte';
  import { count, fileName } from '../shared/format.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import Notice from '../shared/Notice.svelte';
  import { doubtsAbout } from './goals.ts';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const SHOWN_CATEGORIES = 20;

  const { goal, samples }: { goal: Goal; samples: Overview['samples'] } = $props();
  const { source } = wizard;
  const report = $derived(source.check.result);
</script>

<StepFrame
  title="Your examples"
  text={goal === 'reward'
    ? 'Each row pairs a question with its right answer. The model finds its own way there.'
    : 'Each row pairs what the model will read with what it should write.'}
  ready={wizard.recipe !== undefined}
>
  <div class="stack">
    <DataPicker {source}>
      <button onclick={() => wizard.openSample(samples[goal])}>Use the sample</button>
    </DataPicker>
  </div>

  {#if report}
    <div class="stack">
      <DataFindings {report} />
      {#if source.isText}
        <Notice text="This is plain text with no answers, so the model will learn to continue it, whatever the goal." />
      {:else}
        {#each doubtsAbout(goal, report) as text (text)}<Notice tone="warn" {text} />{/each}
        {#if goal === 'categories' && report.answers.distinct <= SHOWN_CATEGORIES}
          <ul class="row wrap" aria-label="Categories">
            {#each report.answers.commonest as answer (answer.text)}
              <li class="badge clipped">{answer.text} · {count(answer.count)}</li>
            {/each}
          </ul>
        {/if}
      {/if}
    </div>
    <ExampleView title="How the rows were understood" examples={report.examples} isScored={wizard.isRl} />
  {/if}

  {#if source.request && !source.isText}
    <label class="field">
      <span>
        <strong>Instruction</strong>
        <span class="quiet">The model gets it with every prompt, before and after tuning.</span>
      </span>
      <textarea placeholder="None" bind:value={() => wizard.instruction, (text) => (wizard.ownInstruction = text)}
      ></textarea>
    </label>
    <div class="row">
      <p class="grow">
        <strong>Held-out rows</strong>
        <span class="quiet">
          {source.heldOut
            ? `The result is judged on ${fileName(source.heldOut)}.`
            : 'Up to a fifth is kept out of training, to judge the result.'}
        </span>
      </p>
      {#if source.heldOut}
        {#if source.heldOutSheet}
          <select aria-label="Held-out sheet" bind:value={source.heldOutSheet} onchange={() => source.recheck()}>
            {#each source.heldOutSheets as sheet (sheet)}<option value={sheet}>{sheet}</option>{/each}
          </select>
        {/if}
        <button onclick={() => source.holdOut(undefined)}>Take them from the examples</button>
      {:else}
        <FilePicker kind="data" label="Use another file or sheet" onPick={(file: string) => source.holdOut(file)} />
      {/if}
    </div>
  {/if}

  {#snippet status()}<JobStatus job={source.check} cancellable={false} />{/snippet}
</StepFrame>

<style>
  ul {
    gap: 6px;
    list-style: none;
  }

  li {
    max-width: 240px;
  }
</style>
