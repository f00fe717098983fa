<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte';
  import type { Snippet } from 'svelte';

  interface Props {
    icon: LucideIcon;
    title: string;
    text: string;
    children?: Snippet;
  }

  const { icon: Icon, title, text, children }: Props = $props();
</script>

<div>
  <span class="quiet"><Icon size={34} strokeWidth={1.4} aria-hidden="true" /></span>
  <h2>{title}</h2>
  <p class="quiet">{text}</p>
  {@render children?.()}
</div>

<style>
  div {
    display: grid;
    justify-items: center;
    gap: 8px;
    width: min(100%, 440px);
    margin: auto;
    padding: 44px 0;
    text-align: center;
  }

  h2 {
    font-size: 16px;
  }

  p {
    margin-bottom: 6px;
  }
</style>
