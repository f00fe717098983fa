<script lang="ts">
  import { untrack } from 'svelte';
  import type { SetReport, SetRows } from '../../electron/api/contract.ts';
  import { api, messageOf, shell } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { slug } from '../shared/files.ts';
  import { fileName, listed } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';

  const { report, title, onClose }: { report: SetReport; title: string; onClose: () => void } = $props();

  let context = $state(untrack(() => report.request.context ?? true));
  let typedPath = $state('');
  let rows = $state.raw<SetRows>();
  let error = $state<string>();
  /** A path at which a file stands in the way. */
  let taken = $state<string>();
  const files = $derived([rows?.path, rows?.heldOutPath].filter((file) => file !== undefined));

  async function save(out: string, overwrite: boolean): Promise<void> {
    error = taken = undefined;
    try {
      rows = await api.questions.rows({ set: report.set, out, context, overwrite });
    } catch (failure) {
      const message = messageOf(failure);
      error = message.replace('add --overwrite', 'replace it');
      if (error !== message) taken = out;
    }
  }

  async function choose(): Promise<void> {
    if (rows) return onClose();
    const out = shell ? await shell.chooseTarget(`${slug(title, 'questions')}.jsonl`) : typedPath.trim();
    // The native dialog asks about one file, and there are two.
    if (out) await save(/\.jsonl$/i.test(out) ? out : `${out}.jsonl`, false);
  }
</script>

<Dialog title="Save the rows" {onClose} onSubmit={choose}>
  {#if rows}
    <p class="verbatim" role="status">Saved {listed(files.map(fileName))}.</p>
  {:else}
    <p class="quiet">
      As JSON Lines, with your reviews applied. The held-out rows go into a second file beside the first. Each row names
      its sources and its writer.
    </p>
    {#if report.method !== 'actions'}
      <label class="row">
        <input type="checkbox" bind:checked={context} />Put the text to answer from into each row
      </label>
    {/if}
    {#if !shell}<label class="field">Path<input required bind:value={typedPath} /></label>{/if}
    {#if error}
      <Notice tone="bad" text={error}>
        {#if taken}<button type="button" onclick={() => taken && save(taken, true)}>Replace</button>{/if}
      </Notice>
    {/if}
  {/if}
  {#snippet buttons()}
    {#if !rows}
      <button type="button" onclick={onClose}>Cancel</button>
    {:else if shell}
      <button type="button" onclick={() => files[0] && shell?.reveal(files[0])}>Show the files</button>
    {/if}
    <button class="primary">{rows ? 'Done' : shell ? 'Save…' : 'Save'}</button>
  {/snippet}
</Dialog>
