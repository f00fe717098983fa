<script lang="ts">
  import LibraryChooser from '../documents/LibraryChooser.svelte';
  import { api } from '../shared/connection.ts';
  import Heading from '../shared/Heading.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { navigation } from '../shared/navigation.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { Polled } from '../shared/polled.svelte.ts';
  import SetFields from './SetFields.svelte';
  import SetList from './SetList.svelte';
  import { sets } from './sets.svelte.ts';
  import { wording } from './wording.ts';

  const listing = new Polled(
    () => sets.withNames(api.questions.list()),
    () => 4000,
  );
  const obstacle = $derived(typeof sets.request === 'string' ? sets.request : undefined);

  async function start(): Promise<void> {
    sets.shown = (await sets.start()) ?? sets.shown;
  }
</script>

<Heading title="Questions" text="Turn documents into training data. A model writes questions, and each is checked." />
<LibraryChooser />
<SetFields />
<JobStatus job={sets.launch} {wording} />
{#if !sets.launch.running}
  <p class="row end">
    <span class="quiet" role="status">{obstacle}</span>
    {#if !sets.usualWriter}<button onclick={() => navigation.go('models')}>Get a model</button>{/if}
    <button class="primary" disabled={obstacle !== undefined} onclick={start}>Write the questions</button>
  </p>
{/if}
{#if listing.error}
  <Notice tone="bad" text={listing.error} />
{:else if listing.value?.sets.length}
  <SetList summaries={listing.value.sets} />
{/if}
