<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import X from '@lucide/svelte/icons/x';
  import { onMount } from 'svelte';
  import type { SourceDocument } from '../../electron/api/contract.ts';
  import { api, shell } from '../shared/connection.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import Notice from '../shared/Notice.svelte';
  import type { OpenLibrary, Viewed } from './open-library.svelte.ts';
  import Pages from './Pages.svelte';
  import { markOf } from './text-parts.ts';

  interface Props {
    library: Pick<OpenLibrary, 'details' | 'viewed'>;
    /** Its file and version are fixed for as long as this is shown. */
    viewed: Viewed;
  }

  const { library, viewed }: Props = $props();
  const { file, name, version, citation } = $derived(viewed);

  const job = new Job<SourceDocument>();
  const source = $derived(job.result);
  const mark = $derived(source && citation && markOf(source, citation));
  const present = $derived(library.details?.files.find((entry) => entry.file === file));
  const isFormer = $derived(library.details !== undefined && present?.version !== source?.version);

  const change = $derived.by(() => {
    if (citation && source?.version !== citation.version)
      return `This file has changed since the answer, and ${mark ? 'still holds' : 'no longer holds'} the passage.`;
    if (!isFormer) return undefined;
    return `This file ${present ? 'has changed' : 'has left the library'} since. This is its text as it was read.`;
  });

  const close = (): void => (library.viewed = undefined);
  let heading: HTMLElement | undefined;

  onMount(() => {
    const opener = document.activeElement;
    heading?.focus();
    void job.run('Opening', (call) => api.documents.text({ file, version }, call));
    return () => {
      job.cancel();
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  });
</script>

<svelte:document onkeydown={({ key }) => key === 'Escape' && !document.querySelector('dialog') && close()} />

<section aria-label="Viewer">
  <div class="row head">
    <h2 class="grow clipped" tabindex="-1" title={file} bind:this={heading}>{name}</h2>
    {#if shell}
      <button class="plain" aria-label="Show the file" title="Show the file" onclick={() => shell?.reveal(file)}>
        <FolderOpen />
      </button>
    {/if}
    <button class="plain" aria-label="Close the viewer" title="Close" onclick={close}><X /></button>
  </div>
  {#if source}
    {#if change}
      <div class="note">
        <Notice tone="warn" text={change}>
          {#if isFormer && present?.version}
            <button onclick={() => (library.viewed = { ...viewed, version: present.version })}>Show it now</button>
          {/if}
        </Notice>
      </div>
    {/if}
    {#key viewed}<Pages {source} cited={mark} page={citation?.page} {isFormer} />{/key}
  {:else}
    <div class="note"><JobStatus {job} cancellable={false} /></div>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1.2;
    flex-direction: column;
    min-width: 0;
    border-left: 1px solid var(--line);
  }

  .head {
    gap: 0;
    padding: 14px 10px 8px 16px;
  }

  .note {
    padding: 0 16px 10px;
  }
</style>
