<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    colour: string;
    look?: 'line' | 'dashed' | 'area' | 'limits';
    label: string;
    children?: Snippet;
  }

  const { colour, look = 'line', label, children }: Props = $props();
</script>

<span class="row small key" data-look={look} style:--colour="var({colour})">
  <span class="clipped" title={label}>{label}</span>{@render children?.()}
</span>

<style>
  .key {
    gap: 6px;
    max-width: 260px;
    margin-left: 6px;
  }

  .key::before {
    content: '';
    flex: none;
    box-sizing: border-box;
    width: 16px;
    border-top: 2px solid var(--colour);
  }

  [data-look='dashed']::before {
    border-top-style: dashed;
  }

  [data-look='area']::before {
    height: 11px;
    border: 0;
    background: color-mix(in srgb, var(--colour) 25%, transparent);
  }

  [data-look='limits']::before {
    height: 11px;
    border-block: 1px solid var(--colour);
    background: color-mix(in srgb, var(--colour) 10%, transparent);
  }

  .key :global(button) {
    min-height: 24px;
    padding: 0 4px;
  }
</style>
