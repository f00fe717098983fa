<script lang="ts">
  import type { RunResult } from '../../electron/api/contract.ts';
  import { percent } from '../shared/format.ts';
  import ScoreBar from '../shared/ScoreBar.svelte';
  import Table from '../shared/Table.svelte';

  const TITLES = {
    accuracy: 'Sorted correctly',
    'fields right': 'Fields right',
    loss: 'Held-out loss (lower is better)',
    reward: 'Mean reward on the held-out rows',
  };

  /** A run with no reward of its own is judged by `exact`. */
  const { result, hasReward }: { result: RunResult; hasReward: boolean } = $props();
  const { measure, scores, parts, guessing, cutOff } = $derived(result);
  const write = (value: number): string => value.toFixed(2);
  const scale = $derived.by(() => {
    if (measure === 'loss') return { most: Math.max(scores.base.high, scores.tuned.high), write };
    if (measure !== 'reward' || !hasReward) return {};
    const bounds = [scores, ...parts].flatMap(({ base, tuned }) => [base.low, base.high, tuned.low, tuned.high]);
    return { least: Math.min(0, ...bounds), most: Math.max(1, ...bounds), write };
  });
</script>

<section class="card stack" aria-labelledby="overall">
  <h2 id="overall">{measure === 'reward' && !hasReward ? 'Answered exactly right' : TITLES[measure]}</h2>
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
  {const part = $derived(result.goal === 'fields' ? 'Field' : result.goal === 'reward' ? 'Task' : 'Category')}
  <Table label="Scores for each {part.toLowerCase()}" head={[part, 'Base model', 'Tuned model']} even maxHeight={420}>
    {#each parts as { name, rows, base, tuned } (name)}
      <tr>
        <th scope="row" class="verbatim">
          {name} <span class="quiet small">· {rows} {rows === 1 ? 'row' : 'rows'}</span>
        </th>
        <td><ScoreBar score={base} {...scale} muted /></td>
        <td><ScoreBar score={tuned} {...scale} /></td>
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
