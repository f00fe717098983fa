<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Scale from '@lucide/svelte/icons/scale';
  import X from '@lucide/svelte/icons/x';
  import DataFindings from '../data/DataFindings.svelte';
  import DataPicker from '../data/DataPicker.svelte';
  import RewardBuilder from '../rewards/RewardBuilder.svelte';
  import EmptyState from '../shared/EmptyState.svelte';
  import Heading from '../shared/Heading.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { modelChoices } from '../shared/model-choices.ts';
  import ModelSelect from '../shared/ModelSelect.svelte';
  import { navigation } from '../shared/navigation.svelte.ts';
  import ComparisonView from './ComparisonView.svelte';
  import { evaluation } from './evaluation.svelte.ts';

  const MOST_MODELS = 4;

  const { source, job, settings, reward } = evaluation;
  const choices = $derived(modelChoices(lab.library, lab.runs));
  const unused = $derived(choices.find(({ value }) => !evaluation.models.includes(value))?.value);
  $effect(() => {
    if (!evaluation.models[0] && unused) evaluation.models[0] = unused;
  });

  function start(event: SubmitEvent): void {
    event.preventDefault();
    void evaluation.start();
  }
</script>

<div class="page">
  <Heading title="Evaluate" text="Score several models on the same examples, and see where they differ.">
    {#if job.result}<button onclick={() => job.reset()}>Change the setup</button>{/if}
  </Heading>

  {#if job.result}
    <ComparisonView comparison={job.result} />
  {:else if choices.length === 0}
    <EmptyState icon={Scale} title="No model to score yet" text="Download one, or fine-tune your own.">
      <button class="primary" onclick={() => navigation.go('models')}>Get a model</button>
    </EmptyState>
  {:else}
    <fieldset class="stack" disabled={job.running}>
      <DataPicker {source} />
      <JobStatus job={source.check} cancellable={false} />
      {#if source.check.result}<DataFindings report={source.check.result} />{/if}
    </fieldset>

    <form class="stack" onsubmit={start}>
      <fieldset class="columns" disabled={job.running}>
        <div class="stack">
          <h2>Models</h2>
          {#each evaluation.models.keys() as index (index)}
            <div class="row">
              <ModelSelect
                label="Model {index + 1}"
                bind:value={() => evaluation.models[index] ?? '', (model) => (evaluation.models[index] = model)}
              />
              {#if evaluation.models.length > 1}
                <button
                  type="button"
                  class="plain"
                  aria-label="Remove model {index + 1}"
                  onclick={() => evaluation.models.splice(index, 1)}
                >
                  <X />
                </button>
              {/if}
            </div>
          {/each}
          {#if unused && evaluation.models.length < MOST_MODELS}
            <p><button type="button" onclick={() => evaluation.models.push(unused)}><Plus />Add a model</button></p>
          {/if}
        </div>
        <div class="stack">
          <h2>Replies</h2>
          <div class="row">
            <label class="field grow">
              Rows<input type="number" min="1" placeholder="All" bind:value={settings.limit} />
            </label>
            <label class="field grow" title="More than one also gives pass@k">
              Tries a row<input type="number" min="1" max="1024" bind:value={settings.samples} />
            </label>
            <label class="field grow">
              Longest reply<input type="number" min="1" placeholder="512" bind:value={settings.maxNewTokens} />
            </label>
            <label class="field grow">
              Thinking
              <select bind:value={settings.thinking}>
                {#each ['auto', 'on', 'off'] as mode (mode)}<option>{mode}</option>{/each}
              </select>
            </label>
          </div>
          <label class="field">
            Instruction
            <textarea placeholder="The one that the fine-tunes were trained with" bind:value={settings.system}
            ></textarea>
          </label>
        </div>
      </fieldset>
      <fieldset disabled={job.running}><RewardBuilder draft={reward} title="Scoring" /></fieldset>
      <JobStatus {job} />
      {#if !job.running}
        <p class="end">
          <button class="primary" disabled={!source.check.result?.usable || !reward.reward}>Score the models</button>
        </p>
      {/if}
    </form>
  {/if}
</div>

<style>
  .columns {
    gap: 28px;
  }

  .end {
    text-align: right;
  }
</style>
