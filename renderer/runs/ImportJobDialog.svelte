<script lang="ts">
  import type { ImportedJob } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import FilePicker from '../shared/FilePicker.svelte';
  import { fileName } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';

  const { onClose }: { onClose: () => void } = $props();

  const job = new Job<ImportedJob>();
  let folder = $state<string>();
  let model = $state('');
  const bases = $derived(
    lab.library?.models.filter(({ trainable, present, adapts }) => trainable && present && !adapts),
  );
  $effect(() => () => job.cancel());

  const wording = (text: string): string =>
    text.replace(/(with|as) --model/, 'under “Base model”').replace('"whetstone export-job"', 'Whetstone');

  function choose(path: string): void {
    job.reset();
    folder = path;
  }

  async function submit(): Promise<void> {
    if (!folder) return;
    const request = { folder, model: model || undefined };
    const imported = await job.run('Reading the job', (call) => api.cluster.import(request, call));
    if (!imported) return;
    await lab.refresh();
    navigation.go('runs', imported.run);
  }
</script>

<Dialog title="Import a cluster job" {onClose} onSubmit={submit}>
  <p class="quiet">A job that has finished becomes a run. Its held-out rows are scored here too, to check it.</p>
  <fieldset class="stack" disabled={job.running}>
    <div class="row">
      <FilePicker kind="folder" label="Choose its folder" onPick={choose} />
      {#if folder}<strong class="verbatim">{fileName(folder)}</strong>{/if}
    </div>
    <label class="row">
      <span>Base model</span>
      <select class="grow" bind:value={model}>
        <option value="">The job’s own, downloaded if it is not here</option>
        {#each bases ?? [] as { name } (name)}<option value={name}>{name}</option>{/each}
      </select>
    </label>
  </fieldset>
  <JobStatus {job} {wording} cancellable={false} />

  {#snippet buttons()}
    <button type="button" onclick={onClose}>Cancel</button>
    <button class="primary" disabled={!folder || job.running}>Import</button>
  {/snippet}
</Dialog>
