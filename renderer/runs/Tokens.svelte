<script lang="ts">
  import { count } from '../shared/format.ts';
  import { tintOf, visibleTokens, type Pieces } from './replies.ts';

  /** Of a long reply, only how it begins and how it answers are drawn until the user asks. */
  const ENDS = 40;

  const { pieces, entropies }: Pieces = $props();

  const all = $derived(visibleTokens({ pieces, entropies }));
  let opened = $state.raw<readonly string[]>();
  const isWhole = $derived(opened === pieces || all.length <= 3 * ENDS);
</script>

{#snippet tokens(from: number, to: number)}
  {#each all.slice(from, to) as { text, entropy }, index (index)}
    <span
      class={{ break: /^\s*\n/.test(text) }}
      data-tint={tintOf(entropy ?? 0)}
      data-hint="Entropy {entropy?.toFixed(2)}"
    >
      {text}
    </span>
  {/each}
{/snippet}

{#if isWhole}
  {@render tokens(0, all.length)}
{:else}
  {@render tokens(0, ENDS)}
  <button type="button" class="link" onclick={() => (opened = pieces)}>
    … {count(all.length - 2 * ENDS)} more tokens …
  </button>
  {@render tokens(all.length - ENDS, all.length)}
{/if}

<style>
  span {
    padding-block: 1px;
    border-radius: 3px;
    background: color-mix(in srgb, var(--series-1) var(--tint, 0%), var(--page));
  }

  [data-tint='1'] {
    --tint: 9%;
  }
  [data-tint='2'] {
    --tint: 18%;
  }
  [data-tint='3'] {
    --tint: 28%;
  }
  [data-tint='4'] {
    --tint: 39%;
  }
  [data-tint='5'] {
    --tint: 52%;
  }

  /* A line break has no width to tint. */
  .break::before {
    content: '↵' / '';
  }

  span:hover {
    position: relative;
    outline: 1px solid var(--text);
  }

  span:hover::after {
    content: attr(data-hint);
    position: absolute;
    bottom: calc(100% + 4px);
    left: 0;
    z-index: 2;
    padding: 1px 7px;
    border-radius: 5px;
    background: var(--text);
    color: var(--page);
    font-size: 12px;
    white-space: nowrap;
    pointer-events: none;
  }
</style>
