<script lang="ts">
  import type { Selection } from '../../electron/api/contract.ts';
  import Confirm from '../shared/Confirm.svelte';
  import { api } from '../shared/connection.ts';
  import { count, counted, duration, moment } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { Polled } from '../shared/polled.svelte.ts';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import HeatMap from './HeatMap.svelte';
  import Replies from './Replies.svelte';
  import { tests } from './tests.svelte.ts';
  import { STATUS_WORDS, wording } from './wording.ts';

  const { test }: { test: string } = $props();
  const polled = new Polled(
    () => api.context.show({ test }),
    (latest) => (latest?.status === 'running' ? 700 : 4000),
  );
  const report = $derived(polled.value);
  const progress = $derived(lab.tests.find((one) => one.test === test)?.progress);
  let picked = $state.raw<{ selection: Selection; title: string }>();
  let isDeleting = $state(false);

  async function resume(): Promise<void> {
    await tests.resume(test);
    await polled.refresh();
  }

  async function remove(): Promise<void> {
    await api.context.delete({ test });
    tests.show('');
  }
</script>

<Heading
  title={report ? lab.titleOf(report.title) : 'Long context'}
  text={report &&
    `${STATUS_WORDS[report.status]}: ${count(report.done)} of ${counted(report.total, 'prompt')} in ${duration(report.seconds)}. Begun ${moment(report.created)}.`}
>
  {#if report?.status === 'running'}
    <button onclick={() => lab.attempt(() => api.context.stop({ test }))}>Stop</button>
  {:else}
    {#if report && report.status !== 'completed'}
      <button class="primary" disabled={tests.launch.running} onclick={resume}>Resume</button>
    {/if}
    <button onclick={() => (isDeleting = true)}>Delete…</button>
  {/if}
  <button onclick={() => tests.show('')}>All tests</button>
</Heading>

{#if polled.error}<Notice tone="bad" text={polled.error} />{/if}
<JobStatus job={tests.launch} {wording} />
{#if report}
  {#if report.status === 'running'}
    <ProgressLine progress={progress ?? { label: 'Testing', done: report.done, total: report.total }} />
  {:else if report.error}
    <Notice tone="bad" text={wording(report.error)} />
  {/if}
  <div class="field card">
    <h2 aria-live="polite">{report.headline}</h2>
    <p class="quiet">{report.detail}</p>
  </div>
  <HeatMap {report} bind:picked />
  {#if picked}<Replies {test} {...picked} answered={report.done} />{/if}
  <ul class="stack tight quiet small">
    {#each report.remarks as remark (remark)}<li>{remark}</li>{/each}
  </ul>
{/if}

{#if isDeleting}
  <Confirm
    title="Delete this test?"
    text="Its scores and replies go for good."
    verb="Delete"
    action={remove}
    onClose={() => (isDeleting = false)}
  />
{/if}

<style>
  h2 {
    font-size: 17px;
  }
</style>
