<script lang="ts">
  import type { MergeResult } from '../../electron/api/contract.ts';
  import { chat } from '../chat/chat.svelte.ts';
  import ExportDialog from '../export/ExportDialog.svelte';
  import { bytes, figure } from '../shared/format.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import Notice from '../shared/Notice.svelte';
  import Table from '../shared/Table.svelte';
  import { merging } from './merging.svelte.ts';
  import ScoresView from './ScoresView.svelte';
  import TestSets from './TestSets.svelte';
  import { titleOf, withRunNames, writerFor } from './wording.ts';

  const { result }: { result: MergeResult } = $props();
  const { model, search } = $derived(result);
  const { scoring } = merging;
  const scores = $derived(result.scores ?? scoring.result);
  const writeScore = $derived(writerFor(search?.trials.map(({ score }) => score) ?? []));
  let exporting = $state(false);
</script>

<div class="row wrap card" role="status">
  <p class="grow verbatim"><strong>{model}</strong> ({bytes(result.bytes)}) is now among your models.</p>
  <button onclick={() => chat.beginWith(model)}>Chat</button>
  <button onclick={() => (exporting = true)}>Export…</button>
</div>
{#each result.warnings as warning (warning)}<Notice tone="warn" text={withRunNames(warning)} />{/each}

{#if scores}
  <section class="stack" aria-label="Scores"><ScoresView {scores} afterSearch={search !== undefined} /></section>
{:else}
  <fieldset disabled={scoring.running}><TestSets /></fieldset>
  <JobStatus job={scoring} wording={withRunNames} />
  {#if !scoring.running}
    <p>
      <button class="primary" disabled={merging.sets.length === 0} onclick={() => merging.score(result)}>
        Score it
      </button>
    </p>
  {/if}
{/if}

{#if search}
  <section class="stack" aria-labelledby="search">
    <h2 id="search">The search</h2>
    <p class="quiet small">On the other half of the rows. Between equal scores, the lower loss wins.</p>
    <Table
      label="Trials"
      head={['Trial', ...search.knobs.map((knob) => (knob.model ? titleOf(knob.model) : knob.name)), 'Score', 'Loss']}
    >
      {#each search.trials as { values, score, loss }, index (index)}
        <tr>
          <th scope="row">
            {index + 1}
            {#if index === search.best}<span class="badge good">Chosen</span>{/if}
          </th>
          {#each values as value, column (column)}<td>{figure(value)}</td>{/each}
          <td>{writeScore(score)}</td>
          <td>{figure(loss)}</td>
        </tr>
      {/each}
    </Table>
  </section>
{/if}

{#if exporting}<ExportDialog {model} name={model} onClose={() => (exporting = false)} />{/if}
