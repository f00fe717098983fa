<script lang="ts">
  import type { Research, TraceEntry } from '../../../electron/api/contract.ts';
  import { counted } from '../../shared/format.ts';
  import Fold from './Fold.svelte';
  import StepList from './StepList.svelte';
  import { runsIn } from './trace.ts';
  import { ENDINGS, labelOf } from './wording.ts';

  interface Props {
    trace: readonly TraceEntry[];
    goesOn?: boolean;
    /** Known once all have ended. */
    outcomes?: Research['runs'];
  }

  const { trace, goesOn = false, outcomes }: Props = $props();
  const runs = $derived(runsIn(trace));
  const conclusion = $derived(trace.find(({ run }) => run === 0));
</script>

{#each runs as { run, steps }, index (run)}
  {const isAtWork = $derived(goesOn && index === runs.length - 1 && !conclusion)}
  {const ending = $derived(outcomes?.[run - 1]?.ending)}
  {const answer = $derived(steps.at(-1)?.lines.findLast(({ kind }) => kind === 'answer'))}
  {#if runs.length === 1}
    <StepList {steps} goesOn={isAtWork} />
  {:else}
    <div role="group" aria-label="Run {run}">
      <Fold open={isAtWork}>
        {#snippet title()}
          <span class="grow clipped"><strong>Run {run}</strong> {answer?.text}</span>
          <span class="quiet small">{counted(steps.length, 'step')}{ending ? ` · ${ENDINGS[ending]}` : ''}</span>
        {/snippet}
        <StepList {steps} goesOn={isAtWork} />
      </Fold>
    </div>
  {/if}
{/each}
{#if conclusion}<p class="verbatim"><strong>{labelOf(conclusion)}:</strong> {conclusion.text}</p>{/if}
