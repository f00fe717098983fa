<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import type { MergeConfig } from '../../electron/api/contract.ts';
  import FilePicker from '../shared/FilePicker.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { modelChoices } from '../shared/model-choices.ts';
  import ModelSelect from '../shared/ModelSelect.svelte';
  import { isWeighed, METHODS, SLIDERS, withModel } from './methods.ts';
  import Slider from './Slider.svelte';
  import { titleOf } from './wording.ts';

  type Member = NonNullable<MergeConfig['models']>[number];

  let { config = $bindable() }: { config: MergeConfig } = $props();

  const { base, shared } = $derived(METHODS[config.merge_method]);
  const models = $derived(config.models ?? []);
  const unused = $derived(
    modelChoices(lab.library, lab.runs).find(({ value }) => !models.some(({ model }) => model === value))?.value,
  );
  const sliders = $derived(shared.filter((name) => !models.some(({ parameters }) => parameters && name in parameters)));

  function change(index: number, member: Member): void {
    config = { ...config, models: models.with(index, member) };
  }
</script>

<section class="stack" aria-labelledby="models">
  <h2 id="models">Models</h2>
  {#if config.slices}
    <ol class="list">
      {#each config.slices as { sources }, index (index)}
        <li class="verbatim">
          {sources
            .map(({ model, layer_range: [from, to] }) => `Layers ${from} to ${to - 1} of ${titleOf(model)}`)
            .join('; ')}
        </li>
      {/each}
    </ol>
    <p class="quiet small">Slices are changed in the YAML.</p>
  {:else}
    {#each models as member, index (index)}
      <div class="row">
        <ModelSelect
          label="Model {index + 1}"
          bind:value={() => member.model, (model) => change(index, { ...member, model })}
        />
        {#if isWeighed(config, member.model)}
          <Slider
            name="weight"
            label="Weight of model {index + 1}"
            value={member.parameters?.weight ?? config.parameters?.weight}
            onChange={(weight: number) => change(index, { ...member, parameters: { ...member.parameters, weight } })}
          />
        {/if}
        <button
          type="button"
          class="plain"
          aria-label="Remove model {index + 1}"
          onclick={() => (config = { ...config, models: models.toSpliced(index, 1) })}
        >
          <X />
        </button>
      </div>
    {/each}
    <div class="row wrap">
      {#if unused}
        <button type="button" onclick={() => (config = withModel(config, unused))}><Plus />Add a model</button>
      {/if}
      <FilePicker kind="model" label="Add a GGUF" onPick={(path: string) => (config = withModel(config, path))} />
      <FilePicker kind="folder" label="Add a folder" onPick={(path: string) => (config = withModel(config, path))} />
    </div>
  {/if}
  {#if base}
    <div class="row">
      <span>Base</span>
      <ModelSelect
        label="Base"
        none={base}
        bind:value={() => config.base_model ?? '', (model) => (config = { ...config, base_model: model || undefined })}
      />
    </div>
  {/if}
  {#each sliders as name (name)}
    <div class="row">
      <span class="grow">{SLIDERS[name].title}</span>
      <Slider
        {name}
        label={SLIDERS[name].title}
        value={config.parameters?.[name] ?? 1}
        onChange={(value: number) => (config = { ...config, parameters: { ...config.parameters, [name]: value } })}
      />
    </div>
  {/each}
</section>
