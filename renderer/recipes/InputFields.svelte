<script lang="ts">
  import type { RecipeInput } from '../../electron/api/contract.ts';
  import LibraryChooser from '../documents/LibraryChooser.svelte';
  import { shell } from '../shared/connection.ts';
  import FilePicker from '../shared/FilePicker.svelte';
  import ModelSelect from '../shared/ModelSelect.svelte';
  import SpeakerSelect from '../shared/SpeakerSelect.svelte';
  import { fieldsOf, isModel, wantsLibrary, written } from './inputs.ts';
  import { recipes } from './recipes.svelte.ts';
  import { capitalised } from './wording.ts';

  const { inputs }: { inputs: readonly RecipeInput[] } = $props();
  const { typed } = recipes;
  const models = $derived(inputs.filter(isModel));
  const others = $derived(fieldsOf(inputs, typed).filter((input) => !isModel(input)));
  const [unset, preset] = $derived([
    others.filter((input) => input.default === null),
    others.filter((input) => input.default !== null),
  ]);
  const changed = $derived(preset.filter(({ name }) => typed.get(name)?.trim()).length);

  function usualOf(input: RecipeInput): string {
    const usual = written(input.default);
    return usual.startsWith('$') ? `The ${usual.slice(1)}` : usual ? `The recipe’s: ${usual}` : 'Choose one';
  }
</script>

{#snippet fields(shown: RecipeInput[])}
  <div class="list">
    {#each shown as { name, about, default: usual } (name)}
      <div class="row">
        <label class="row grow setting">
          <span class="verbatim">{name}</span>
          <span class="quiet grow">{about}</span>
          <input
            class={{ wide: usual === null }}
            placeholder={written(usual)}
            spellcheck="false"
            bind:value={() => typed.get(name) ?? '', (text) => typed.set(name, text)}
          />
        </label>
        {#if usual === null && name !== 'library' && shell}
          <FilePicker
            kind={name === 'documents' ? 'document-folders' : 'data'}
            label="Choose"
            onPick={(...paths: string[]) => typed.set(name, written(paths.length > 1 ? paths : paths[0]))}
          />
        {/if}
      </div>
    {/each}
  </div>
{/snippet}

{#if wantsLibrary(inputs, typed)}<LibraryChooser />{/if}
{#if models.length > 0}
  <div class="columns">
    {#each models as input (input.name)}
      {const { name, about } = $derived(input)}
      {const [read, write] = [() => typed.get(name) ?? '', (model: string) => void typed.set(name, model)]}
      <div class="field">
        {#if name === 'model'}
          <span aria-hidden="true">Model</span>
          <ModelSelect label="Model" none={usualOf(input)} bind:value={() => read(), (model) => write(model)} />
        {:else}
          <SpeakerSelect
            label={capitalised(name)}
            none={usualOf(input)}
            bind:value={() => read(), (model) => write(model)}
          />
        {/if}
        {#if about}<p class="quiet small">{about}</p>{/if}
      </div>
    {/each}
  </div>
{/if}
{#if unset.length > 0}{@render fields(unset)}{/if}
{#if preset.length > 0}
  <details>
    <summary>More inputs{changed > 0 ? ` (${changed} changed)` : ''}</summary>
    {@render fields(preset)}
  </details>
{/if}

<style>
  .list > div {
    padding-block: 6px;
  }

  input.wide {
    flex: 2;
  }
</style>
