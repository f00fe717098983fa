<script lang="ts">
  import BookOpenText from '@lucide/svelte/icons/book-open-text';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import { shell } from '../shared/connection.ts';
  import EmptyState from '../shared/EmptyState.svelte';
  import Notice from '../shared/Notice.svelte';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import { shelf } from './shelf.svelte.ts';
  import TurnView from './TurnView.svelte';

  const { library }: { library: OpenLibrary } = $props();
  const { thread, details, readable } = $derived(library);

  const invitation = $derived.by(() => {
    if (readable.length > 0)
      return {
        title: `Ask “${shelf.name}”`,
        text: 'Ask for a fact, a list of every case, a count or a summary. Each quotation opens on its page.',
      };
    if (library.scan.running) return { title: 'Reading the files', text: 'You can use other screens meanwhile.' };
    return {
      title: details?.files.length ? 'None of these files gave any text' : 'No documents yet',
      text: shell ? 'Drop files or folders here.' : 'Give the path of a file or a folder.',
    };
  });

  /** An answer is read from its top, however long it grows. */
  const bringUp = (turn: HTMLElement): void => turn.parentElement?.scrollTo({ top: turn.offsetTop });
</script>

{#if thread.turns.length > 0}
  <div class="row bar">
    <h2 class="grow clipped">{shelf.name}</h2>
    <button class="plain" onclick={() => library.open()}><SquarePen />New question</button>
  </div>
{/if}
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
<div class="log" role="log" aria-label="Questions and answers" aria-busy={thread.busy} tabindex="0">
  {#each thread.turns as turn, index (index)}
    <article class="stack" {@attach bringUp}><TurnView {library} {turn} {index} /></article>
  {:else}
    <EmptyState icon={BookOpenText} {...invitation} />
  {/each}
</div>
{#if thread.error}<div class="failure"><Notice tone="bad" text={thread.error} /></div>{/if}

<style>
  .bar {
    padding: 14px 16px 8px 24px;
    border-bottom: 1px solid var(--line);
  }

  .log {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    padding-inline: max(24px, 50% - 426px);
    overflow-y: auto;
    outline-offset: -2px;
  }

  article {
    flex: none;
    gap: 12px;
    padding-block: 18px;
  }

  article:last-child {
    min-height: 100%;
  }

  .failure {
    padding: 0 24px 12px;
  }
</style>
