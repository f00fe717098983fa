<script lang="ts">
  import { untrack } from 'svelte';
  import { api } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { choices } from './choices.svelte.ts';
  import type { OpenLibrary } from './open-library.svelte.ts';

  const { library, onClose }: { library: OpenLibrary; onClose: () => void } = $props();
  const job = $derived(library.readiness);
  const reader = $derived((!choices.onServer && choices.model) || undefined);

  async function check(): Promise<void> {
    const request = { library: library.id, model: reader };
    await job.run('Checking', (call) => api.libraries.ready(request, call));
    await lab.refresh();
  }

  // What an earlier check found may no longer be so.
  $effect(() => () => untrack(() => job.running || job.reset()));
</script>

<Dialog title="Ready for offline" {onClose} onSubmit={job.result?.ready ? onClose : check}>
  <p class="quiet">
    This downloads {reader ? 'what is missing of' : ''} a model that reads and a small one that finds passages by their meaning,
    and indexes every file. After that, no question needs a network.
  </p>
  <JobStatus {job} />
  {#each job.result?.parts ?? [] as { title, ready, detail }, index (index)}
    <Notice tone={ready ? 'good' : 'bad'} {title} text={detail} />
  {/each}
  {#snippet buttons()}
    {#if job.result?.ready}
      <strong class="grow good" role="status">This library is ready for offline.</strong>
      <button class="primary">Done</button>
    {:else}
      <button type="button" onclick={onClose}>{job.running ? 'Go on in the background' : 'Close'}</button>
      <button class="primary" disabled={job.running}>{(job.result ?? job.error) ? 'Try again' : 'Get ready'}</button>
    {/if}
  {/snippet}
</Dialog>
