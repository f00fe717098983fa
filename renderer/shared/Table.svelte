<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    /** Plain headings, or a snippet of the whole row of them. */
    head: readonly string[] | Snippet;
    /** Columns of equal width, for long texts. */
    even?: boolean;
    maxHeight?: number;
    children: Snippet;
  }

  const { label, head, even = false, maxHeight, children }: Props = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
<div role="group" aria-label={label} tabindex="0" style:max-height={maxHeight && `${maxHeight}px`}>
  <table class={{ even }}>
    <thead>
      <tr>
        {#if typeof head === 'function'}
          {@render head()}
        {:else}
          {#each head as heading, index (index)}<th scope="col" class="clipped">{heading}</th>{/each}
        {/if}
      </tr>
    </thead>
    <tbody>{@render children()}</tbody>
  </table>
</div>

<style>
  div {
    position: relative;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--card-radius);
  }

  .even {
    table-layout: fixed;
  }
</style>
