<script lang="ts">
  import { followSet } from '../questions/follow.svelte.ts';
  import SetBody from '../questions/SetBody.svelte';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  /** Fixed for as long as this is shown. */
  const { set }: { set: string } = $props();
  const polled = followSet(() => set);
  const isRunning = $derived(polled.value?.status === 'running');
</script>

<StepFrame
  title="Look over the questions"
  text="Those that passed the checks are trained on, unless you reject them. You need not read them all."
  ready={!isRunning && Boolean(polled.value?.rows)}
>
  {#snippet actions()}
    <button disabled={isRunning} onclick={() => wizard.questions.choose(undefined)}>Write another set</button>
  {/snippet}
  <SetBody {set} {polled} />
</StepFrame>
