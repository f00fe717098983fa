<script lang="ts">
  import type { ExportedJob, RunDetails } from '../../electron/api/contract.ts';
  import { api, shell } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { slug } from '../shared/files.ts';
  import { count, fileName } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import Notice from '../shared/Notice.svelte';

  const { details, onClose }: { details: RunDetails; onClose: () => void } = $props();
  const { run, name, parent, base } = $derived(details);

  const job = new Job<ExportedJob>();
  let model = $state('');
  let weights = $state('');
  let typedPath = $state('');
  $effect(() => () => job.cancel());

  const wording = (text: string): string =>
    text.replace('with --weights', 'under “Original weights”').replace('--model', '“Another model”');

  async function submit(): Promise<void> {
    if (job.result) return onClose();
    const out = shell ? await shell.chooseTarget(`${slug(name)}-job`) : typedPath.trim();
    if (!out) return;
    const request = { from: run, out, model: model.trim() || undefined, weights: weights.trim() || undefined };
    await job.run('Writing the job', (call) => api.cluster.export(request, call));
  }
</script>

<Dialog title="Train “{name}” on a cluster" {onClose} onSubmit={submit}>
  {#if job.result}
    {const { path, totalSteps, weights: loaded, leftBehind, notices } = $derived(job.result)}
    <div class="stack" role="status">
      <p class="verbatim">Saved <strong>{fileName(path)}</strong>: {count(totalSteps)} steps for {loaded}.</p>
      <p>Its README says how to launch it. When it has finished, import the folder under Runs.</p>
      {#each notices as text, index (index)}<Notice {text} />{/each}
      {#if leftBehind.length > 0}
        <h3>What does not carry over</h3>
        <ul>
          {#each leftBehind as sentence (sentence)}<li>{sentence}</li>{/each}
        </ul>
      {/if}
    </div>
  {:else}
    <p class="quiet">Writes a folder that trains this run from its beginning with TRL, on as many GPUs as you have.</p>
    <fieldset class="stack" disabled={job.running}>
      {#if !parent}
        <label class="row">
          <span>Another model</span>
          <input class="grow" placeholder="Optional, such as Qwen/Qwen3-32B" bind:value={model} />
        </label>
      {/if}
      <label class="row">
        <span>Original weights</span>
        <input class="grow" placeholder="Only if {base.name} came as a bare GGUF" bind:value={weights} />
      </label>
      {#if !shell}
        <label class="row">
          <span>Save as</span>
          <input class="grow" placeholder="The path of a new folder" required bind:value={typedPath} />
        </label>
      {/if}
    </fieldset>
    <JobStatus {job} {wording} cancellable={false} />
  {/if}

  {#snippet buttons()}
    {#if job.result}
      {const { path } = $derived(job.result)}
      {#if shell}<button type="button" onclick={() => shell?.reveal(path)}>Show in folder</button>{/if}
      <button class="primary">Done</button>
    {:else}
      <button type="button" onclick={onClose}>Cancel</button>
      <button class="primary" disabled={job.running}>Write the job…</button>
    {/if}
  {/snippet}
</Dialog>

<style>
  fieldset {
    gap: 6px;
  }

  .row span {
    width: 112px;
  }

  ul {
    margin: 0;
    padding-left: 18px;
    list-style: disc;
  }
</style>
