<script lang="ts">
  import Ruler from '@lucide/svelte/icons/ruler';
  import EmptyState from '../shared/EmptyState.svelte';
  import Heading from '../shared/Heading.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { modelChoices } from '../shared/model-choices.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import EarlierTests from './EarlierTests.svelte';
  import { tests } from './tests.svelte.ts';
  import TestSetup from './TestSetup.svelte';
  import TestView from './TestView.svelte';

  const choices = $derived(modelChoices(lab.library, lab.runs));
  $effect(() => {
    if (!choices.some(({ value }) => value === tests.model)) tests.model = choices[0]?.value ?? '';
  });
</script>

{#key tests.shown}
  <div class="page">
    {#if tests.shown}
      <TestView test={tests.shown} />
    {:else}
      <Heading title="Long context" text="See how much a model can take in here, and how far it can be trusted." />
      {#if tests.model}
        <TestSetup />
      {:else}
        <EmptyState icon={Ruler} title="No model to test yet" text="Download one, or fine-tune your own.">
          <button class="primary" onclick={() => navigation.go('models')}>Get a model</button>
        </EmptyState>
      {/if}
      <EarlierTests />
    {/if}
  </div>
{/key}
