<script lang="ts">
  import FilePicker from '../shared/FilePicker.svelte';
  import { shell } from '../shared/connection.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import ModelSelect from '../shared/ModelSelect.svelte';
  import Notice from '../shared/Notice.svelte';
  import { importer } from './importer.svelte.ts';

  let name = $state('');
  let base = $state('');

  function download(event: SubmitEvent): void {
    event.preventDefault();
    void lab.download(name.trim());
    name = '';
  }

  const take = (path: string) => importer.take(path);
</script>

<section class="stack" aria-label="Add a model">
  <div class="row wrap">
    <form class="row grow" onsubmit={download}>
      <input
        class="grow"
        aria-label="Hub name"
        placeholder="Any Hub name, such as Qwen/Qwen3-4B-GGUF:Q4_K_M"
        bind:value={name}
      />
      <button disabled={!name.trim()}>Download</button>
    </form>
    <FilePicker kind="model" label="Import a file" onPick={take} />
    {#if shell}<FilePicker kind="folder" label="Import a folder" onPick={take} />{/if}
  </div>
  <JobStatus job={importer}><button onclick={() => importer.reset()}>Dismiss</button></JobStatus>
  {#if importer.error && importer.path}
    {const path = $derived(importer.path)}
    <div class="row">
      If it is an adapter, choose its base
      <ModelSelect label="The adapter’s base" bind:value={base} />
      <button disabled={!base} onclick={() => importer.take(path, base)}>Import it</button>
    </div>
  {:else if importer.result}
    <Notice tone="good" text="{importer.result.name} is ready.">
      <button onclick={() => importer.reset()}>Dismiss</button>
    </Notice>
  {/if}
</section>

<style>
  form {
    flex-basis: 320px;
  }
</style>
