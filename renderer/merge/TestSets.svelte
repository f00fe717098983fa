<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import FilePicker from '../shared/FilePicker.svelte';
  import { fileName } from '../shared/format.ts';
  import AddSetDialog from './AddSetDialog.svelte';
  import { merging, type TestSet } from './merging.svelte.ts';

  const { sets, source } = $derived(merging);
</script>

<section class="stack" aria-labelledby="sets">
  <div class="row wrap">
    <div class="field grow">
      <h2 id="sets">Is it better?</h2>
      <p class="quiet small">The merge and its parents answer the same rows. Each data set counts the same.</p>
    </div>
    <FilePicker kind="data" label="Add a data set" onPick={(path: string) => void source.open(path)} />
  </div>
  {#if sets.length > 0}
    <ul class="list" aria-label="Data sets">
      {#each sets as set, index (index)}
        {const name = $derived(set.name ?? fileName(set.data))}
        <li class="row">
          <span class="verbatim">{name}</span>
          <span class="quiet small grow clipped">{set.system ?? ''}</span>
          <button
            type="button"
            class="plain"
            aria-label="Remove {name}"
            onclick={() => (merging.ownSets = sets.toSpliced(index, 1))}
          >
            <X />
          </button>
        </li>
      {/each}
    </ul>
  {/if}
</section>

{#if source.file}
  <AddSetDialog {source} onAdd={(set: TestSet) => (merging.ownSets = [...sets, set])} />
{/if}

<style>
  li {
    padding-block: 4px;
  }
</style>
