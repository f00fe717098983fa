<script lang="ts">
  import type { DataPreview } from '../../electron/api/contract.ts';
  import Notice from '../shared/Notice.svelte';
  import Table from '../shared/Table.svelte';
  import { columnsWith, templateFor, type Role } from './columns.ts';
  import type { DataSource } from './data-source.svelte.ts';

  const SHOWN_ROWS = 4;

  const { source, preview }: { source: DataSource; preview: DataPreview } = $props();
  const prompts = $derived(columnsWith('prompt', preview.columns, source.roles));
  const speakers = $derived([...new Set(preview.rows.map(({ cells }) => cells[source.roles.indexOf('speaker')]))]);

  function setTemplate(text: string): void {
    source.template = text;
    void source.recheck();
  }
</script>

<Table label="The first rows, and what each column is for">
  {#snippet head()}
    {#each preview.columns as name, column (column)}
      <th scope="col">
        <label class="field">
          <span class="clipped">{name || `Column ${column + 1}`}</span>
          <select
            class={{ used: source.roles[column] !== 'ignore' }}
            aria-label="Use of {name}"
            value={source.roles[column]}
            onchange={(event) => source.setRole(column, event.currentTarget.value as Role)}
          >
            <option value="ignore">Not used</option>
            <option value="prompt">Prompt</option>
            <option value="answer">{source.asFields ? 'Field' : 'Answer'}</option>
            <optgroup label="One message a row">
              <option value="conversation">Conversation</option>
              <option value="speaker">Speaker</option>
              <option value="message">Message</option>
            </optgroup>
          </select>
        </label>
      </th>
    {/each}
  {/snippet}
  {#each preview.rows.slice(0, SHOWN_ROWS) as { cells }, row (row)}
    <tr>
      {#each cells as cell, column (column)}
        <td class={{ quiet: source.roles[column] === 'ignore' }}><p class="clipped" title={cell}>{cell}</p></td>
      {/each}
    </tr>
  {/each}
</Table>

{#if typeof source.options === 'string'}<Notice tone="warn" text={source.options} />{/if}

{#if source.template !== undefined || (prompts.length > 1 && source.request?.promptTemplate)}
  <label class="field">
    <span>
      Each prompt is put together like this. <span class="quiet">A name in braces stands for that column.</span>
    </span>
    <textarea
      value={source.template ?? templateFor(prompts)}
      onchange={(event) => setTemplate(event.currentTarget.value)}></textarea>
  </label>
{:else if prompts.length > 0}
  <p>
    <button class="link" onclick={() => setTemplate(prompts.map((name) => `{${name}}`).join('\n\n'))}>
      Put words around the prompt…
    </button>
  </p>
{/if}

{#if source.request?.roleColumn}
  <label class="row">
    The model learns to speak as
    <select bind:value={source.assistantRole} onchange={() => source.recheck()}>
      <option value="">The assistant or agent</option>
      {#each speakers.filter(Boolean) as speaker (speaker)}<option value={speaker}>{speaker}</option>{/each}
    </select>
  </label>
{/if}

<style>
  select {
    width: 128px;
    color: var(--text);
    font-size: 13px;
  }

  .row select {
    width: auto;
  }

  .used {
    border-color: var(--accent);
    background: var(--accent-wash);
  }

  td p,
  th span {
    max-width: 440px;
  }
</style>
