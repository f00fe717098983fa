<script lang="ts">
  import { untrack } from 'svelte';
  import Heading from '../shared/Heading.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { onceSettled } from '../shared/settled.ts';
  import Ingredients from './Ingredients.svelte';
  import { merging } from './merging.svelte.ts';
  import MethodPicker from './MethodPicker.svelte';
  import { withMethod, withModel } from './methods.ts';
  import Outcome from './Outcome.svelte';
  import SurveyCharts from './SurveyCharts.svelte';
  import TestSets from './TestSets.svelte';
  import { withRunNames } from './wording.ts';
  import YamlDialog from './YamlDialog.svelte';

  const FORMS = {
    q8_0: 'A whole model in Q8_0',
    f16: 'A whole model in F16',
    q4_k_m: 'A whole model in Q4_K_M',
  };

  const { job, survey } = merging;
  let editsYaml = $state(false);

  // The two latest runs are the likeliest to be meant.
  if (!merging.isComplete) {
    const latest = lab.runs.filter(({ usable }) => usable).slice(0, 2);
    if (latest.length === 2) merging.config = latest.map(({ run }) => run).reduce(withModel, merging.config);
  }

  $effect(() => {
    untrack(() => survey.reset());
    if (merging.config.slices ?? merging.config.models?.length) return onceSettled(() => merging.check());
    merging.surveyed = undefined;
    return undefined;
  });
</script>

<div class="page">
  <Heading title="Merge" text="Make one model that does the jobs of several, with no more training.">
    {#if job.result}<button onclick={() => job.reset()}>Change the merge</button>{/if}
    <button disabled={job.running} onclick={() => (editsYaml = true)}>YAML…</button>
  </Heading>

  {#if job.result}
    <Outcome result={job.result} />
  {:else}
    <fieldset disabled={job.running}>
      <MethodPicker
        bind:method={
          () => merging.config.merge_method, (method) => (merging.config = withMethod(merging.config, method))
        }
      />
    </fieldset>
    <fieldset disabled={job.running}><Ingredients bind:config={merging.config} /></fieldset>
    {#if merging.surveyed}
      <SurveyCharts survey={merging.surveyed} />
      {#each merging.surveyed.warnings as warning (warning)}<Notice tone="warn" text={withRunNames(warning)} />{/each}
    {/if}
    {#if !merging.surveyed || survey.progress?.unit}<JobStatus job={survey} wording={withRunNames} />{/if}
    <fieldset disabled={job.running}><TestSets /></fieldset>

    <fieldset class="stack" disabled={job.running}>
      {#if merging.sets.length > 0}
        <div class="row wrap">
          <label class="row grow">
            <input type="checkbox" bind:checked={merging.searches} />Search the weights on one half of the rows, and
            score on the other
          </label>
          {#if merging.searches}
            <label class="row">Trials<input type="number" min="2" max="200" bind:value={merging.trials} /></label>
          {/if}
          <label class="row">Rows<input type="number" min="1" placeholder="All" bind:value={merging.limit} /></label>
        </div>
      {/if}
      <div class="columns">
        <label class="field">
          Name<input placeholder="{merging.config.merge_method}-merge" maxlength="80" bind:value={merging.name} />
        </label>
        <label class="field">
          Keep it as
          <select bind:value={() => merging.form, (form) => (merging.chosenForm = form)}>
            {#if merging.canBeAdapter}<option value="adapter">An adapter: small and exact</option>{/if}
            {#each Object.entries(FORMS) as [value, title] (value)}<option {value}>{title}</option>{/each}
          </select>
        </label>
      </div>
    </fieldset>
    <JobStatus {job} wording={withRunNames} />
    {#if !job.running}
      <p class="end">
        <button class="primary" disabled={!merging.surveyed} onclick={() => merging.start()}>Merge</button>
      </p>
    {/if}
  {/if}
</div>

{#if editsYaml}<YamlDialog onClose={() => (editsYaml = false)} />{/if}

<style>
  input[type='number'] {
    width: 76px;
  }

  .end {
    text-align: right;
  }
</style>
