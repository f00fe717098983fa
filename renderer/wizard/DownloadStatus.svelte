<script lang="ts">
  import type { Library } from '../../electron/api/contract.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { wizard } from './wizard.svelte.ts';

  const { library, onRetry }: { library: Library; onRetry: () => void } = $props();

  const job = $derived(lab.downloads.get(wizard.model?.key ?? ''));
  const fallback = $derived(library.catalogue.models.find(({ name }) => name === library.catalogue.fallback));

  function useFallback(): void {
    wizard.modelKey = fallback?.name;
    onRetry();
  }
</script>

{#if job}
  <JobStatus {job}>
    {#if fallback && fallback.name !== wizard.model?.key}
      <button onclick={useFallback}>Use {fallback.title}</button>
    {/if}
  </JobStatus>
{/if}
