<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleX from '@lucide/svelte/icons/circle-x';
  import Info from '@lucide/svelte/icons/info';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import type { Snippet } from 'svelte';
  import { forWindow } from './messages.ts';

  const ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleX };

  interface Props {
    tone?: keyof typeof ICONS;
    title?: string;
    text?: string;
    /** Buttons. */
    children?: Snippet;
  }

  const { tone = 'info', title, text, children }: Props = $props();
  const Icon = $derived(ICONS[tone]);
</script>

<div class="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
  <Icon size={16} aria-hidden="true" />
  <div class="grow">
    {#if title}<strong>{title}</strong>{/if}
    {#if text}<p>{forWindow(text)}</p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .notice {
    display: flex;
    align-items: center;
    gap: 10px;
    padding: 10px 14px;
    border-radius: var(--card-radius);
    background: var(--accent-wash);
    color: var(--accent);
  }

  .notice > :global(:not(svg)) {
    overflow-wrap: anywhere;
  }

  .grow,
  .notice > :global(button:not(.primary)) {
    color: var(--text);
  }

  [data-tone='good'] {
    background: var(--good-wash);
    color: var(--good);
  }

  [data-tone='warn'] {
    background: var(--warn-wash);
    color: var(--warn);
  }

  [data-tone='bad'] {
    background: var(--bad-wash);
    color: var(--bad);
  }
</style>
