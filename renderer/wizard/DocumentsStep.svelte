<script lang="ts">
  import { untrack } from 'svelte';
  import AddFiles from '../documents/AddFiles.svelte';
  import LibrarySelect from '../documents/LibrarySelect.svelte';
  import StrategySelect from '../documents/research/StrategySelect.svelte';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { sizeOf } from '../documents/wording.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const library = $derived(shelf.current);

  $effect(() => untrack(() => void lab.attempt(() => shelf.refresh())));
  $effect(() => {
    const shown = library;
    untrack(() => shown?.lookForChanges());
  });
</script>

<StepFrame
  title="Your documents"
  text="No examples are needed. Made-up facts are planted in a copy of the documents, and the model learns to find them, one search leading to the next. Your files stay as they are."
  ready={wizard.recipe !== undefined}
>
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
      <span class="quiet">{library ? 'Or make a new library:' : 'Make a library of them:'}</span>
      <AddFiles onPick={(...paths: string[]) => shelf.add(paths, { apart: true })} />
    </div>
  </section>

  <StrategySelect bind:value={wizard.strategy} />

  {#snippet status()}
    {#if library}<JobStatus job={library.scan} cancellable={false} />{/if}
  {/snippet}
</StepFrame>
