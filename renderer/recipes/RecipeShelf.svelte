<script lang="ts">
  import type { RecipeCheck } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import FilePicker from '../shared/FilePicker.svelte';
  import { counted } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { Polled } from '../shared/polled.svelte.ts';
  import StoredRow from '../shared/StoredRow.svelte';
  import Table from '../shared/Table.svelte';
  import { recipes } from './recipes.svelte.ts';
  import { capitalised, STATUS_WORDS } from './wording.ts';

  let builtIn = $state.raw<RecipeCheck[]>([]);
  void lab.attempt(async () => ({ recipes: builtIn } = await api.recipes.builtIn()));
  const listing = new Polled(
    () => api.recipes.list(),
    () => 4000,
  );
</script>

<Heading title="Recipes" text="Take a model from your documents through every stage of a published method, in one go.">
  <FilePicker kind="recipe" label="Open a YAML file" onPick={(file: string) => recipes.setUp(file)} />
</Heading>

{#if listing.error}
  <Notice tone="bad" text={listing.error} />
{:else if listing.value?.recipes.length}
  <section class="stack">
    <h2>Started</h2>
    <Table label="Started recipes" head={['Recipe', 'Size', 'Begun', 'Status']} maxHeight={260}>
      {#each listing.value.recipes as summary (summary.recipe)}
        <StoredRow
          {summary}
          title={summary.title}
          detail={capitalised(summary.size ?? '')}
          statusWords={STATUS_WORDS}
          onOpen={() => recipes.show(summary.recipe)}
        />
      {/each}
    </Table>
  </section>
{/if}

<section class="stack">
  <h2>Built in</h2>
  <p class="quiet">Each has a paper’s order of stages, on a far smaller model. Do not expect the paper’s gains.</p>
  <ul>
    {#each builtIn as { source, title, about, stages } (source)}
      <li>
        <button class="card" onclick={() => recipes.setUp(source)}>
          <span class="row">
            <strong class="grow">{title}</strong><span class="quiet small">{counted(stages.length, 'stage')}</span>
          </span>
          <span class="quiet">{about}</span>
        </button>
      </li>
    {/each}
  </ul>
</section>

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(320px, 1fr));
    gap: 10px;
    list-style: none;
  }

  button.card {
    flex-direction: column;
    align-items: stretch;
    justify-content: start;
    gap: 2px;
    width: 100%;
    height: 100%;
    background: none;
    font-weight: 400;
    text-align: left;
  }

  button.card:hover {
    border-color: var(--accent);
  }
</style>
