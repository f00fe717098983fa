<script lang="ts">
  import type { ExportResult } from '../../electron/api/contract.ts';
  import { bytes, fileName } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import Table from '../shared/Table.svelte';

  const { result }: { result: ExportResult } = $props();
  const { path, format, installedAs, check, system } = $derived(result);
</script>

<div class="stack" role="status">
  {#if installedAs}
    <p>It is installed. Try it with <code>ollama run {installedAs}</code></p>
  {:else}
    <p class="verbatim">Saved <strong>{fileName(path)}</strong> ({bytes(result.bytes)}).</p>
  {/if}
  {#if check}
    <Notice
      tone={check.verdict === 'drifted' ? 'warn' : 'good'}
      title={check.verdict === 'drifted' ? 'The export has drifted' : 'Loaded again and checked'}
      text={check.message}
    />
    {#if check.differences.length > 0}
      <Table label="Answers that changed" head={['Prompt', 'Here', 'Exported']} even maxHeight={220}>
        {#each check.differences as { prompt, expected, got }, index (index)}
          <tr>
            {#each [prompt, expected, got] as text, column (column)}<td class="verbatim">{text}</td>{/each}
          </tr>
        {/each}
      </Table>
    {/if}
  {/if}
  {#if result.ropeAdvice}<Notice tone="warn" text={result.ropeAdvice} />{/if}
  {#if system !== undefined && (format === 'peft' || format === 'lora-gguf')}
    <p>Other programs do not read the instruction from an adapter. Give them this as the system prompt:</p>
    <pre class="well verbatim">{system}</pre>
  {/if}
</div>
