<script lang="ts">
  import type { Turn } from '../../electron/api/contract.ts';
  import { counted, fileName } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import AnswerView from './AnswerView.svelte';
  import { choices } from './choices.svelte.ts';
  import LiveView from './LiveView.svelte';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import type { Request } from './open-thread.svelte.ts';
  import KeptTrace from './research/KeptTrace.svelte';
  import { NO_OPTIONS } from './research/options.ts';
  import { about, plainly, share } from './wording.ts';

  const { library, turn, index }: { library: OpenLibrary; turn: Turn; index: number } = $props();
  const { thread } = $derived(library);
  const { request, state: standing, answer, error, trace } = $derived(turn);
  const { files = [] } = $derived(request);
  const live = $derived(thread.live?.turn === index ? thread.live : undefined);
  const notices = $derived(live?.notices ?? (thread.notices?.turn === index ? thread.notices.messages : []));

  /** Another model or mode may be the cure, but a read that was going on from an answer keeps its mode. */
  const retried = $derived({
    model: choices.model || request.model,
    ...(!answer && { mode: choices.mode, ...choices.researchOptions }),
  });
  /** Research keeps nothing to go on from. */
  const startsAfresh = $derived(request.mode === 'research' || trace !== undefined);
  const resume = $derived(startsAfresh ? 'Start again' : 'Read on');
  const again = (change: Partial<Request> = {}) => thread.ask({ ...request, ...change }, index);
</script>

{#snippet action(label: string, change?: Partial<Request>)}
  <button class="primary" disabled={thread.busy} onclick={() => again(change)}>{label}</button>
{/snippet}

{#snippet next()}
  {#if standing === 'failed'}
    <Notice tone="bad" text={plainly(error ?? '')}>
      {@render action('Try again', retried)}
    </Notice>
  {:else if standing === 'reading'}
    <Notice
      title="This read was interrupted"
      text={startsAfresh ? undefined : 'It can go on from where it was last saved.'}
    >
      {@render action(resume)}
    </Notice>
  {:else if standing === 'stopped'}
    <Notice text={answer ? `Stopped. This is the answer from ${share(answer.coverage)} of the text.` : 'Stopped.'}>
      {@render action(resume)}
    </Notice>
  {:else if answer?.offer}
    <p>
      <button
        class={{ primary: !answer.found }}
        disabled={thread.busy}
        onclick={() => again({ mode: answer.offer?.mode, ...NO_OPTIONS })}
      >
        Read everything ({about(answer.offer.seconds)})
      </button>
    </p>
  {/if}
{/snippet}

<div class="question">
  <p class="verbatim"><span class="unseen">You: </span>{request.question}</p>
  {#if files.length > 0}
    <span class="small quiet">Only {files.length > 1 ? counted(files.length, 'file') : fileName(files[0] ?? '')}</span>
  {/if}
</div>
{#if live}
  <LiveView {live} />
{:else if answer}
  <AnswerView {library} {answer} {request} {next} />
{:else}
  {@render next()}
  {#if trace}<KeptTrace {trace} />{/if}
{/if}
{#each notices as text, at (at)}
  <Notice tone="warn" text={plainly(text)} />
{/each}

<style>
  .question {
    display: grid;
    justify-items: end;
    gap: 2px;
    margin-left: 15%;
    overflow-wrap: anywhere;
  }

  .question p {
    padding: 7px 13px;
    border-radius: 15px;
    background: var(--accent-wash);
    font-size: 14px;
  }
</style>
