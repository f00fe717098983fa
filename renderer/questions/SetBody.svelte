<script lang="ts">
  import { untrack } from 'svelte';
  import type { SetReport, Synthesised } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import { count, counted, duration } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import type { Polled } from '../shared/polled.svelte.ts';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import ExtendDialog from './ExtendDialog.svelte';
  import Funnel from './Funnel.svelte';
  import QuestionList from './QuestionList.svelte';
  import { setIn, sets } from './sets.svelte.ts';
  import { rowsSentence, STATUS_WORDS, wording } from './wording.ts';

  /** Both are fixed for as long as this is shown. */
  const { set, polled }: { set: string; polled: Polled<SetReport> } = $props();

  const reviewer = sets.reviewerOf(untrack(() => set));
  const launch = new Job<Synthesised>();
  const report = $derived(polled.value);
  /** Changes only when the list would, where `report` is new with every poll. */
  const version = $derived(report && JSON.stringify([report.drafts, report.reviewed, report.status]));
  let isExtending = $state(false);

  $effect(() => void (version && untrack(() => reviewer.refresh())));
  $effect(() => void (reviewer.changes && untrack(() => polled.refresh())));

  async function resume(total?: number): Promise<void> {
    await launch.untilStored((call) => api.questions.resume({ set, count: total }, call), setIn);
    await polled.refresh();
  }
</script>

{#if polled.error}<Notice tone="bad" text={polled.error} />{/if}
{#if report}
  {const { status, ending, kept, drafts, facts, message } = $derived(report)}
  <section class="card stack" aria-label="Progress">
    <div class="row wrap">
      <div class="grow">
        <h2 aria-live={status === 'running' ? 'off' : 'polite'}>
          {STATUS_WORDS[status]}: {count(kept)} of {counted(report.count, 'question')} kept
        </h2>
        {#if kept + report.rows + report.heldOutRows > 0}<p class="quiet">{rowsSentence(report)}</p>{/if}
      </div>
      {#if status === 'running'}
        <button onclick={() => lab.attempt(() => api.questions.stop({ set }))}>Stop</button>
      {:else if ending === 'count'}
        <button disabled={launch.running} onclick={() => (isExtending = true)}>Write more…</button>
      {:else if ending === undefined || ending === 'budget'}
        <button disabled={launch.running} onclick={() => resume()}>Resume</button>
      {/if}
    </div>
    <JobStatus job={launch} {wording} />
    {#if status === 'running'}
      <ProgressLine progress={{ label: report.activity ?? 'Writing', done: kept, total: report.count }} />
    {:else if message}
      <Notice
        tone={status === 'failed' ? 'bad' : 'warn'}
        title={ending === 'weak' ? 'This writer is too weak' : undefined}
        text={wording(message)}
      />
    {/if}
    {#if drafts > 0}
      <Funnel {report} only={reviewer.place.only} onChoose={(only?: string) => reviewer.filter(only)} />
    {/if}
    <p class="quiet small credit">
      Written by {lab.titleOf(report.writer)} in {counted(report.calls, 'call')} and {duration(report.seconds)}.
      {#if facts}
        It found {counted(facts.kept, 'fact')} in {counted(facts.passages, 'passage')}.
        {#if facts.unquoted > 0}The text did not bear out {count(facts.unquoted)} more.{/if}
      {/if}
    </p>
  </section>
  {#if drafts > 0}<QuestionList {reviewer} />{/if}
  {#if isExtending}<ExtendDialog {kept} onExtend={resume} onClose={() => (isExtending = false)} />{/if}
{/if}

<style>
  h2 {
    font-size: 17px;
  }

  .credit {
    overflow-wrap: anywhere;
  }
</style>
