<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    text?: string;
    /** Controls at its right. */
    children?: Snippet;
  }

  const { title, text, children }: Props = $props();

  /** When a step's button has gone with its step, the keyboard and a screen reader go on from here. */
  function takeLostFocus(heading: HTMLElement): void {
    if (document.activeElement === document.body) heading.focus({ preventScroll: true });
  }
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
  div {
    flex-basis: 240px;
    overflow-wrap: anywhere;
  }
</style>
