<script lang="ts">
  import type { RunResult } from '../../electron/api/contract.ts';
  import { percent } from '../shared/format.ts';
  import ScoreBar from '../shared/ScoreBar.svelte';
  import Table from '../shared/Table.svelte';

  const TITLES = {
    accuracy: 'Sorted correctly',
    'fields right': 'Fields right',
    loss: 'Held-out loss (lower is better)',
  };

  const { result }: { result: RunResult } = $props();
  const { measure, scores, parts, guessing, cutOff } = $derived(result);
  const scale = $derived(
    measure === 'loss'
      ? { most: Math.max(scores.base.high, scores.tuned.high), write: (loss: number) => loss.toFixed(2) }
      : {},
  );
</script>

<section class="card stack" aria-labelledby="overall">
  <h2 id="overall">{TITLES[measure]}</h2>
  <dl>
    <dt><strong>Tuned model</strong></dt>
    <dd data-score="tuned"><ScoreBar score={scores.tuned} {...scale} /></dd>
    <dt>Base model</dt>
    <dd data-score="base"><ScoreBar score={scores.base} {...scale} muted /></dd>
    {#if guessing}
      <dt class="clipped">Always guessing “{guessing.answer}”</dt>
      <dd><ScoreBar score={guessing.score} muted /></dd>
    {/if}
  </dl>
  <p class="quiet small">
    The thin lines show where the score on all such rows is likely to lie (95%).
    {#if measure === 'accuracy'}A reply counts if it names the right category and no other.{/if}
    Replies cut off for length: {percent(cutOff.base)} of the base’s, {percent(cutOff.tuned)} of the tuned model’s.
  </p>
</section>

{#if parts.length > 0}
  {const part = $derived(result.goal === 'fields' ? 'Field' : 'Category')}
  <Table label="Scores for each {part.toLowerCase()}" head={[part, 'Base model', 'Tuned model']} even maxHeight={420}>
    {#each parts as { name, rows, base, tuned } (name)}
      <tr>
        <th scope="row" class="verbatim">
          {name} <span class="quiet small">· {rows} {rows === 1 ? 'row' : 'rows'}</span>
        </th>
        <td><ScoreBar score={base} muted /></td>
        <td><ScoreBar score={tuned} /></td>
      </tr>
    {/each}
  </Table>
{/if}

<style>
  dl {
    display: grid;
    grid-template-columns: fit-content(220px) minmax(0, 1fr);
    gap: 8px 20px;
  }
</style>
