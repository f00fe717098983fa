<script lang="ts">
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import RotateCcw from '@lucide/svelte/icons/rotate-ccw';
  import EmptyState from '../shared/EmptyState.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import Reasoning from '../shared/Reasoning.svelte';
  import { chat } from './chat.svelte.ts';
  import Markdown from './Markdown.svelte';

  const NEAR_END = 60;

  const { turns } = $derived(chat.conversation);
  const { progress, notices } = $derived(chat.job);

  /** Follows a growing answer, unless the user has scrolled up to read. */
  function followEnd(log: HTMLElement) {
    let knownEnd = 0;
    const observer = new ResizeObserver(() => {
      if (log.scrollTop + NEAR_END >= knownEnd) log.scrollTop = log.scrollHeight;
      knownEnd = log.scrollHeight - log.clientHeight;
    });
    // The log itself shrinks as a long message is typed.
    for (const part of [log, ...log.children]) observer.observe(part);
    return () => observer.disconnect();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
<div class="log" role="log" aria-label="Conversation" aria-busy={chat.job.running} tabindex="0" {@attach followEnd}>
  <div class="stack turns">
    {#each turns as { prompt, answers }, turn (turn)}
      <p class="verbatim prompt"><span class="unseen">You: </span>{prompt}</p>
      <div class="answers">
        {#each answers as { model, text, reasoning, cutOff }, side (side)}
          {const writing = $derived(chat.job.running && turn === turns.length - 1 && side === chat.writing)}
          <article class="stack">
            <p class="quiet small clipped">{lab.shortTitleOf(model)}</p>
            {#if reasoning}<Reasoning text={reasoning} goesOn={writing && !text} />{/if}
            <Markdown {text} />
            {#if writing && !text && !reasoning && progress}
              {#if progress.total}<ProgressLine {progress} />{:else}<p class="quiet">{progress.label}…</p>{/if}
            {/if}
            {#if cutOff}<p class="quiet small">Cut off. “Longest reply” in the settings allows more.</p>{/if}
          </article>
        {/each}
      </div>
    {:else}
      <EmptyState
        icon={MessageSquare}
        title="Ask anything"
        text="The model runs on this computer, and nothing leaves it."
      />
    {/each}
    {#each new Set(notices) as text (text)}<Notice tone="warn" {text} />{/each}
    {#if chat.job.error}<Notice tone="bad" text={chat.job.error} />{/if}
    {#if turns.length > 0 && !chat.job.running}
      <p><button class="plain" onclick={() => chat.answerAgain()}><RotateCcw />Answer again</button></p>
    {/if}
  </div>
</div>

<style>
  .log {
    position: relative;
    flex: 1;
    overflow-y: auto;
    outline-offset: -2px;
  }

  .turns {
    gap: 16px;
    max-width: 900px;
    margin: auto;
    padding: 20px 24px 4px;
    font-size: 14px;
  }

  .prompt {
    justify-self: end;
    max-width: 80%;
    padding: 7px 13px;
    border-radius: 15px;
    background: var(--accent-wash);
  }

  .answers {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    gap: 20px;
  }

  article {
    gap: 4px;
  }

  article + article {
    padding-left: 20px;
    border-left: 1px solid var(--line);
  }

  button {
    margin-left: -8px;
    font-size: 12px;
  }
</style>
