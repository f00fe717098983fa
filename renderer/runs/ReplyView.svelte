<script lang="ts">
  import MaskedSpan from './MaskedSpan.svelte';
  import { spansOf, type Pieces } from './replies.ts';
  import Tokens from './Tokens.svelte';

  const { pieces, entropies }: Pieces = $props();
  const spans = $derived(spansOf({ pieces, entropies }));
</script>

{#each spans as { isMasked, ...tokens }, index (index)}
  {#if isMasked}<MaskedSpan pieces={tokens.pieces} />{:else}<p class="verbatim"><Tokens {...tokens} /></p>{/if}
{/each}
