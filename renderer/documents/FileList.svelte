<script lang="ts">
  import type { LibraryFile } from '../../electron/api/contract.ts';
  import { count, counted } from '../shared/format.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import Paged from '../shared/Paged.svelte';
  import AddFiles from './AddFiles.svelte';
  import FileEntry from './FileEntry.svelte';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import Unread from './Unread.svelte';
  import { sizeOf } from './wording.ts';

  const FILTER_FROM = 8;

  const { library }: { library: OpenLibrary } = $props();
  const { details, scan, ticked } = $derived(library);
  const files = $derived(details?.files ?? []);

  let filter = $state('');
  let onlyTroubled = $state(false);

  const isTroubled = ({ failure, unread }: LibraryFile): boolean => failure !== undefined || unread.length > 0;
  const troubled = $derived(files.filter(isTroubled));
  const shown = $derived.by(() => {
    const words = files.length < FILTER_FROM ? '' : filter.trim().toLowerCase();
    const pool = onlyTroubled && troubled.length > 0 ? troubled : files;
    return pool.filter(({ name }) => name.toLowerCase().includes(words));
  });
  const tickable = $derived(shown.filter(({ version }) => version));
  const ticks = $derived(tickable.filter(({ file }) => ticked.has(file)).length);

  function tickAll(on: boolean): void {
    for (const { file } of tickable) ticked[on ? 'add' : 'delete'](file);
  }
</script>

<div class="stack tools">
  <AddFiles />
  <!-- A look that finds nothing to read is over at once, and should not make the list jump. -->
  {#if !details || scan.error || scan.progress?.total}
    <JobStatus job={scan} />
    {#if !scan.running}<p><button onclick={() => library.refresh()}>Read the files</button></p>{/if}
  {/if}
  {#if scan.notices.length > 0}
    <Unread
      warns
      title="{counted(scan.notices.length, 'note')} on reading"
      parts={scan.notices.map((reason) => ({ reason }))}
    />
  {/if}
  {#if files.length >= FILTER_FROM}
    <input type="search" aria-label="Filter the files" placeholder="Filter by name" bind:value={filter} />
  {/if}
  {#if troubled.length > 0 && files.length >= FILTER_FROM}
    <p class="small">
      <span class="bad">{counted(troubled.length, 'file')} with unread text.</span>
      <button class="link" onclick={() => (onlyTroubled = !onlyTroubled)}>{onlyTroubled ? 'Show all' : 'Show'}</button>
    </p>
  {/if}
  {#if details?.skipped.length}
    <Unread title="{counted(details.skipped.length, 'file')} of a kind without text" parts={details.skipped} />
  {/if}
  {#if files.length > 0}
    <p class="row small quiet">
      <input
        type="checkbox"
        aria-label="Tick all that are listed"
        title="A question goes to the ticked files, or to all if none is ticked"
        indeterminate={ticks > 0 && ticks < tickable.length}
        bind:checked={() => ticks > 0 && ticks === tickable.length, tickAll}
      />
      <span>
        {shown.length < files.length ? `${count(shown.length)} of ${counted(files.length, 'file')}` : sizeOf(files)}
      </span>
    </p>
  {/if}
</div>

<div class="stack">
  <Paged items={shown}>
    {#snippet children(page: LibraryFile[])}
      <ul class="stack tight" aria-label="Files">
        {#each page as entry (entry.file)}<FileEntry {library} {entry} />{/each}
      </ul>
    {/snippet}
  </Paged>
</div>

<style>
  .tools {
    gap: 8px;
    padding: 0 8px 6px;
  }
</style>
