<script lang="ts">
  import type { Signal } from '../../electron/api/contract.ts';
  import Figures from '../shared/Figures.svelte';
  import { figure, percent } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import { adviceOn } from './advice.ts';
  import type { Draft } from './settings.ts';
  import { wizard } from './wizard.svelte.ts';

  const { signal, recipe }: { signal: Signal; recipe: Draft } = $props();

  const figures = $derived({
    'Mean reward before training': figure(signal.reward),
    'Flat groups, which teach nothing': percent(signal.flatShare),
    'Replies cut off': percent(signal.cutOffShare),
  });
</script>

<section class="card stack" aria-label="Signal" aria-busy={wizard.trial.isStale}>
  <Figures {figures} />
  {#each adviceOn(signal, recipe) as { offer, ...notice }, index (index)}
    <Notice {...notice}>
      {#if offer}
        <button disabled={wizard.launch.running} onclick={() => wizard.override(offer.change)}>{offer.label}</button>
      {/if}
    </Notice>
  {/each}
</section>
