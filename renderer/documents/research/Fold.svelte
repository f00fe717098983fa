<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Snippet } from 'svelte';

  interface Props {
    /** Followed until the user opens or closes it. */
    open?: boolean;
    title: Snippet;
    /** Drawn only while it is open. */
    children: Snippet;
  }

  const { open = false, title, children }: Props = $props();
  let chosen = $state<boolean>();
  const isOpen = $derived(chosen ?? open);
</script>

<button class="entry" aria-expanded={isOpen} onclick={() => (chosen = !isOpen)}>
  {#if isOpen}<ChevronDown />{:else}<ChevronRight />{/if}{@render title()}
</button>
{#if isOpen}<div class="stack tight">{@render children()}</div>{/if}

<style>
  button.entry {
    gap: 6px;
    min-height: 24px;
    padding: 2px 0;
    outline-offset: -2px;
  }

  div {
    padding-left: 20px;
  }
</style>
