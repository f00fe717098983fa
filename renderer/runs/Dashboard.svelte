<script lang="ts">
  import type { RunDetails } from '../../electron/api/contract.ts';
  import Figures from '../shared/Figures.svelte';
  import { bytes, count, duration } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import Charts from './Charts.svelte';
  import type { RunFeed } from './run-feed.svelte.ts';
  import SampleAnswers from './SampleAnswers.svelte';

  const { feed, details }: { feed: RunFeed; details: RunDetails } = $props();

  const last = $derived(feed.metrics.at(-1));
  const isActive = $derived(details.status === 'running' || details.status === 'queued');
  const figures = $derived.by(() => {
    const seconds = isActive ? (last?.secondsLeft ?? details.estimate?.seconds) : details.seconds;
    const memory = last?.memoryBytes ?? details.estimate?.memoryBytes;
    return {
      Step: details.totalSteps === undefined ? undefined : `${count(last?.step ?? 0)} of ${count(details.totalSteps)}`,
      Loss: last?.loss.toFixed(3),
      'Best validation': details.best?.loss.toFixed(3),
      'Tokens a second': last && count(last.tokens / last.seconds),
      Memory: memory === undefined ? undefined : bytes(memory),
      [isActive ? 'Time left' : 'Time taken']: seconds === undefined ? undefined : duration(seconds),
    };
  });
</script>

<div class="stack">
  <section class="card stack" aria-label="Progress">
    <Figures {figures} />
    {#if details.activity}
      <ProgressLine progress={details.activity} />
    {:else if details.status !== 'completed' && details.totalSteps}
      <progress aria-label="Steps taken" value={last?.step ?? 0} max={details.totalSteps}></progress>
    {/if}
  </section>
  {#if details.status === 'queued'}<Notice text="It starts when the runs before it have ended." />{/if}
  {#if details.error}<Notice tone="bad" text={details.error} />{/if}
  {#if details.stoppedEarly}
    <Notice
      text="It ended early, because validation stopped improving. The model from step {details.resultStep} is kept."
    />
  {/if}
  {#each details.findings as { kind, title, evidence, remedy } (kind)}
    <Notice tone={kind === 'still-improving' ? 'info' : 'warn'} {title} text="{evidence} {remedy}" />
  {/each}
</div>

<Charts {feed} />

{#if details.samples}<SampleAnswers samples={details.samples} />{/if}

{#if details.notices.length > 0}
  <section class="stack" aria-label="Notices">
    {#each details.notices as text, index (index)}<Notice {text} />{/each}
  </section>
{/if}
