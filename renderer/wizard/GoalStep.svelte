<script lang="ts">
  import Braces from '@lucide/svelte/icons/braces';
  import FileQuestionMark from '@lucide/svelte/icons/file-question-mark';
  import PenLine from '@lucide/svelte/icons/pen-line';
  import Play from '@lucide/svelte/icons/play';
  import Telescope from '@lucide/svelte/icons/telescope';
  import Tags from '@lucide/svelte/icons/tags';
  import Target from '@lucide/svelte/icons/target';
  import type { Library, Overview } from '../../electron/api/contract.ts';
  import { bytes, fileName } from '../shared/format.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { forSample } from './candidates.ts';
  import DownloadStatus from './DownloadStatus.svelte';
  import { GOALS, takesRows, type WizardGoal } from './goals.ts';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const ICONS = {
    categories: Tags,
    fields: Braces,
    replies: PenLine,
    reward: Target,
    documents: FileQuestionMark,
    research: Telescope,
  };

  const { library, samples }: { library: Library; samples: Overview['samples'] } = $props();

  const sampleModel = $derived(forSample(library));
  const isSample = $derived(Object.values(samples).some(({ data }) => data === wizard.source.file));
  let busy = $state(false);

  async function runSample(modelKey: string | undefined): Promise<void> {
    if (!takesRows(wizard.goal)) return;
    busy = true;
    wizard.modelKey = modelKey;
    await wizard.openSample(samples[wizard.goal]);
    if (!wizard.model?.downloadBytes || (await lab.download(wizard.model.key))) await wizard.start();
    busy = false;
  }

  function choose(goal: WizardGoal): void {
    if (isSample) wizard.restart();
    wizard.goal = goal;
  }
</script>

<StepFrame
  title="What should your model do?"
  text="Show a small model a hundred or more examples and it learns your task, on this computer."
  ready={!busy && !wizard.launch.running}
>
  {#if wizard.source.file && !isSample && takesRows(wizard.goal)}
    <Notice text="{fileName(wizard.source.file)} is open. Choose what it should teach, and continue." />
  {/if}

  <fieldset class="goals" aria-label="Goal" disabled={busy}>
    {#each Object.keys(GOALS) as WizardGoal[] as goal (goal)}
      {const Icon = ICONS[goal]}
      {const { title, text, example } = GOALS[goal]}
      <label class={['choice', { wide: !takesRows(goal) }]}>
        <span class="row icon"><Icon size={24} strokeWidth={1.6} aria-hidden="true" /></span>
        <input type="radio" name="goal" checked={wizard.goal === goal} onchange={() => choose(goal)} />
        <strong>{title}</strong>
        <span class="quiet text">{text}</span>
        <span class="example small" aria-hidden="true">
          <span class="clipped">{example[0]}</span>
          <span class="clipped answer">{example[1]}</span>
        </span>
      </label>
    {/each}
  </fieldset>

  {#if takesRows(wizard.goal)}
    <section class="card row" aria-labelledby="sample">
      <div class="grow">
        <h2 id="sample">No data at hand?</h2>
        <p class="quiet">
          Watch {sampleModel?.title} learn to {GOALS[wizard.goal].title.toLowerCase()} from a bundled sample.
          {#if sampleModel?.downloadBytes}It downloads {bytes(sampleModel.downloadBytes)} first.{/if}
        </p>
      </div>
      <button disabled={busy || wizard.launch.running} onclick={() => runSample(sampleModel?.key)}>
        <Play />Run the sample
      </button>
    </section>
  {/if}

  {#snippet status()}
    <DownloadStatus {library} onRetry={() => runSample(wizard.modelKey)} />
    <JobStatus job={wizard.launch} />
  {/snippet}
</StepFrame>

<style>
  .goals {
    display: flex;
    flex-wrap: wrap;
    gap: 12px;
  }

  .choice {
    flex: 1 1 180px;
    min-width: 0;
    position: relative;
    flex-direction: column;
    align-items: stretch;
    gap: 4px;
    padding: 18px;
  }

  input {
    position: absolute;
    top: 16px;
    right: 16px;
  }

  .icon {
    color: var(--accent);
  }

  strong {
    font-size: 15px;
  }

  .text {
    flex: 1;
  }

  .example {
    display: grid;
    gap: 5px;
    margin-top: 14px;
  }

  .example span {
    width: fit-content;
    max-width: 100%;
    padding: 3px 10px;
    border-radius: 10px;
    background: var(--selected);
  }

  .example .answer {
    justify-self: end;
    background: var(--accent-fill);
    color: #ffffff;
  }

  .wide {
    display: grid;
    flex-basis: 100%;
    grid-template-columns: auto minmax(0, 1fr) minmax(0, 40%);
    gap: 2px 14px;
    padding: 12px 44px 12px 18px;
  }

  .wide .icon {
    grid-row: 1 / 3;
  }

  .wide .example {
    grid-area: 1 / 3 / 3;
    align-content: center;
    margin: 0;
  }
</style>
