<script lang="ts">
  import GraduationCap from '@lucide/svelte/icons/graduation-cap';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Plane from '@lucide/svelte/icons/plane';
  import Plus from '@lucide/svelte/icons/plus';
  import Trash from '@lucide/svelte/icons/trash';
  import Confirm from '../shared/Confirm.svelte';
  import { api } from '../shared/connection.ts';
  import SavedList from '../shared/SavedList.svelte';
  import Segments from '../shared/Segments.svelte';
  import FileList from './FileList.svelte';
  import LibrarySelect from './LibrarySelect.svelte';
  import NameDialog from './NameDialog.svelte';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import ReadyDialog from './ReadyDialog.svelte';
  import { shelf } from './shelf.svelte.ts';
  import TrainReaderDialog from './TrainReaderDialog.svelte';

  const { library }: { library: OpenLibrary } = $props();

  let tab = $state<'files' | 'questions'>('files');
  let dialog = $state<'new' | 'rename' | 'delete' | 'ready' | 'train'>();
  const onClose = (): void => (dialog = undefined);

  const ACTIONS = [
    { opens: 'rename', title: 'Rename the library', Icon: Pencil },
    { opens: 'delete', title: 'Delete the library', Icon: Trash },
    { opens: 'new', title: 'New library', Icon: Plus },
  ] as const;

  async function rename(name: string): Promise<void> {
    await api.libraries.update({ library: library.id, name });
    await shelf.refresh();
  }
</script>

<section aria-label="Library">
  <div class="stack head">
    <div class="row title">
      <h1 class="grow">Documents</h1>
      {#each ACTIONS as { opens, title, Icon } (opens)}
        <button class="plain" aria-label={title} {title} onclick={() => (dialog = opens)}><Icon /></button>
      {/each}
    </div>
    <LibrarySelect label="Library that is shown" />
    <Segments
      label="Show"
      options={[
        ['files', 'Files'],
        ['questions', 'Questions'],
      ]}
      bind:value={tab}
    />
  </div>

  <div class="grow body">
    {#if tab === 'files'}
      <FileList {library} />
    {:else}
      <SavedList
        records={library.threads}
        current={library.thread.place.thread}
        empty="Questions and their answers are saved here."
        loss="The question, its follow-ups and their answers go for good."
        onOpen={(id: string) => library.open(id)}
        onDelete={(id: string) => library.removeThread(id)}
      />
    {/if}
  </div>

  <div class="stack tight foot">
    <button class="entry" onclick={() => (dialog = 'ready')}>
      <Plane />{library.readiness.running ? 'Getting ready for offline…' : 'Ready for offline…'}
    </button>
    <button class="entry" disabled={library.readable.length === 0} onclick={() => (dialog = 'train')}>
      <GraduationCap />Train a reader…
    </button>
  </div>
</section>

{#if dialog === 'new'}
  <NameDialog title="New library" verb="Create" action={(name: string) => shelf.create(name)} {onClose} />
{:else if dialog === 'rename'}
  <NameDialog title="Rename the library" verb="Rename" name={shelf.name} action={rename} {onClose} />
{:else if dialog === 'delete'}
  <Confirm
    title="Delete “{shelf.name}”?"
    text="Its questions and answers go for good. Your files stay where they are."
    verb="Delete"
    action={() => shelf.remove(library.id)}
    {onClose}
  />
{:else if dialog === 'ready'}
  <ReadyDialog {library} {onClose} />
{:else if dialog === 'train'}
  <TrainReaderDialog library={library.id} {onClose} />
{/if}

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  .head {
    padding: 14px 14px 8px;
  }

  .title {
    gap: 0;
    margin-right: -6px;
  }

  h1 {
    font-size: 15px;
  }

  .body {
    position: relative;
    padding: 4px 6px 12px;
    overflow-y: auto;
  }

  .foot {
    padding: 6px;
    border-top: 1px solid var(--line);
  }

  .foot :global(svg) {
    color: var(--accent);
  }
</style>
