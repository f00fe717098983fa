<script lang="ts">
  import Fold from './Fold.svelte';
  import { gistOf, notablesOf, type TracedStep } from './trace.ts';
  import TraceLine from './TraceLine.svelte';
  import { labelOf } from './wording.ts';

  /** A run of more steps than this is shown a line a step, but for the latest while it goes on. */
  const OPEN = { all: 4, latest: 2 };

  const { steps, goesOn }: { steps: readonly TracedStep[]; goesOn: boolean } = $props();
  const firstOpen = $derived(steps.length <= OPEN.all ? 0 : goesOn ? steps.length - OPEN.latest : Infinity);
</script>

<ol aria-label="Steps">
  {#each steps as step, index (step.step)}
    {const gist = $derived(gistOf(step))}
    <li>
      <Fold open={index >= firstOpen}>
        {#snippet title()}
          <span class="quiet number">{step.step}</span>
          {#if gist}<span class="grow clipped"><strong>{labelOf(gist)}</strong> {gist.text}</span>{/if}
          {#each new Set(notablesOf(step).map(labelOf)) as label (label)}<span class="badge">{label}</span>{/each}
        {/snippet}
        <dl>
          {#each step.lines as line, at (at)}<TraceLine {line} />{/each}
        </dl>
      </Fold>
    </li>
  {/each}
</ol>

<style>
  ol {
    list-style: none;
  }

  .number {
    min-width: 2ch;
    font-variant-numeric: tabular-nums;
  }

  dl {
    display: grid;
    grid-template-columns: 112px minmax(0, 1fr);
    gap: 4px 8px;
    padding: 2px 0 8px;
  }
</style>
