<script lang="ts">
  import BookOpenText from '@lucide/svelte/icons/book-open-text';
  import { untrack } from 'svelte';
  import { shell } from '../shared/connection.ts';
  import EmptyState from '../shared/EmptyState.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { modelChoices } from '../shared/model-choices.ts';
  import AddFiles from './AddFiles.svelte';
  import { choices } from './choices.svelte.ts';
  import Composer from './Composer.svelte';
  import LibraryPanel from './LibraryPanel.svelte';
  import { web } from './research/web.svelte.ts';
  import { shelf } from './shelf.svelte.ts';
  import ThreadView from './ThreadView.svelte';
  import Viewer from './Viewer.svelte';

  const library = $derived(shelf.current);
  const viewed = $derived(library?.viewed);

  const refresh = () => Promise.all([shelf.refresh(), web.refresh()]);

  /** Files are edited in other programs, and libraries and the web's setting in a terminal. */
  function catchUp(): void {
    void refresh().catch(() => undefined);
    if (!library?.scan.error) library?.lookForChanges();
  }

  $effect(() => untrack(() => void lab.attempt(refresh)));
  $effect(() => {
    const shown = library;
    untrack(() => shown?.lookForChanges());
  });
  $effect(() => {
    const models = modelChoices(lab.library, lab.runs);
    if (!choices.onServer && !models.some(({ value }) => value === choices.model))
      choices.model = (models.find(({ hasAdapter }) => !hasAdapter) ?? models[0])?.value ?? '';
  });
</script>

<svelte:head><title>Documents – Whetstone</title></svelte:head>
<svelte:window onfocus={catchUp} />

{#if library}
  {#key library}
    <div class={['screen', viewed && (viewed.citation ? 'at-passage' : 'at-file')]}>
      <div class="panel"><LibraryPanel {library} /></div>
      <div class="talk">
        {#key library.thread}<ThreadView {library} />{/key}
        <Composer {library} />
      </div>
      {#if viewed}
        {#key `${viewed.version} ${viewed.file}`}<Viewer {library} {viewed} />{/key}
      {/if}
    </div>
  {/key}
{:else if shelf.libraries}
  <h1 class="unseen">Documents</h1>
  <EmptyState
    icon={BookOpenText}
    title="Ask your documents"
    text="{shell
      ? 'Drop files or folders here'
      : 'Give a file or a folder'}: PDF, scans, Word, e-books, web pages, spreadsheets, text or code. They stay on this computer, and every answer says how much was read."
  >
    <AddFiles primary />
  </EmptyState>
{/if}

<style>
  .screen {
    display: flex;
    flex: 1;
    min-height: 0;
    container-type: inline-size;
  }

  .panel,
  .talk {
    display: flex;
    flex-direction: column;
    min-width: 0;
  }

  .panel {
    width: clamp(230px, 28%, 300px);
    border-right: 1px solid var(--line);
  }

  .talk {
    flex: 1;
  }

  /* Where three do not fit, the viewer stands beside the pane that opened it. */
  @container (width < 1300px) {
    .at-passage .panel,
    .at-file .talk {
      display: none;
    }

    .at-file .panel {
      border: 0;
    }
  }
</style>
