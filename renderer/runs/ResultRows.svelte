<script lang="ts">
  import type { RunResult } from '../../electron/api/contract.ts';
  import Paged from '../shared/Paged.svelte';
  import ScoredText from '../shared/ScoredText.svelte';
  import Table from '../shared/Table.svelte';
  import PromptText from './PromptText.svelte';

  const { result }: { result: RunResult } = $props();

  let onlyMistakes = $state(false);
  const isScored = $derived(result.measure !== 'loss');
  // A reward has no value that means "right", unless it only ever gives 0 or 1.
  const isGraded = $derived(
    result.measure === 'reward' &&
      result.rows.some(({ scores }) => [scores.base, scores.tuned].some((one) => one !== 0 && one !== 1)),
  );
  const rows = $derived(
    result.rows.filter(({ scores }) => !onlyMistakes || scores.tuned < (isGraded ? scores.base : 1)),
  );
</script>

{#if isScored}
  <label class="row">
    <input type="checkbox" bind:checked={onlyMistakes} />{isGraded
      ? 'Only where the tuned model earned less'
      : 'Only the tuned model’s mistakes'}
  </label>
{/if}
<Paged items={rows}>
  {#snippet children(shown)}
    <Table
      label="Held-out rows"
      head={['Prompt', 'Wanted', 'Base model', 'Tuned model']}
      even={result.goal !== 'categories'}
    >
      {#each shown as row, index (index)}
        <tr>
          {#if result.goal === 'reward'}<td><PromptText prompt={row.prompt} /></td>{:else}<td class="verbatim">
              {row.prompt}
            </td>{/if}
          <td class="verbatim quiet">{row.reference}</td>
          {#each ['base', 'tuned'] as const as side (side)}
            <td>
              <ScoredText
                text={row[side].output}
                cutOff={row[side].cutOff}
                graded={isGraded}
                score={isScored ? row.scores[side] : undefined}
              />
            </td>
          {/each}
        </tr>
      {:else}
        <tr><td colspan="4" class="quiet">It made none.</td></tr>
      {/each}
    </Table>
  {/snippet}
</Paged>

<style>
  td {
    min-width: 120px;
  }
</style>
