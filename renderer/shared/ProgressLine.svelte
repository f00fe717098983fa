<script lang="ts">
  import { bytes, count } from './format.ts';
  import type { Progress } from './job.svelte.ts';

  const { progress, onCancel }: { progress: Progress; onCancel?: () => void } = $props();
  const { label, done, total, unit } = $derived(progress);
  const amount = $derived(unit ? bytes : count);
</script>

<div class="row">
  <div class="field grow">
    <p class="row small">
      <span class="grow clipped" role="status">{label}…</span>
      {#if done !== undefined}<span class="quiet">{amount(done)}{total ? ` of ${amount(total)}` : ''}</span>{/if}
    </p>
    {#if total}
      <progress aria-label={label} value={done} max={total}></progress>
    {:else}
      <progress aria-label={label}></progress>
    {/if}
  </div>
  {#if onCancel}<button type="button" onclick={onCancel}>Cancel</button>{/if}
</div>

<style>
  div.row {
    gap: 14px;
  }
</style>
