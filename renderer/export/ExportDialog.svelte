<script lang="ts">
  import type { ExportResult } from '../../electron/api/contract.ts';
  import { api, shell } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { slug } from '../shared/files.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import ExportOutcome from './ExportOutcome.svelte';

  type Format = ExportResult['format'];

  const FORMATS: Readonly<Record<Format, { title: string; text: string; suffix: string }>> = {
    gguf: { title: 'One model file', text: 'GGUF, for LM Studio and llama.cpp', suffix: '.gguf' },
    ollama: { title: 'Ollama', text: 'With its instruction and template', suffix: '-ollama' },
    safetensors: { title: 'Hugging Face folder', text: 'Safetensors, for transformers and vLLM', suffix: '' },
    'lora-gguf': { title: 'Adapter for llama.cpp', text: 'Small; it needs the base model', suffix: '-lora.gguf' },
    peft: { title: 'Adapter for PEFT', text: 'Small; it needs the base model', suffix: '-peft' },
  };
  const QUANTS = {
    q8_0: 'Q8_0: half the size, nearly exact',
    f16: 'F16: the most exact',
    q4_k_m: 'Q4_K_M: the smallest; some answers may change',
  };

  const { model, name, onClose }: { model: string; name: string; onClose: () => void } = $props();

  const job = new Job<ExportResult>();
  let format = $state<Format>('gguf');
  let quant = $state('q8_0');
  let typedPath = $state('');
  let ollamaName = $derived(slug(name));
  const isQuantised = $derived(format === 'gguf' || format === 'ollama');
  $effect(() => () => job.cancel());

  async function start(install: boolean): Promise<void> {
    const suggested = slug(name) + (isQuantised ? `-${quant}` : '') + FORMATS[format].suffix;
    const out = install ? undefined : shell ? await shell.chooseTarget(suggested) : typedPath.trim();
    if (!install && !out) return;
    const request = {
      model,
      format,
      out,
      // The native dialog has asked.
      overwrite: shell !== undefined,
      ...(isQuantised && { quant }),
      ...(format === 'ollama' && { name: ollamaName, install }),
    };
    await job.run('Exporting', (call) => api.models.export(request, call));
  }

  function submit(): void {
    if (job.result) onClose();
    else if (!job.running) void start(format === 'ollama');
  }
</script>

<Dialog title="Export “{name}”" {onClose} onSubmit={submit}>
  {#if job.result}
    <ExportOutcome result={job.result} />
  {:else}
    <fieldset class="stack" aria-label="Format" disabled={job.running}>
      {#each Object.entries(FORMATS) as [value, { title, text }] (value)}
        <label class="choice">
          <input type="radio" name="format" {value} bind:group={format} />
          <strong class="grow">{title}</strong><span class="quiet">{text}</span>
        </label>
      {/each}
    </fieldset>
    <fieldset class="stack" disabled={job.running}>
      {#if isQuantised}
        <label class="row">
          <span>Precision</span>
          <select class="grow" bind:value={quant}>
            {#each Object.entries(QUANTS) as [value, text] (value)}<option {value}>{text}</option>{/each}
          </select>
        </label>
      {/if}
      {#if format === 'ollama'}
        <label class="row"><span>Name</span><input class="grow" required bind:value={ollamaName} /></label>
      {/if}
      {#if !shell}
        <label class="row">
          <span>Save as</span>
          <input
            class="grow"
            placeholder="The path of a new file or folder"
            required={format !== 'ollama'}
            bind:value={typedPath}
          />
        </label>
      {/if}
    </fieldset>
    <JobStatus {job} cancellable={false} />
  {/if}

  {#snippet buttons()}
    {#if job.result}
      {const { path, installedAs } = $derived(job.result)}
      {#if shell && !installedAs}<button type="button" onclick={() => shell?.reveal(path)}>Show in folder</button>{/if}
      <button class="primary">Done</button>
    {:else}
      <button type="button" onclick={onClose}>Cancel</button>
      {#if format === 'ollama'}
        <button type="button" disabled={job.running} onclick={() => start(false)}>Save as a folder…</button>
      {/if}
      <button class="primary" disabled={job.running}>{format === 'ollama' ? 'Install in Ollama' : 'Export…'}</button>
    {/if}
  {/snippet}
</Dialog>

<style>
  fieldset {
    gap: 6px;
  }

  .choice {
    padding-block: 8px;
  }

  .row span {
    width: 64px;
  }
</style>
