<script lang="ts">
  import { TINT_STEPS } from './replies.ts';
  import Tokens from './Tokens.svelte';

  const entropies = [0, ...TINT_STEPS];
</script>

<p class="row wrap small">
  <span class="quiet">Entropy of each token: sure</span>
  <span class="verbatim"><Tokens pieces={entropies.map((least) => `  ${least}  `)} {entropies} /></span>
  <span class="quiet grow">unsure. Point at a token for its value.</span>
  <span><Tokens pieces={['Read, but not written by the model']} entropies={[null]} /></span>
</p>
