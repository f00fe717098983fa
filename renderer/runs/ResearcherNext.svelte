<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import type { RunDetails } from '../../electron/api/contract.ts';
  import { choices } from '../documents/choices.svelte.ts';
  import LibrarySelect from '../documents/LibrarySelect.svelte';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { api } from '../shared/connection.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import { Launch } from './launch.svelte.ts';
  import { byReward } from './researcher.ts';

  const { details }: { details: RunDetails } = $props();

  const launch = new Launch();
  onDestroy(() => launch.cancel());
  $effect(() => untrack(() => void lab.attempt(() => shelf.refresh())));

  function ask(): void {
    choices.researchWith(details.run);
    shelf.current?.open();
    navigation.go('documents');
  }

  async function goOn(): Promise<void> {
    const recipe = shelf.current && byReward(details, shelf.current.id);
    const run = recipe && (await launch.begin((call) => api.runs.train(recipe, call)));
    if (run) navigation.go('runs', run);
  }
</script>

<section class="card stack" aria-labelledby="researcher-next">
  <div class="row">
    <h2 id="researcher-next" class="grow">What next</h2>
    {#if shelf.current}<span class="quiet">Library</span><LibrarySelect label="Library" />{/if}
  </div>
  <div class="row">
    <p class="grow quiet">Put your own questions to it, in Research mode, and watch it search.</p>
    <button class="primary" disabled={launch.running} onclick={ask}>Ask my documents</button>
  </div>
  <div class="row">
    <p class="grow quiet">
      Or let it practise in a new run: it tries new questions with the real search, and learns from the tries that find
      the answer. This model stays as it is.
    </p>
    <button disabled={!shelf.current || launch.running} onclick={goOn}>Go on by reward</button>
  </div>
  <JobStatus job={launch} />
</section>

<style>
  button {
    min-width: 156px;
  }
</style>
