<script lang="ts">
  import CopyPlus from '@lucide/svelte/icons/copy-plus';
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import Pause from '@lucide/svelte/icons/pause';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Play from '@lucide/svelte/icons/play';
  import Server from '@lucide/svelte/icons/server';
  import Share from '@lucide/svelte/icons/share';
  import Square from '@lucide/svelte/icons/square';
  import Trash from '@lucide/svelte/icons/trash';
  import type { RunDetails } from '../../electron/api/contract.ts';
  import { chat } from '../chat/chat.svelte.ts';
  import ExportDialog from '../export/ExportDialog.svelte';
  import { api } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import DeleteRun from './DeleteRun.svelte';
  import DuplicateDialog from './DuplicateDialog.svelte';
  import ExportJobDialog from './ExportJobDialog.svelte';
  import { resume } from './launch.svelte.ts';

  const { details }: { details: RunDetails } = $props();
  const { run, name, status } = $derived(details);

  let dialog = $state<'rename' | 'duplicate' | 'delete' | 'export' | 'job'>();
  let newName = $state('');
  /** The status from which the user asked for a change that has yet to show. */
  let leaving = $state<string>();
  const busy = $derived(leaving === status);
  $effect(() => {
    if (status !== leaving || lab.failure) leaving = undefined;
  });

  const isActive = $derived(status === 'running' || status === 'queued');
  const hasModel = $derived(details.checkpoints.length > 0);
  const close = (): void => (dialog = undefined);

  function change(action: () => Promise<unknown>): void {
    lab.failure = undefined;
    leaving = status;
    void lab.attempt(action);
  }

  function rename(): void {
    void lab.attempt(() => api.runs.rename({ run, name: newName }));
    close();
  }
</script>

<div class="row">
  <button class="plain" aria-label="Rename" title="Rename" onclick={() => ([dialog, newName] = ['rename', name])}>
    <Pencil />
  </button>
  <button
    class="plain"
    aria-label="Duplicate and change"
    title="Duplicate and change"
    onclick={() => (dialog = 'duplicate')}
  >
    <CopyPlus />
  </button>
  {#if !details.recipe.agent}
    <button class="plain" aria-label="Train on a cluster" title="Train on a cluster" onclick={() => (dialog = 'job')}>
      <Server />
    </button>
  {/if}
  <button class="plain" aria-label="Delete" title="Delete" onclick={() => (dialog = 'delete')}><Trash /></button>
  {#if isActive}
    <button disabled={busy} title="Saves, and frees the memory" onclick={() => change(() => api.runs.stop({ run }))}>
      <Pause />Pause
    </button>
  {:else if status !== 'completed' || details.endedBy === 'user'}
    <button class={{ primary: status !== 'completed' }} onclick={() => resume(run)}><Play />Resume</button>
  {/if}
  {#if status === 'running' || (status !== 'completed' && hasModel)}
    <button
      disabled={busy}
      title="Ends here, and keeps the best model so far"
      onclick={() => change(() => api.runs.finish({ run }))}
    >
      <Square />Stop
    </button>
  {/if}
  {#if status === 'completed'}
    <button onclick={() => chat.beginWith(run)}><MessageSquare />Chat</button>
    <button class="primary" onclick={() => (dialog = 'export')}><Share />Export…</button>
  {/if}
</div>

{#if dialog === 'rename'}
  <Dialog title="Rename the run" onClose={close} onSubmit={rename}>
    <input
      aria-label="Name"
      required
      maxlength="200"
      bind:value={newName}
      onfocus={(event) => event.currentTarget.select()}
    />
    {#snippet buttons()}
      <button type="button" onclick={close}>Cancel</button>
      <button class="primary" disabled={!newName.trim()}>Rename</button>
    {/snippet}
  </Dialog>
{:else if dialog === 'duplicate'}
  <DuplicateDialog {details} onClose={close} />
{:else if dialog === 'delete'}
  <DeleteRun {run} {name} onClose={close} />
{:else if dialog === 'export'}
  <ExportDialog model={run} {name} onClose={close} />
{:else if dialog === 'job'}
  <ExportJobDialog {details} onClose={close} />
{/if}
