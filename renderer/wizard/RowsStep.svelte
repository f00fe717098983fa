<script lang="ts">
  import { untrack } from 'svelte';
  import Notice from '../shared/Notice.svelte';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import ReviewStep from './ReviewStep.svelte';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const { questions } = wizard;
  $effect.pre(() => untrack(() => void (wizard.launch.running || questions.open())));
</script>

{#if wizard.recipe}
  <ReviewStep recipe={wizard.recipe} />
{:else}
  <StepFrame title="Ready to train" text="The questions become rows, with your reviews applied." ready={false}>
    {#if questions.error}
      <Notice tone="bad" text={questions.error} />
    {:else}
      <ProgressLine progress={{ label: 'Reading the rows' }} />
    {/if}
  </StepFrame>
{/if}
