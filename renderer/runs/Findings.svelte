<script lang="ts">
  import type { Recipe, RunDetails } from '../../electron/api/contract.ts';
  import Notice from '../shared/Notice.svelte';
  import DuplicateDialog from './DuplicateDialog.svelte';

  const { details }: { details: RunDetails } = $props();

  let cure = $state.raw<Partial<Recipe>>();
</script>

{#each details.findings as { kind, title, evidence, remedy, change } (kind)}
  <Notice
    tone={kind === 'still-improving' || kind === 'gate-idle' ? 'info' : 'warn'}
    {title}
    text="{evidence} {remedy}"
  >
    {#if change}<button title="Duplicates the run with this change" onclick={() => (cure = change)}>
        Try that…
      </button>{/if}
  </Notice>
{/each}

{#if cure}<DuplicateDialog {details} change={cure} onClose={() => (cure = undefined)} />{/if}
