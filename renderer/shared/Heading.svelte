<script lang="ts">
  import type { Snippet } from 'svelte';
  import { takeLostFocus } from './focus.ts';

  interface Props {
    title: string;
    text?: string;
    /** Controls at its right. */
    children?: Snippet;
  }

  const { title, text, children }: Props = $props();
</script>

<svelte:head><title>{title} – Whetstone</title></svelte:head>

<header class="row wrap">
  <div class="field grow">
    <h1 tabindex="-1" {@attach takeLostFocus}>{title}</h1>
    {#if text}<p class="quiet">{text}</p>{/if}
  </div>
  {@render children?.()}
</header>

<style>
  h1 {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }

  div {
    flex-basis: 240px;
    overflow-wrap: anywhere;
  }
</style>
