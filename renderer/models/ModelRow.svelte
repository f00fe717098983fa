<script lang="ts">
  import type { Snippet } from 'svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';

  interface Props {
    title: string;
    facts: readonly (string | false | undefined)[];
    /** The name under which it may be downloading. */
    download?: string;
    children?: Snippet;
  }

  const { title, facts, download, children }: Props = $props();
  const job = $derived(lab.downloads.get(download ?? ''));
</script>

<li class="stack" aria-label={title}>
  <div class="row">
    <div class="grow">
      <h3>{title}</h3>
      <p class="quiet small">{facts.filter(Boolean).join(' · ')}</p>
    </div>
    {@render children?.()}
  </div>
  {#if job}<JobStatus {job}>
      <button onclick={() => lab.downloads.delete(download ?? '')}>Dismiss</button>
    </JobStatus>{/if}
</li>

<style>
  .grow {
    overflow-wrap: anywhere;
  }
</style>
