<script lang="ts">
  import type { MergeScores } from '../../electron/api/contract.ts';
  import { counted } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import ScoreBar from '../shared/ScoreBar.svelte';
  import Table from '../shared/Table.svelte';
  import { titleOf, writerFor } from './wording.ts';

  const VERDICTS = {
    better: ['good', 'The merge is better than each parent'],
    worse: ['warn', 'The merge is worse than its best parent'],
    unclear: ['info', 'The merge is not clearly different from its best parent'],
  } as const;

  const { scores, afterSearch }: { scores: MergeScores; afterSearch: boolean } = $props();
  const { sets, parents, child, lead } = $derived(scores);
  const [tone, title] = $derived(VERDICTS[lead.verdict]);
  const bounds = $derived([child, ...parents].flatMap((one) => one.scores.flatMap(({ low, high }) => [low, high])));
  const write = $derived(writerFor(bounds));
  const scale = $derived({ write, least: Math.min(0, ...bounds), most: Math.max(1, ...bounds) });
</script>

<Notice
  {tone}
  {title}
  text="Against {titleOf(lead.over)} it won {counted(lead.betterRows, 'row')} and lost {lead.worseRows}.{afterSearch
    ? ' The search saw none of these rows.'
    : ''}"
/>
<Table
  label="Parents and merge"
  head={['Model', ...sets.map(({ name, rows }) => `${name}: ${counted(rows, 'row')}`), 'Mean']}
>
  {#each [...parents, child] as standing, index (index)}
    {const isParent = $derived(index < parents.length)}
    <tr>
      <th scope="row" class="verbatim">{isParent ? titleOf(standing.model) : 'The merge'}</th>
      {#each standing.scores as score, set (set)}<td class="bar">
          <ScoreBar {score} {...scale} muted={isParent} />
        </td>{/each}
      <td><strong>{write(standing.mean)}</strong></td>
    </tr>
  {/each}
</Table>

<style>
  .bar {
    min-width: 220px;
  }
</style>
