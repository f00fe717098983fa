<script lang="ts">
  import type { RunDetails } from '../../electron/api/contract.ts';
  import Figures from '../shared/Figures.svelte';
  import { learnsFromReward } from '../shared/methods.ts';
  import Notice from '../shared/Notice.svelte';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import StageTable from '../shared/StageTable.svelte';
  import Charts from './Charts.svelte';
  import Findings from './Findings.svelte';
  import { headlineOf } from './headline.ts';
  import RolloutBrowser from './RolloutBrowser.svelte';
  import type { RunFeed } from './run-feed.svelte.ts';
  import SampleAnswers from './SampleAnswers.svelte';

  const { feed, details }: { feed: RunFeed; details: RunDetails } = $props();

  const reached = $derived(feed.history.last?.step ?? 0);
  const isActive = $derived(details.status === 'running' || details.status === 'queued');
  const hasRollouts = $derived(learnsFromReward(details.recipe.method) && !details.cluster);
  const check = $derived(details.cluster?.check);
  let browser = $state<{ open: (step: number) => void }>();
</script>

<div class="stack">
  <section class="card stack" aria-label="Progress">
    <Figures figures={headlineOf(details, feed.history, isActive)} />
    {#if details.activity}
      <ProgressLine progress={details.activity} />
    {:else if details.status !== 'completed' && details.totalSteps}
      <progress aria-label="Steps taken" value={reached} max={details.totalSteps}></progress>
    {/if}
  </section>
  {#if details.status === 'queued'}<Notice text="It starts when the runs before it have ended." />{/if}
  {#if details.error}<Notice tone="bad" text={details.error} />{/if}
  {#if details.stoppedEarly}
    <Notice
      text="It ended early, because validation stopped improving. The model from step {details.resultStep} is kept."
    />
  {/if}
  {#if check}
    <Notice tone={check.verdict === 'differs' ? 'warn' : 'good'} title="Trained on a cluster" text={check.message} />
  {/if}
  <Findings {details} />
</div>

<Charts {feed} {details} onPick={(step: number) => browser?.open(step)} />

{#if details.recipe.stages}<StageTable outline={details} byReward={false} />{/if}

{#if details.samples}<SampleAnswers samples={details.samples} />{/if}

{#if hasRollouts}<RolloutBrowser
    run={feed.run}
    {reached}
    {isActive}
    agent={details.recipe.agent}
    bind:this={browser}
  />{/if}

{#if details.notices.length > 0}
  <section class="stack" aria-label="Notices">
    {#each details.notices as text, index (index)}<Notice {text} />{/each}
  </section>
{/if}
