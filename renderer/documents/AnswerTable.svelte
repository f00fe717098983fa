<script lang="ts">
  import Sheet from '@lucide/svelte/icons/sheet';
  import type { Snippet } from 'svelte';
  import type { Answer, FileRow } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import { saveText, slug } from '../shared/files.ts';
  import { count, counted } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import Paged from '../shared/Paged.svelte';
  import Table from '../shared/Table.svelte';
  import { share } from './wording.ts';

  const STATUSES: Readonly<Record<FileRow['status'], string>> = {
    found: 'Found',
    'not-found': 'Not found',
    unread: 'Not read in full',
  };

  const { answer, question, marker }: { answer: Answer; question: string; marker: Snippet<[number]> } = $props();
  const { rows, items = [] } = $derived(answer);
  let only = $state('');

  const having = (status: string) => rows?.filter((row) => !status || row.status === status) ?? [];
  const save = () =>
    lab.attempt(async () => saveText(`${slug(question, 'answer')}.csv`, await api.reading.csv({ answer })));
</script>

{#snippet sources(citations: readonly number[])}
  <td class="sources">
    {#each citations as citation, index (index)}{@render marker(citation)}{/each}
  </td>
{/snippet}

<div class="row wrap">
  <span class="grow">
    {#if rows}
      <select aria-label="Rows that are shown" bind:value={only}>
        <option value="">All {counted(rows.length, 'file')}</option>
        {#each Object.entries(STATUSES) as [status, title] (status)}
          <option value={status}>{title}: {count(having(status).length)}</option>
        {/each}
      </select>
    {:else}
      <strong>{counted(items.length, 'item')}</strong>
    {/if}
  </span>
  <button onclick={save}><Sheet />Save as a spreadsheet</button>
</div>

{#if rows}
  <Paged items={having(only)}>
    {#snippet children(page: FileRow[])}
      <Table label="One row for each file" head={['File', 'Answer', 'Source']} maxHeight={380}>
        {#each page as row (row.file)}
          <tr>
            <th scope="row" class="verbatim file" title={row.file}>{row.name}</th>
            <td class="verbatim">
              {#if row.status === 'found'}
                {row.answer}
              {:else if row.status === 'not-found'}
                <span class="badge warn">Not found</span>
              {:else}
                <span class="badge">{row.coverage > 0 ? `Not in the ${share(row.coverage)} read` : 'Not read'}</span>
              {/if}
            </td>
            {@render sources(row.citations)}
          </tr>
        {/each}
      </Table>
    {/snippet}
  </Paged>
{:else}
  <Paged {items}>
    {#snippet children(page: NonNullable<Answer['items']>)}
      <Table label="Items" head={['Item', 'Source']} maxHeight={380}>
        {#each page as item, index (index)}
          <tr><td class="verbatim">{item.text}</td>{@render sources(item.citations)}</tr>
        {/each}
      </Table>
    {/snippet}
  </Paged>
{/if}

<style>
  .file {
    width: 30%;
  }

  .sources {
    width: 84px;
  }
</style>
