<script lang="ts">
  import FileSpreadsheet from '@lucide/svelte/icons/file-spreadsheet';
  import type { Snippet } from 'svelte';
  import EmptyState from '../shared/EmptyState.svelte';
  import FilePicker from '../shared/FilePicker.svelte';
  import { takeLostFocus } from '../shared/focus.ts';
  import { bytes, fileName } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import ColumnPicker from './ColumnPicker.svelte';
  import type { DataSource } from './data-source.svelte.ts';

  const ENCODINGS = {
    'utf-8': 'UTF-8',
    'utf-16le': 'UTF-16',
    'windows-1252': 'Western (1252)',
    'windows-1250': 'Central European (1250)',
    'windows-1251': 'Cyrillic (1251)',
    'windows-1253': 'Greek (1253)',
    'windows-1254': 'Turkish (1254)',
    'windows-1255': 'Hebrew (1255)',
    'windows-1256': 'Arabic (1256)',
    'windows-1257': 'Baltic (1257)',
    macroman: 'Mac Roman',
    gb18030: 'Simplified Chinese',
    big5: 'Traditional Chinese',
    cp932: 'Japanese',
    cp949: 'Korean',
  };

  interface Props {
    source: DataSource;
    /** More ways to begin. */
    children?: Snippet;
  }

  const { source, children }: Props = $props();
  const { file, preview } = $derived(source);
  const encoding = $derived(source.reading.encoding ?? preview?.encoding);
</script>

{#if file}
  <div class="card row wrap">
    <span class="quiet icon"><FileSpreadsheet size={24} strokeWidth={1.5} aria-hidden="true" /></span>
    <div class="grow">
      <h2 class="clipped" title={file} tabindex="-1" {@attach takeLostFocus}>{fileName(file)}</h2>
      {#if preview}<p class="quiet small">{preview.format.toUpperCase()} · {bytes(preview.bytes)}</p>{/if}
    </div>
    {#if preview?.sheets && preview.sheets.length > 1}
      <label class="row">
        Sheet
        <select value={preview.sheet} onchange={(event) => source.open(file, { sheet: event.currentTarget.value })}>
          {#each preview.sheets as sheet (sheet)}<option value={sheet}>{sheet}</option>{/each}
        </select>
      </label>
    {/if}
    {#if encoding ?? source.check.error ?? source.error}
      <label class="row">
        Encoding
        <select
          value={encoding ?? ''}
          onchange={(event) => source.open(file, { encoding: event.currentTarget.value || undefined })}
        >
          {#if !(encoding && encoding in ENCODINGS)}<option value={encoding ?? ''}>
              {encoding ?? 'Automatic'}
            </option>{/if}
          {#each Object.entries(ENCODINGS) as [value, title] (value)}<option {value}>{title}</option>{/each}
        </select>
      </label>
    {/if}
    <FilePicker kind="data" label="Choose another" onPick={(path: string) => source.open(path)} />
  </div>
  {#if source.error}<Notice tone="bad" text={source.error} />{/if}
  {#if preview && preview.format !== 'text' && preview.shape !== 'messages'}<ColumnPicker {source} {preview} />{/if}
{:else}
  <div class="zone">
    <EmptyState
      icon={FileSpreadsheet}
      title="Drop a spreadsheet here"
      text="Excel, CSV, JSON, JSONL or Parquet, with one example a row. It stays on this computer."
    >
      <div class="row">
        <FilePicker kind="data" label="Choose a file" primary onPick={(path: string) => source.open(path)} />
        {@render children?.()}
      </div>
    </EmptyState>
  </div>
{/if}

<style>
  .card {
    gap: 8px 14px;
    padding-block: 10px;
  }

  .icon {
    display: flex;
  }

  select {
    max-width: 180px;
  }

  .zone {
    border: 1.5px dashed var(--edge);
    border-radius: var(--card-radius);
  }
</style>
