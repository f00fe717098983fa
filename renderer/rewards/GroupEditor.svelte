<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import Segments from '../shared/Segments.svelte';
  import CheckEditor from './CheckEditor.svelte';
  import { checkForm, checksIn, groupForm, isWeighing, type GroupForm } from './form.ts';
  import GroupEditor from './GroupEditor.svelte';

  const MOST_TERMS = 16;

  interface Props {
    form: GroupForm;
    onChange: (form: GroupForm) => void;
    /** For a group within the reward: its number, and its weight and remove button. */
    inner?: { place: number; controls: Snippet };
  }

  const { form, onChange, inner }: Props = $props();

  const setTerms = (of: GroupForm['of']): void => onChange({ ...form, of });
  const add = (term: GroupForm['of'][number]): void => setTerms([...form.of, term]);
</script>

<div class="stack">
  {#if inner ?? form.of.length > 1}
    <div class="row wrap">
      <Segments
        label="How the checks combine"
        options={[
          ['sum', 'Add them up'],
          ['max', 'Take the best'],
        ]}
        bind:value={() => form.kind, (kind) => onChange({ ...form, kind })}
      />
      <span class="quiet small grow">
        {form.kind === 'sum' ? 'Each score is multiplied by its weight.' : 'The highest of these scores counts.'}
      </span>
      {@render inner?.controls()}
    </div>
  {/if}

  <div class="list">
    {#each form.of as term, index (index)}
      {const name = $derived(`${'of' in term ? 'Combination' : 'Check'} ${inner ? `${inner.place}.` : ''}${index + 1}`)}
      {const replace = (changed: typeof term) => setTerms(form.of.with(index, changed))}
      {#snippet controls()}
        {#if !('of' in term) && checksIn(form).length > 1}
          <input
            class="name"
            aria-label="Name in charts"
            placeholder="Name in charts"
            maxlength="60"
            bind:value={() => term.name, (text) => replace({ ...term, name: text })}
          />
        {/if}
        {#if isWeighing(form)}
          <label class="row">
            Weight
            <input
              type="number"
              step="any"
              placeholder="1"
              bind:value={() => term.weight, (weight) => replace({ ...term, weight })}
            />
          </label>
        {/if}
        {#if form.of.length > 1}
          <button
            type="button"
            class="plain"
            aria-label="Remove {name.toLowerCase()}"
            onclick={() => setTerms(form.of.toSpliced(index, 1))}
          >
            <X />
          </button>
        {/if}
      {/snippet}
      <div role="group" aria-label={name}>
        {#if 'of' in term}
          <GroupEditor form={term} onChange={replace} inner={{ place: index + 1, controls }} />
        {:else}
          <CheckEditor form={term} onChange={replace} {controls} />
        {/if}
      </div>
    {/each}
  </div>

  {#if form.of.length < MOST_TERMS}
    <div class="row wrap">
      <button type="button" onclick={() => add(checkForm('format'))}>
        <Plus />{inner ? 'Add to these' : 'Add a check'}
      </button>
      {#if !inner}
        <button
          type="button"
          title="Checks that count as one, such as a rule or else a judge"
          onclick={() => add(groupForm('max', checkForm('contains'), checkForm('judge')))}
        >
          <Plus />Add a combination
        </button>
      {/if}
    </div>
  {/if}
</div>

<style>
  input {
    width: 68px;
  }

  .name {
    width: 124px;
  }
</style>
