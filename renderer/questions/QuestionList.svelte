<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Undo from '@lucide/svelte/icons/undo-2';
  import { tick } from 'svelte';
  import type { Evidence } from '../../electron/api/contract.ts';
  import type { OpenLibrary } from '../documents/open-library.svelte.ts';
  import Viewer from '../documents/Viewer.svelte';
  import { count } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import QuestionCard from './QuestionCard.svelte';
  import { PAGE, type Reviewer } from './reviewer.svelte.ts';
  import { reasonTitle } from './wording.ts';

  const { reviewer }: { reviewer: Reviewer } = $props();
  const { questions, total, offset, place } = $derived(reviewer);
  const pane = $state<Pick<OpenLibrary, 'details' | 'viewed'>>({ details: undefined, viewed: undefined });
  let list = $state<HTMLElement>();

  const KEYS: Readonly<Partial<Record<string, readonly [string, () => Promise<void>]>>> = {
    j: ['next', () => reviewer.move((position) => position + 1)],
    k: ['back', () => reviewer.move((position) => position - 1)],
    a: ['accept', () => reviewer.judge('accepted')],
    e: ['edit', () => reviewer.edit()],
    r: ['reject', () => reviewer.judge('rejected')],
    u: ['undo', () => reviewer.undo()],
  };

  async function showAfter(action: Promise<void>): Promise<void> {
    await action;
    await tick();
    const card = list?.querySelector<HTMLElement>(':scope > [aria-current="true"]');
    (card?.querySelector('textarea') ?? card)?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: 'nearest' });
  }

  function press(event: KeyboardEvent): void {
    const isTyping = event.target instanceof Element && event.target.closest('input, textarea, select, dialog, aside');
    const [, action] = KEYS[event.key.toLowerCase()] ?? [];
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    void showAfter(action());
  }

  const turn = (pages: number) => showAfter(reviewer.move(() => offset + pages * PAGE));
  const open = (at: Evidence) => (pane.viewed = { file: at.file, name: at.name, version: at.version, citation: at });
</script>

<svelte:document onkeydown={press} />

<section class="stack" aria-label="Questions">
  <div class="stack bar">
    <div class="row wrap">
      <h2>{reasonTitle(place.only ?? 'drafts')}</h2>
      <p class="grow quiet small keys">
        {#each total > 0 ? Object.entries(KEYS) : [] as [key, entry] (key)}<span>
            <kbd>{key}</kbd>
            {entry?.[0]}
          </span>{/each}
      </p>
      <button class="plain" disabled={!reviewer.canUndo} onclick={() => showAfter(reviewer.undo())}>
        <Undo />Undo
      </button>
      {#if total > PAGE}
        <button class="plain" aria-label="Earlier questions" disabled={offset === 0} onclick={() => turn(-1)}>
          <ChevronLeft />
        </button>
        <span class="quiet small">{count(offset + 1)}–{count(Math.min(total, offset + PAGE))} of {count(total)}</span>
        <button class="plain" aria-label="Later questions" disabled={offset + PAGE >= total} onclick={() => turn(1)}>
          <ChevronRight />
        </button>
      {/if}
    </div>
    {#if reviewer.error}<Notice tone="bad" text={reviewer.error} />{/if}
  </div>
  {#if questions?.length}
    <ol class="list" bind:this={list}>
      {#each questions as question, index (question.id)}
        <QuestionCard {question} position={offset + index} {reviewer} onOpen={open} />
      {/each}
    </ol>
  {:else if questions}
    <p class="quiet">None. Choose another line of the funnel to see its drafts.</p>
  {/if}
</section>

{#if pane.viewed}
  <aside aria-label="The source">
    {#key pane.viewed}<Viewer library={pane} viewed={pane.viewed} />{/key}
  </aside>
{/if}

<style>
  section {
    gap: 0;
  }

  .bar {
    position: sticky;
    /* The page's own padding. */
    top: -26px;
    z-index: 1;
    padding-block: 6px;
    background: var(--page);
  }

  .keys {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 12px;
    padding-left: 12px;
  }

  kbd {
    padding: 0 5px;
    border: 1px solid var(--edge);
    border-radius: 4px;
    font: 11px var(--mono);
    text-transform: uppercase;
  }

  ol {
    overflow: clip;
  }

  aside {
    position: fixed;
    inset: var(--title-bar) 0 0 auto;
    z-index: 1;
    display: flex;
    width: max(360px, (100vw - 216px) / 2);
    background: var(--page);
    box-shadow: -8px 0 24px rgb(0 0 0 / 0.12);
  }
</style>
