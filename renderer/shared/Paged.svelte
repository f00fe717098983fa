<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import { count } from './format.ts';

  const PAGE = 50;

  const { items, children }: { items: readonly Item[]; children: Snippet<[Item[]]> } = $props();
  let shown = $state(PAGE);
</script>

{@render children(items.slice(0, shown))}
{#if items.length > shown}
  <p><button onclick={() => (shown += 4 * PAGE)}>Show more of {count(items.length)}</button></p>
{/if}
