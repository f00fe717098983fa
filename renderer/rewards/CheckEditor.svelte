<script lang="ts">
  import type { Snippet } from 'svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { modelChoices } from '../shared/model-choices.ts';
  import Field from './Field.svelte';
  import { mistakesIn, withKind, type CheckForm } from './form.ts';
  import { KIND_GROUPS, KINDS, PARTS } from './kinds.ts';

  type KeyOf<Value> = { [Key in keyof CheckForm]: Value extends CheckForm[Key] ? Key : never }[keyof CheckForm];

  interface Props {
    form: CheckForm;
    onChange: (form: CheckForm) => void;
    /** Its weight and remove button. */
    controls: Snippet;
  }

  const { form, onChange, controls }: Props = $props();
  const mistakes = $derived(mistakesIn(form));
  const set = (fields: Partial<CheckForm>): void => onChange({ ...form, ...fields });
</script>

{#snippet amount(key: KeyOf<null>, label: string, placeholder: string)}
  <Field {label} mistake={mistakes[key]}>
    {#snippet children(control)}
      <input
        {...control}
        type="number"
        step="any"
        {placeholder}
        bind:value={() => form[key], (value) => set({ [key]: value })}
      />
    {/snippet}
  </Field>
{/snippet}

{#snippet line(key: KeyOf<string>, label: string, placeholder: string, help?: string)}
  <Field {label} {help} mistake={mistakes[key]}>
    {#snippet children(control)}
      <input
        {...control}
        class={{ code: key !== 'criterion' }}
        {placeholder}
        bind:value={() => form[key], (text) => set({ [key]: text })}
      />
    {/snippet}
  </Field>
{/snippet}

{#snippet lines(key: KeyOf<string>, label: string, placeholder: string, help?: string)}
  <Field {label} {help} mistake={mistakes[key]}>
    {#snippet children(control)}
      <textarea {...control} class="code" {placeholder} bind:value={() => form[key], (text) => set({ [key]: text })}
      ></textarea>
    {/snippet}
  </Field>
{/snippet}

<div class="stack check">
  <div class="row wrap">
    <select aria-label="Part of the reply" bind:value={() => form.part, (part) => set({ part })}>
      {#each Object.entries(PARTS) as [part, title] (part)}<option value={part}>{title}</option>{/each}
    </select>
    <select aria-label="What counts" bind:value={() => form.kind, (kind) => onChange(withKind(form, kind))}>
      {#each Object.entries(KIND_GROUPS) as [label, kinds] (label)}
        <optgroup {label}>
          {#each kinds as kind (kind)}<option value={kind}>{KINDS[kind].title}</option>{/each}
        </optgroup>
      {/each}
    </select>
    <span class="grow"></span>
    {@render controls()}
  </div>
  <p class="quiet small">{KINDS[form.kind].text}</p>

  {#if form.part === 'pattern'}
    {@render line(
      'partPattern',
      'Pattern of the part',
      'Answer: (.*)',
      'The last match counts, or what its first brackets hold.',
    )}
  {/if}

  {#if form.kind === 'number'}
    <div class="columns">
      {@render amount('percent', 'May be off by this percentage', '0')}
      {@render amount('margin', 'Or by this amount', '0')}
    </div>
  {:else if form.kind === 'regex'}
    {@render line('pattern', 'Pattern', '^(yes|no)\\b')}
    <label class="row">
      <input type="checkbox" bind:checked={() => form.ignoreCase, (ignoreCase) => set({ ignoreCase })} />Ignore case
    </label>
  {:else if form.kind === 'json'}
    {@render lines('schema', 'JSON schema, if any', '{"type": "object", "required": ["city"]}')}
  {:else if form.kind === 'format'}
    {@render line('tags', 'Tags, if any', 'steps, answer')}
  {:else if form.kind === 'length'}
    <div class="columns">
      {@render amount('min', 'At least', 'Any')}
      {@render amount('max', 'At most', 'Any')}
      <label class="field">
        Counted in
        <select bind:value={() => form.unit, (unit) => set({ unit })}>
          {#each ['words', 'tokens', 'characters'] as unit (unit)}<option>{unit}</option>{/each}
        </select>
      </label>
    </div>
  {:else if form.kind === 'tests'}
    {@render lines('cases', 'Test cases', 'Those in each row’s answer', 'One a line, as in assert.equal(add(1, 2), 3)')}
  {:else if form.kind === 'judge'}
    <div class="columns">
      <label class="field">
        The judge is
        <select bind:value={() => form.judgeAt, (judgeAt) => set({ judgeAt })}>
          <option value="library">A model on this computer</option>
          <option value="server">A server</option>
        </select>
      </label>
      {#if form.judgeAt === 'library'}
        <Field label="Judge model" mistake={mistakes.model}>
          {#snippet children(control)}
            <select {...control} bind:value={() => form.model, (model) => set({ model })}>
              {#each modelChoices(lab.library, lab.runs) as { value, title } (value)}<option {value}>
                  {title}
                </option>{/each}
            </select>
          {/snippet}
        </Field>
      {:else}
        <Field
          label="Address"
          help="The questions, answers and replies are sent to it. Put commas between several servers of one model."
          mistake={mistakes.server}
        >
          {#snippet children(control)}
            <!-- Taken only when it is whole, or the rows would be sent to each half-typed host. -->
            <input
              {...control}
              class="code"
              placeholder="http://localhost:11434/v1#model-name"
              value={form.server}
              onchange={(event) => set({ server: event.currentTarget.value })}
            />
          {/snippet}
        </Field>
      {/if}
    </div>
    {@render line('criterion', 'Criterion, if any', 'It agrees with the right answer')}
  {:else if form.kind === 'script'}
    {@render lines('code', 'JavaScript', 'function reward({ answer, reference }) { … }')}
  {/if}
</div>

<style>
  .check {
    gap: 6px;
  }

  .columns {
    grid-template-columns: repeat(auto-fit, minmax(130px, 1fr));
  }

  .code {
    font: 12px/1.55 var(--mono);
  }

  textarea {
    max-height: 420px;
  }
</style>
