<script lang="ts">
  import { untrack } from 'svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import AddFiles from './AddFiles.svelte';
  import LibrarySelect from './LibrarySelect.svelte';
  import { shelf } from './shelf.svelte.ts';
  import { sizeOf } from './wording.ts';

  const library = $derived(shelf.current);

  $effect(() => untrack(() => void lab.attempt(() => shelf.refresh())));
  $effect(() => {
    const shown = library;
    untrack(() => shown?.lookForChanges());
  });
</script>

<section class="card stack" aria-label="Documents to learn on">
  {#if library}
    <div class="row">
      Library <LibrarySelect label="Library" />
      {#if library.details}<span class="quiet">{sizeOf(library.readable)}</span>{/if}
    </div>
    {#if library.details && library.readable.length === 0 && !library.scan.running}
      <Notice tone="warn" text="This library has no text. Choose another, or make a new one." />
    {/if}
  {/if}
  <div class="row wrap">
    <span class="quiet">{library ? 'Or make a new library:' : 'Make a library:'}</span>
    <AddFiles onPick={(...paths: string[]) => shelf.add(paths, { apart: true })} />
  </div>
  {#if library}<JobStatus job={library.scan} cancellable={false} />{/if}
</section>
