<script lang="ts">
  import type { RecipeReport, StageReport } from '../../electron/api/contract.ts';
  import { chat } from '../chat/chat.svelte.ts';
  import ExportDialog from '../export/ExportDialog.svelte';
  import { commandLine } from '../shared/command-line.ts';
  import CommandLine from '../shared/CommandLine.svelte';
  import Confirm from '../shared/Confirm.svelte';
  import { api } from '../shared/connection.ts';
  import { counted, moment } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { Polled } from '../shared/polled.svelte.ts';
  import { wordsOf } from './inputs.ts';
  import { recipeIn, recipes } from './recipes.svelte.ts';
  import StageCells from './StageCells.svelte';
  import StageGraph from './StageGraph.svelte';
  import { capitalised, isDone, STATUS_WORDS, wording } from './wording.ts';

  const { recipe }: { recipe: string } = $props();
  const polled = new Polled(
    () => api.recipes.show({ recipe }),
    (latest) => (latest?.status === 'running' ? 700 : 4000),
  );
  const launch = new Job<RecipeReport>();
  const report = $derived(polled.value);
  const model = $derived(report?.model);
  const ways = $derived([...new Set(report?.stages.flatMap(({ scores }) => scores.map(({ name }) => name)))]);
  let dialog = $state<'delete' | 'export'>();
  const close = (): void => (dialog = undefined);

  async function resume(): Promise<void> {
    await launch.untilStored((call) => api.recipes.resume({ recipe }, call), recipeIn);
    await polled.refresh();
  }

  async function remove(): Promise<void> {
    await api.recipes.delete({ recipe });
    recipes.shown = '';
  }
</script>

<Heading
  title={report?.title ?? 'Recipes'}
  text={report &&
    `${STATUS_WORDS[report.status]}: ${report.stages.filter(isDone).length} of ${counted(report.stages.length, 'stage')}, at ${report.size} size. Begun ${moment(report.created)}.`}
>
  <div class="row">
    {#if report?.status === 'running'}
      <button onclick={() => lab.attempt(() => api.recipes.stop({ recipe }))}>Stop</button>
    {:else}
      {#if model}
        <button class="primary" onclick={() => chat.beginWith(model)}>Chat</button>
        <button onclick={() => (dialog = 'export')}>Export…</button>
      {:else if report && report.status !== 'completed'}
        <button class="primary" disabled={launch.running} onclick={resume}>Resume</button>
      {/if}
      {#if report}<button onclick={() => lab.attempt(() => recipes.adjust(report))}>Adjust</button>{/if}
      <button onclick={() => (dialog = 'delete')}>Delete…</button>
    {/if}
    <button onclick={() => recipes.show('')}>All recipes</button>
  </div>
</Heading>

{#if polled.error}<Notice tone="bad" text={polled.error} />{/if}
<JobStatus job={launch} {wording} />
{#if report}
  {#if report.status === 'failed' && report.error}
    <Notice tone="bad" title="It stopped at a fault. The stages before it are kept." text={wording(report.error)} />
  {/if}
  <section class="stack" aria-label="Its stages">
    <StageGraph stages={report.stages} head={['Status', ...ways.map(capitalised)]} {isDone}>
      {#snippet cells(stage: StageReport)}<StageCells {stage} {ways} />{/snippet}
    </StageGraph>
  </section>
  <details>
    <summary>Recipe and command line</summary>
    <div class="stack">
      <CommandLine title="The same from a terminal" command={commandLine(wordsOf(report))} />
      <pre class="well verbatim">{report.yaml}</pre>
    </div>
  </details>
{/if}

{#if dialog === 'export' && model}
  <ExportDialog {model} name={report?.title ?? model} onClose={close} />
{:else if dialog === 'delete'}
  <Confirm
    title="Delete this recipe?"
    text="Its record goes, with the rows and scores that no other recipe uses. Its runs, question sets and models stay."
    verb="Delete"
    action={remove}
    onClose={close}
  />
{/if}
