<script lang="ts">
  import type { ShownGroup } from '../../electron/api/contract.ts';
  import MaskedSpan from './MaskedSpan.svelte';
  import { TINT_STEPS } from './replies.ts';
  import Tokens from './Tokens.svelte';

  const { groups }: { groups: readonly ShownGroup[] } = $props();
  const hasMasked = $derived(groups.some(({ replies }) => replies.some(({ entropies }) => entropies.includes(null))));
  const entropies = [0, ...TINT_STEPS];
</script>

<div class="stack tight small" role="group" aria-label="Legend">
  <p class="row wrap">
    <span class="quiet">Entropy of each token: sure</span>
    <span class="verbatim"><Tokens pieces={entropies.map((least) => `  ${least}  `)} {entropies} /></span>
    <span class="quiet grow">unsure. Point at a token for its value.</span>
  </p>
  {#if hasMasked}
    <div class="row">
      <MaskedSpan />
      <span class="quiet grow">
        Given to the model, as a tool’s result is. It reads this, and is not trained to write it.
      </span>
    </div>
  {/if}
</div>
