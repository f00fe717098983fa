<script lang="ts">
  import Scale from '@lucide/svelte/icons/scale';
  import { untrack } from 'svelte';
  import type { RunDetails, RunResult } from '../../electron/api/contract.ts';
  import { evaluation } from '../evaluate/evaluation.svelte.ts';
  import { api } from '../shared/connection.ts';
  import EmptyState from '../shared/EmptyState.svelte';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import Notice from '../shared/Notice.svelte';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import Segments from '../shared/Segments.svelte';
  import BlindTest from './BlindTest.svelte';
  import { researches } from './researcher.ts';
  import ResearcherNext from './ResearcherNext.svelte';
  import ResultRows from './ResultRows.svelte';
  import ResultScores from './ResultScores.svelte';

  const { details }: { details: RunDetails } = $props();
  const { run, heldOutRows, startingLoss, best } = $derived(details);

  const job = new Job<RunResult>();
  const load = () => job.run('Comparing it with its base', (call) => api.runs.result({ run }, call));
  let way = $state<'blind' | 'open'>('blind');

  $effect(() => {
    if (heldOutRows) untrack(() => void load());
    return () => job.cancel();
  });
</script>

{#if researches(details.recipe.agent)}<ResearcherNext {details} />{/if}
{#if !heldOutRows}
  <EmptyState
    icon={Scale}
    title="No rows were held out to judge this run"
    text={startingLoss !== undefined && best?.loss !== undefined
      ? `Its validation loss went from ${startingLoss.toFixed(3)} to ${best.loss.toFixed(3)}. To see whether its answers are better, score it on a file that it was not trained on.`
      : 'To see whether it improved, score it on a file that it was not trained on.'}
  >
    <button onclick={() => evaluation.beginWith([details.recipe.model, run])}>Evaluate it</button>
  </EmptyState>
{:else if job.result}
  {const result = $derived(job.result)}
  <Notice tone={result.improved ? 'good' : 'warn'} title={result.headline} text={result.detail} />
  <ResultScores {result} hasReward={details.recipe.reward !== undefined} />
  <section class="stack" aria-labelledby="side-by-side">
    <div class="row">
      <h2 id="side-by-side" class="grow">Side by side</h2>
      {#if result.goal === 'replies'}
        <Segments
          label="How to compare"
          options={[
            ['blind', 'Blind test'],
            ['open', 'All replies'],
          ]}
          bind:value={way}
        />
      {/if}
    </div>
    {#if result.system}<p class="quiet verbatim">Both were told: “{result.system}”</p>{/if}
    {#if result.goal === 'replies'}<div hidden={way !== 'blind'}><BlindTest {run} {result} /></div>{/if}
    {#if result.goal !== 'replies' || way === 'open'}<ResultRows {result} />{/if}
  </section>
{:else if details.activity}
  <ProgressLine progress={details.activity} />
{:else}
  <JobStatus {job} cancellable={false}><button onclick={load}>Try again</button></JobStatus>
{/if}
