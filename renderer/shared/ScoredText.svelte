<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import X from '@lucide/svelte/icons/x';
  import { figure, percent } from './format.ts';

  interface Props {
    text: string;
    /** From 0 to 1, unless it is graded. */
    score?: number;
    /** The score is any number, and not a share of being right. */
    graded?: boolean;
    cutOff?: boolean;
  }

  const { text, score, graded = false, cutOff = false }: Props = $props();
</script>

<div>
  {#if score !== undefined && (graded || score < 0 || score > 1)}
    <span class="badge">{figure(score)}</span>
  {:else if score === 1}
    <span class="good"><Check size={14} role="img" aria-label="Right" /></span>
  {:else if score === 0}
    <span class="bad"><X size={14} role="img" aria-label="Wrong" /></span>
  {:else if score !== undefined}
    <span class="badge warn">{percent(score)}</span>
  {/if}
  <p class="verbatim grow">
    {text}{#if cutOff}<span class="quiet">… (cut off)</span>{/if}
  </p>
</div>

<style>
  div {
    display: flex;
    align-items: start;
    gap: 6px;
  }

  .good,
  .bad {
    display: flex;
    padding-top: 3px;
  }
</style>
