<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import { count } from './format.ts';

  interface Props {
    items: readonly Item[];
    /** How many are shown at first. */
    page?: number;
    children: Snippet<[Item[]]>;
  }

  const { items, page = 50, children }: Props = $props();
  let pages = $state(1);
  const shown = $derived(pages * page);
</script>

{@render children(items.slice(0, shown))}
{#if items.length > shown}
  <p><button onclick={() => (pages += 4)}>Show more of {count(items.length)}</button></p>
{/if}
