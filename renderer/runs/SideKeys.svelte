<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { ChartView } from './chart-view.svelte.ts';
  import ChartKey from '../shared/ChartKey.svelte';

  interface Props {
    view: ChartView;
    /** What the line is called while there is only one. */
    alone: string;
    removable?: boolean;
  }

  const { view, alone, removable = false }: Props = $props();
</script>

{#each view.sides as side, index (side.feed.run)}
  {const title = $derived(view.sides.length > 1 ? side.title : alone)}
  <ChartKey colour={side.colour} label={side.members.length > 1 ? `${title}, ${side.members.length} seeds` : title}>
    {#if removable && index > 0}
      <button class="plain" aria-label="Remove {side.title}" onclick={() => view.overlays.remove(side)}><X /></button>
    {/if}
  </ChartKey>
{/each}
