<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy';
  import type { Snippet } from 'svelte';
  import type { Answer, Turn } from '../../electron/api/contract.ts';
  import { count, duration, listed } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { forWindow } from '../shared/messages.ts';
  import Reasoning from '../shared/Reasoning.svelte';
  import AnswerTable from './AnswerTable.svelte';
  import CitationList from './CitationList.svelte';
  import Marker from './Marker.svelte';
  import MemoryView from './MemoryView.svelte';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import KeptTrace from './research/KeptTrace.svelte';
  import StripView from './StripView.svelte';
  import Unread from './Unread.svelte';
  import { MODES, placeOf, plainly, share, withMarkers } from './wording.ts';

  const NAMED_AT_ONCE = 3;

  interface Props {
    library: OpenLibrary;
    answer: Answer;
    request: Turn['request'];
    /** What can be done to read more. */
    next: Snippet;
  }

  const { library, answer, request, next }: Props = $props();
  const { citations, coverage, unread, understood, reasoning, memory, research, seconds } = $derived(answer);
  // Research that found nothing names the option that may help.
  const text = $derived(research && !answer.found ? plainly(answer.answer) : answer.answer);
  const hasTable = $derived((answer.rows ?? answer.items ?? []).length > 0);
  let copied = $state(false);

  const unreadNames = $derived.by(() => {
    const names = unread.slice(0, NAMED_AT_ONCE).map(({ name, page }) => (page ? `page ${page} of ${name}` : name));
    return listed(unread.length > names.length ? [...names, `${count(unread.length - names.length)} more`] : names);
  });

  async function copy(): Promise<void> {
    const sources = citations.map((citation, index) => `[${index + 1}] ${placeOf(citation)}: “${citation.quote}”`);
    await navigator.clipboard.writeText([text, ...sources, `${share(coverage)} of the text was read.`].join('\n\n'));
    copied = true;
  }
</script>

{#snippet marker(index: number)}
  {const citation = $derived(citations[index])}
  {#if citation}<Marker {library} {citation} number={index + 1} />{/if}
{/snippet}

{#if understood && understood !== request.question}<p class="small quiet verbatim">Understood as: {understood}</p>{/if}
{#if reasoning}<Reasoning text={reasoning} />{/if}
<p class="verbatim prose" data-text="answer">
  {#each withMarkers(text, citations.length) as part, index (index)}
    {#if typeof part === 'number'}{@render marker(part)}{:else}{part}{/if}
  {/each}
</p>
{#if answer.cutOff}<p class="quiet small">The reply was cut off at its longest allowed length.</p>{/if}
{#if hasTable}<AnswerTable {answer} question={request.question} {marker} />{/if}
{#if research}<KeptTrace trace={research.trace} ended={{ research, seconds }} />{/if}

<section class="stack well" aria-label="What was read">
  <p class="row">
    <strong>{coverage < 1 ? `Read ${share(coverage)} of the text` : 'Read all of the text'}</strong>
    <span class="grow clipped small quiet" title={forWindow(answer.reason)}>
      {MODES[answer.mode].title} · {duration(seconds)} · {lab.shortTitleOf(request.model)}
    </span>
    <button class="plain small copy" onclick={copy} onblur={() => (copied = false)}>
      <Copy />{copied ? 'Copied' : 'Copy'}<span class="unseen"> the answer with its sources</span>
    </button>
  </p>
  <StripView strip={answer.strip} />
  {#if unread.length > 0}<Unread title="Not read in full: {unreadNames}" parts={unread} />{/if}
  {#if memory}
    <details class="small">
      <summary class="quiet">The memory at the end</summary>
      <MemoryView {...memory} />
    </details>
  {/if}
</section>
{@render next()}
{#if citations.length > 0}<CitationList {library} {citations} />{/if}

<style>
  section {
    gap: 4px;
  }

  summary {
    font-weight: 400;
  }

  strong {
    white-space: nowrap;
  }

  .copy {
    margin: -4px -6px;
  }
</style>
