<script lang="ts">
  import type { RecipeCheck, StageOutline } from '../../electron/api/contract.ts';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { commandLine } from '../shared/command-line.ts';
  import CommandLine from '../shared/CommandLine.svelte';
  import { api } from '../shared/connection.ts';
  import { saveText, slug } from '../shared/files.ts';
  import { fileName, listed } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import Segments from '../shared/Segments.svelte';
  import { Checker } from './checker.svelte.ts';
  import InputFields from './InputFields.svelte';
  import { requestOf, wantsLibrary, wordsOf } from './inputs.ts';
  import { recipeIn, recipes } from './recipes.svelte.ts';
  import StageGraph from './StageGraph.svelte';
  import { capitalised, distinct, wording } from './wording.ts';

  const { launch } = recipes;
  /** Without the user's inputs, since only this tells which it has. */
  const bare = new Checker(() => ({ source: recipes.source, size: recipes.size, inputs: {} }), { atOnce: true });
  const outline = $derived(bare.latest);
  const request = $derived(outline && requestOf(outline, recipes.typed, shelf.current?.id));
  const checker = new Checker(() => request);
  const { stages = [], problems = [] } = $derived<Partial<RecipeCheck>>(checker.latest ?? { stages: outline?.stages });
  const error = $derived(bare.error ?? checker.error);
  const lacksDocuments = $derived(
    outline && wantsLibrary(outline.inputs, recipes.typed) && !shelf.current?.readable.length,
  );
  const isSound = $derived(checker.isCurrent && !error && !lacksDocuments && problems.length === 0);
  const verdict = $derived.by(() => {
    if (lacksDocuments) return 'Choose documents that hold some text.';
    if (isSound) return 'It is in order. Models that are not here yet will be downloaded.';
    return checker.isCurrent || error ? '' : 'Checking…';
  });

  async function start(): Promise<void> {
    const asked = request;
    const recipe = asked && (await launch.untilStored((call) => api.recipes.run(asked, call), recipeIn));
    if (recipe) recipes.shown = recipe;
  }

  async function save({ source, size, title }: RecipeCheck): Promise<void> {
    saveText(`${slug(title, 'recipe')}.yaml`, (await api.recipes.print({ source, size })).yaml);
  }
</script>

<!-- The file is edited in another program. -->
<svelte:window onfocus={() => bare.again()} />

<Heading title={outline?.title ?? fileName(recipes.source)} text={outline?.about}>
  {#if outline}<button onclick={() => lab.attempt(() => save(outline))}>Save a copy…</button>{/if}
  <button onclick={() => recipes.show('')}>All recipes</button>
</Heading>

<div>
  {#if outline}
    <fieldset class="stack" disabled={launch.running}>
      {#if outline.sizes.length > 1}
        <div class="row wrap">
          <Segments
            label="Size"
            options={outline.sizes.map((size) => [size, capitalised(size)] as const)}
            bind:value={() => recipes.size ?? outline.size, (size) => (recipes.size = size)}
          />
          {#if outline.size === 'smoke'}
            <span class="quiet">A few steps of each stage, to see that it runs. The model learns next to nothing.</span>
          {:else if outline.size === 'laptop'}
            <span class="quiet">The real thing, at a size for one computer. It may take a night.</span>
          {/if}
        </div>
      {/if}
      <InputFields inputs={outline.inputs} />
    </fieldset>
  {/if}

  <div class="stack verdict">
    {#if error}
      <Notice tone="bad" text={wording(error)}><button onclick={() => bare.again()}>Check again</button></Notice>
    {:else if !lacksDocuments}
      {#each distinct(problems) as { line, stage, message } (message)}
        <Notice tone="bad" title="Line {line}{stage ? `, stage “${stage}”` : ''}" text={wording(message)} />
      {/each}
    {/if}
    <JobStatus job={launch} {wording} />
    {#if outline && !launch.running}
      <p class="row end">
        <span class="quiet" role="status">{verdict}</span>
        {#if problems.length > 0 && !lacksDocuments}<button onclick={() => bare.again()}>Check again</button>{/if}
        <button class="primary" disabled={!isSound} onclick={start}>Start the recipe</button>
      </p>
    {/if}
  </div>
</div>

{#if stages.length > 0}
  <section class="stack" aria-label="Its stages">
    <StageGraph {stages} head={['Scored on']}>
      {#snippet cells({ scores }: StageOutline)}<td>{listed(scores.map(({ name }) => name))}</td>{/snippet}
    </StageGraph>
  </section>
{/if}
{#if request}
  <details>
    <summary>Command line</summary>
    <CommandLine title="The same from a terminal" command={commandLine(wordsOf(request))} />
  </details>
{/if}

<style>
  fieldset {
    gap: 16px;
  }

  /* In sight while a long list of inputs is changed. The offset is the page's own padding. */
  .verdict {
    position: sticky;
    bottom: -32px;
    max-height: 45vh;
    padding: 12px 3px;
    overflow-y: auto;
    background: var(--page);
  }
</style>
