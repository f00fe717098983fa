<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash';
  import type { Library } from '../../electron/api/contract.ts';
  import { chat } from '../chat/chat.svelte.ts';
  import ExportDialog from '../export/ExportDialog.svelte';
  import Confirm from '../shared/Confirm.svelte';
  import { api } from '../shared/connection.ts';
  import FitBadge from '../shared/FitBadge.svelte';
  import { bytes, counted, parameters } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import AddModel from './AddModel.svelte';
  import ModelRow from './ModelRow.svelte';

  type Stored = Library['models'][number];

  const { library }: { library: Library } = $props();
  const { models, embeddingModels, found, catalogue, disk } = $derived(library);

  let doomed = $state<Pick<Stored, 'name' | 'inPlace' | 'bytes'>>();
  let exported = $state<string>();
  const otherDownloads = $derived(
    [...lab.downloads.keys()].filter(
      (key) => ![...catalogue.models, ...catalogue.reading].some(({ name }) => name === key),
    ),
  );
  const isEmpty = $derived(
    models.length + embeddingModels.length + otherDownloads.length + disk.unfinished.length === 0,
  );

  const factsOf = (model: Stored | Library['found'][number]) => [
    model.architecture,
    parameters(model.parameters),
    model.quant.toUpperCase(),
    bytes(model.bytes),
    model.whyNotTrainable,
  ];

  function consequence({ name, inPlace, bytes: size }: NonNullable<typeof doomed>): string {
    if (inPlace) return 'It leaves this list. The file itself stays where it is.';
    const dependent = lab.runs.filter(({ model }) => model === name).length;
    return `This frees ${bytes(size)}.${dependent ? ` ${counted(dependent, 'run')} cannot be used until you get it again.` : ''}`;
  }

  const remove = (name: string) => () => api.models.remove({ name });
  $effect(() => void lab.refresh());
</script>

{#snippet get(name: string, title: string, installedAs?: string)}
  <button
    class="get"
    aria-label="{installedAs ? 'Downloaded' : 'Download'} {title}"
    disabled={installedAs !== undefined || lab.downloads.get(name)?.running}
    onclick={() => lab.download(name)}
  >
    {installedAs ? 'Downloaded' : 'Download'}
  </button>
{/snippet}

<div class="page">
  <Heading
    title="Models"
    text="Models take {bytes(disk.modelBytes)} of disk and runs {bytes(disk.runBytes)}; {bytes(
      disk.freeBytes,
    )} is free."
  />
  <AddModel />

  <section class="stack" aria-labelledby="own">
    <h2 id="own">In Whetstone</h2>
    <ul class="list">
      {#each otherDownloads as name (name)}<ModelRow title={name} facts={[]} download={name} />{/each}
      {#each models as model (model.name)}
        {const { name, base, present, inPlace, fit, trainable } = $derived(model)}
        <ModelRow title={name} facts={[base && `Adapter for ${base}`, ...factsOf(model), inPlace && 'used in place']}>
          {#if present}
            <FitBadge {fit} {trainable} />
            {#if base}<button aria-label="Export {name}" onclick={() => (exported = name)}>Export…</button>{/if}
            <button aria-label="Chat with {name}" onclick={() => chat.beginWith(name)}>Chat</button>
          {:else}
            <span class="badge bad">Its file is gone</span>
          {/if}
          <button class="plain" aria-label="Remove {name}" onclick={() => (doomed = model)}><Trash /></button>
        </ModelRow>
      {/each}
      {#each embeddingModels as model (model.name)}
        <ModelRow title={model.name} facts={['Searches documents by meaning', bytes(model.bytes)]}>
          {#if model.inUse}<span class="badge">In use</span>{/if}
          <button class="plain" aria-label="Remove {model.name}" onclick={() => (doomed = model)}><Trash /></button>
        </ModelRow>
      {/each}
      {#each disk.unfinished as { name, bytes: size } (name)}
        <ModelRow title={name} facts={['Unfinished; downloading it again goes on from here', bytes(size)]}>
          <button aria-label="Discard {name}" onclick={() => lab.attempt(remove(name))}>Discard</button>
        </ModelRow>
      {/each}
      {#if isEmpty}<li class="quiet">None yet. Download one from the catalogue, or drop a GGUF file here.</li>{/if}
    </ul>
  </section>

  {#if found.length > 0}
    <section class="stack" aria-labelledby="found">
      <h2 id="found">From other programs, used where they are</h2>
      <ul class="list">
        {#each found as model (model.name)}
          <ModelRow title={model.name} facts={[model.owner, ...factsOf(model)]}>
            <FitBadge fit={model.fit} trainable={model.trainable} />
            <button aria-label="Chat with {model.name}" onclick={() => chat.beginWith(model.name)}>Chat</button>
          </ModelRow>
        {/each}
      </ul>
    </section>
  {/if}

  <section class="stack" aria-labelledby="catalogue">
    <h2 id="catalogue">Catalogue</h2>
    <ul class="list">
      {#each catalogue.models as { name, title, role, downloadBytes, macGigabytes, fit, installedAs } (name)}
        <ModelRow
          {title}
          facts={[role, bytes(downloadBytes), `trains on a Mac with ${macGigabytes} GB`]}
          download={name}
        >
          {#if name === catalogue.recommended}<span class="badge accent">Recommended</span>{/if}
          <FitBadge {fit} />
          {@render get(name, title, installedAs)}
        </ModelRow>
      {/each}
    </ul>
  </section>

  <section class="stack" aria-labelledby="reading">
    <h2 id="reading">For long texts</h2>
    <ul class="list">
      {#each catalogue.reading as { name, title, role, downloadBytes, reachesTokens, installedAs } (name)}
        <ModelRow {title} facts={[role, bytes(downloadBytes)]} download={name}>
          {#if reachesTokens}<span class="badge">Holds {counted(reachesTokens, 'token')} here</span>
          {:else}<FitBadge fit="too-large" />{/if}
          {@render get(name, title, installedAs)}
        </ModelRow>
      {/each}
    </ul>
  </section>
</div>

{#if doomed}
  <Confirm
    title="Remove {doomed.name}?"
    text={consequence(doomed)}
    verb="Remove"
    action={remove(doomed.name)}
    onClose={() => (doomed = undefined)}
  />
{/if}
{#if exported}<ExportDialog model={exported} name={exported} onClose={() => (exported = undefined)} />{/if}

<style>
  .get {
    min-width: 104px;
  }
</style>
