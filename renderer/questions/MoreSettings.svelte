<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import FilePicker from '../shared/FilePicker.svelte';
  import { fileName } from '../shared/format.ts';
  import SpeakerSelect from '../shared/SpeakerSelect.svelte';
  import { applies, type ModelCheck, type NumberField } from './form.ts';
  import { sets } from './sets.svelte.ts';

  const NUMBERS: readonly (readonly [NumberField, label: string, usual: string, help: string])[] = [
    ['holdOut', 'Held-out share', '0.2', 'Of the sources, whose questions are kept for the test.'],
    ['hops', 'Most hops', '3', 'Steps from the question to its answer, 2 to 4.'],
    ['tries', 'Tries', '4', 'Answers that the checker gives from the text.'],
    ['minSolved', 'Least solved', '0', 'The share of those tries that must be right.'],
    ['maxSolved', 'Most solved', '1', 'The share that may be. Less drops easy questions.'],
    ['maxMinutes', 'Most minutes', 'No limit', 'It then stops, and can be resumed.'],
    ['seed', 'Seed', '0', 'Another seed gives another set.'],
  ];
  const CHECKS: readonly (readonly [ModelCheck, string])[] = [
    ['grounding', 'Reject what can be answered without the text'],
    ['ambiguity', 'Reject what has another answer elsewhere in the documents'],
    ['robustness', 'Reject what is never answered right from the text'],
  ];

  const { form } = sets;
</script>

{#snippet file(path: string, remove: () => void)}
  <span class="row" title={path}>
    {fileName(path)}
    <button type="button" class="plain" aria-label="Remove {fileName(path)}" onclick={remove}><X /></button>
  </span>
{/snippet}

<div class="stack">
  <div class="list">
    {#if applies('lengths', form)}
      <label class="row setting">
        <span>Pad to</span>
        <span class="quiet grow">Tokens of context, filled with other passages. Several take turns: 2k, 8k.</span>
        <input placeholder="No padding" bind:value={form.lengths} />
      </label>
    {/if}
    {#each NUMBERS.filter(([field]) => applies(field, form)) as [field, label, usual, help] (field)}
      <label class="row setting">
        <span>{label}</span>
        <span class="quiet grow">{help}</span>
        <input type="number" min="0" step="any" placeholder={usual} bind:value={form.numbers[field]} />
      </label>
    {/each}
  </div>

  <h2>Checks</h2>
  {#each CHECKS as [check, label] (check)}
    <label class="row"><input type="checkbox" bind:checked={form.checks[check]} />{label}</label>
  {/each}
  {#each form.criteria as criterion, index (criterion)}
    <div class="row">
      <input aria-label="Name of criterion {index + 1}" placeholder="Name" maxlength="40" bind:value={criterion.name} />
      <input
        class="grow"
        aria-label="Criterion {index + 1}"
        placeholder="What a judge must find true, such as: A customer might ask this."
        bind:value={criterion.text}
      />
      <button class="plain" aria-label="Remove criterion {index + 1}" onclick={() => form.criteria.splice(index, 1)}>
        <X />
      </button>
    </div>
  {/each}
  <div class="row wrap">
    <button onclick={() => form.criteria.push({ name: '', text: '' })}>Add a criterion</button>
    <FilePicker
      kind="data"
      label="Keep clear of a test set"
      onPick={(path: string) => form.exclude.includes(path) || form.exclude.push(path)}
    />
    {#each form.exclude as path, index (path)}{@render file(path, () => form.exclude.splice(index, 1))}{/each}
    {#if form.method === 'actions'}
      <FilePicker kind="data" label="Recorded runs" onPick={(path: string) => (form.runs = path)} />
      {#if form.runs}{@render file(form.runs, () => (form.runs = ''))}{/if}
    {/if}
  </div>
  <div class="columns">
    <SpeakerSelect label="Checker" none="The writer" bind:value={form.checker} />
    {#if form.criteria.length > 0}<SpeakerSelect label="Judge" none="The writer" bind:value={form.judge} />{/if}
  </div>
</div>

<style>
  .list > label {
    padding-block: 6px;
  }

  h2 {
    margin-top: 6px;
  }
</style>
