<script lang="ts">
  import type { Comparison } from '../../electron/api/contract.ts';
  import Components from '../rewards/Components.svelte';
  import { counted, figure, percent } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import Paged from '../shared/Paged.svelte';
  import ScoreBar from '../shared/ScoreBar.svelte';
  import ScoredText from '../shared/ScoredText.svelte';
  import Table from '../shared/Table.svelte';

  const VERDICTS = {
    better: ['Better', 'good'],
    worse: ['Worse', 'bad'],
    unclear: ['No clear difference', ''],
  } as const;

  const { comparison }: { comparison: Comparison } = $props();
  const { models } = $derived(comparison);

  const titles = $derived(models.map(({ model }) => lab.shortTitleOf(model)));
  const passes = $derived(models[0]?.passAt?.map(({ k }) => `pass@${k}`) ?? []);
  const systems = $derived([...new Set(models.map(({ system }) => system))]);
  const bounds = $derived(models.flatMap(({ interval }) => (interval ? [interval.low, interval.high] : [])));
  /** A weighted sum, or the user's own function, need not give a share. */
  const scale = $derived(
    bounds.every((bound) => bound >= 0 && bound <= 1) ? {} : { most: Math.max(1, ...bounds), write: figure },
  );
  let onlyDifferences = $state(false);

  const rows = $derived.by(() => {
    // By prompt too, since the rows of a JSON list may share a line.
    const keyOf = ({ line, prompt }: { line: number; prompt: string }): string => `${line} ${prompt}`;
    const byKey = models.map((model) => new Map(model.rows.map((row) => [keyOf(row), row])));
    return (models[0]?.rows ?? []).map((row) => ({ ...row, answers: byKey.map((one) => one.get(keyOf(row))) }));
  });
  const differing = $derived(rows.filter(({ answers, reward }) => answers.some((one) => one?.reward !== reward)));
</script>

<section class="stack" aria-label="Scores">
  <Table
    label="Each model’s score"
    head={[
      'Model',
      'Score, with its likely range',
      ...passes,
      'Loss',
      'Cut off',
      ...(models.length > 1 ? ['Against the first'] : []),
    ]}
  >
    {#each models as { score, interval, components, passAt = [], loss, cutOff, difference }, index (index)}
      <tr>
        <th scope="row" class="verbatim">{titles[index]}</th>
        <td class="bar">
          {#if score !== null && interval}<ScoreBar score={{ value: score, ...interval }} {...scale} />{:else}–{/if}
          <Components {components} />
        </td>
        {#each passAt as pass (pass.k)}<td>{percent(pass.score)}</td>{/each}
        <td>{loss?.toFixed(3) ?? '–'}</td>
        <td>{percent(cutOff)}</td>
        {#if models.length > 1}
          <td>
            {#if difference}
              {const [text, tone] = $derived(VERDICTS[difference.verdict])}
              <span class="badge {tone}">{text}</span>
              <p class="quiet small">won {difference.betterRows}, lost {difference.worseRows}</p>
            {/if}
          </td>
        {/if}
      </tr>
    {/each}
  </Table>
  <p class="quiet small">
    {#if systems.length > 1}Each was given the instruction that it was trained with.{:else if systems[0]}All were told:
      “{systems[0]}”{/if}
    {#if passes.length > 0}pass@k is the chance that k tries hold a right one.{/if}
  </p>
</section>

{#if rows.length > 0}
  <section class="stack" aria-labelledby="rows">
    <div class="row">
      <h2 id="rows" class="grow">{counted(rows.length, 'row')}</h2>
      {#if models.length > 1}
        <label class="row">
          <input type="checkbox" bind:checked={onlyDifferences} />Only the {differing.length} where scores differ
        </label>
      {/if}
    </div>
    <Paged items={onlyDifferences ? differing : rows}>
      {#snippet children(shown)}
        <Table label="Each row’s answers" head={['Prompt', 'Wanted', ...titles]} even>
          {#each shown as { prompt, reference, answers }, row (row)}
            <tr>
              <td class="verbatim">{prompt}</td>
              <td class="verbatim quiet">{reference}</td>
              {#each answers as answer, index (index)}
                <td>
                  <ScoredText text={answer?.output ?? '–'} score={answer?.reward} cutOff={answer?.cutOff} />
                  {#if answer?.failure}<p class="bad small verbatim">{answer.failure}</p>{/if}
                </td>
              {/each}
            </tr>
          {/each}
        </Table>
      {/snippet}
    </Paged>
  </section>
{/if}

<style>
  .bar {
    width: 32%;
  }
</style>
