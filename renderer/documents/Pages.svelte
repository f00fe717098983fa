<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { untrack } from 'svelte';
  import type { SourceDocument } from '../../electron/api/contract.ts';
  import { count } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import Segments from '../shared/Segments.svelte';
  import PagePicture from './PagePicture.svelte';
  import PageText from './PageText.svelte';
  import { findWords, partAt, partsOf, type Mark } from './text-parts.ts';
  import { plainly } from './wording.ts';

  interface Props {
    source: SourceDocument;
    cited: Mark | undefined;
    /** Where to open if the passage is gone. */
    page: number | undefined;
    /** The file no longer looks like this text. */
    isFormer: boolean;
  }

  const { source, cited, page, isFormer }: Props = $props();

  let mark = $state.raw(untrack(() => cited));
  const starts = $derived(partsOf(source, mark));
  /** From 1. */
  let number = $state(untrack(() => (mark ? partAt(starts, mark.start) + 1 : Math.min(page ?? 1, starts.length))));
  let view = $state<'page' | 'text'>(untrack(() => (cited ? 'page' : 'text')));
  let words = $state('');
  let isMissing = $state(false);

  const noun = $derived(source.pages.length > 0 ? 'Page' : 'Part');
  const range = $derived({ start: starts[number - 1] ?? 0, end: starts[number] ?? source.text.length });
  const here = $derived.by(() => {
    const part = mark && { start: Math.max(mark.start, range.start), end: Math.min(mark.end, range.end) };
    return part && part.start < part.end ? part : undefined;
  });
  const hasPicture = $derived(!isFormer && (/\.pdf$/i.test(source.file) || source.scanned.length > 0));

  function turnTo(wanted: number | null): void {
    if (wanted) number = Math.min(starts.length, Math.max(1, Math.round(wanted)));
  }

  function find(event: SubmitEvent): void {
    event.preventDefault();
    const found = findWords(source.text, words, here ? here.start + 1 : range.start);
    isMissing = !found && words.trim() !== '';
    if (!found) return;
    mark = found;
    number = partAt(starts, found.start) + 1;
  }
</script>

<div class="row wrap tools">
  {#if starts.length > 1}
    <span class="row turner">
      <button class="plain" aria-label="Earlier {noun.toLowerCase()}" disabled={number <= 1} onclick={() => number--}>
        <ChevronLeft />
      </button>
      <input type="number" aria-label={noun} min="1" max={starts.length} bind:value={() => number, turnTo} />
      <span class="quiet">of {count(starts.length)}</span>
      <button
        class="plain"
        aria-label="Later {noun.toLowerCase()}"
        disabled={number >= starts.length}
        onclick={() => number++}
      >
        <ChevronRight />
      </button>
    </span>
  {/if}
  <form class="row grow" onsubmit={find}>
    <input
      class="grow"
      aria-label="Find in this file"
      placeholder="Find"
      bind:value={words}
      oninput={() => (isMissing = false)}
    />
    <span class="small bad" role="status">{isMissing ? 'Not here' : ''}</span>
  </form>
  {#if hasPicture}
    <Segments
      label="View"
      options={[
        ['page', 'Page'],
        ['text', 'Text'],
      ]}
      bind:value={view}
    />
  {/if}
</div>

{#key number}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
  <div class="stack sheet" role="document" aria-label="{noun} {number}" tabindex="0">
    {#each source.unread.filter((part) => (part.page ?? 1) === number) as { reason }, index (index)}
      <Notice tone="warn" title="Not read" text={plainly(reason)} />
    {/each}
    {#if source.scanned.includes(number)}<p class="small quiet">Read by OCR, so its text may hold mistakes.</p>{/if}
    {#snippet text()}<PageText text={source.text} {range} mark={here} />{/snippet}
    {#if hasPicture && view === 'page'}
      <PagePicture {source} page={number} mark={here} otherwise={text} />
    {:else}
      {@render text()}
    {/if}
  </div>
{/key}
{#if here && mark && mark.end > range.end}
  <p class="onward"><button class="link" onclick={() => number++}>The passage goes on over the page</button></p>
{/if}

<style>
  .tools {
    padding: 0 16px 10px;
    border-bottom: 1px solid var(--line);
  }

  .turner {
    gap: 4px;
    margin-left: -7px;
  }

  [type='number'] {
    width: 48px;
    padding-inline: 2px;
    text-align: center;
    appearance: textfield;
  }

  ::-webkit-inner-spin-button {
    display: none;
  }

  form {
    flex-basis: 80px;
    white-space: nowrap;
  }

  .sheet {
    position: relative;
    flex: 1;
    grid-auto-rows: max-content;
    padding: 16px;
    overflow: auto;
    outline-offset: -2px;
  }

  .onward {
    padding: 8px 16px;
    border-top: 1px solid var(--line);
    text-align: center;
  }
</style>
