<script lang="ts">
  import type { OpenQuestion } from '../../electron/api/contract.ts';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { resume } from '../runs/launch.svelte.ts';
  import { api } from '../shared/connection.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import Notice from '../shared/Notice.svelte';

  let declined = $state(localStorage.getItem('declined')?.split(' ') ?? []);
  const offered = $derived(
    lab.runs.findLast(({ run, cutShort }) => cutShort && !declined.includes(run) && run !== navigation.run),
  );

  function decline(run: string): void {
    declined = [...declined.filter((id) => lab.runs.some((one) => one.run === id && one.cutShort)), run];
    localStorage.setItem('declined', declined.join(' '));
  }

  function accept(run: string): void {
    navigation.go('runs', run);
    void resume(run);
  }

  let interrupted = $state.raw<OpenQuestion[]>([]);
  const question = $derived(interrupted[0]);
  api.threads.interrupted().then(
    (questions) => (interrupted = questions),
    () => undefined,
  );
  // A thread that is opened says so itself.
  $effect(() => {
    const shown = shelf.current?.thread.place.thread;
    if (interrupted.some(({ thread }) => thread === shown)) dismiss(shown);
  });

  function dismiss(thread: string | undefined): void {
    interrupted = interrupted.filter((one) => one.thread !== thread);
  }

  function answerOffer(asked: OpenQuestion, goOn: boolean): void {
    const { library, thread } = asked;
    dismiss(thread);
    void (goOn ? shelf.resume(asked) : lab.attempt(() => api.threads.stop({ library, thread })));
  }
</script>

{#if lab.failure ?? offered ?? question}
  <div class="stack">
    {#if lab.failure}
      <Notice tone="bad" text={lab.failure}><button onclick={() => (lab.failure = undefined)}>Dismiss</button></Notice>
    {/if}
    {#if offered}
      {const { run, name } = $derived(offered)}
      <Notice title="“{name}” was interrupted" text="It can go on from where it was last saved.">
        <button onclick={() => decline(run)}>Not now</button>
        <button class="primary" onclick={() => accept(run)}>Resume it</button>
      </Notice>
    {/if}
    {#if question}
      <Notice title="A question was interrupted" text={question.question}>
        <button onclick={() => answerOffer(question, false)}>Not now</button>
        <button class="primary" onclick={() => answerOffer(question, true)}>Read on</button>
      </Notice>
    {/if}
  </div>
{/if}

<style>
  div {
    padding: 12px 16px 0;
  }
</style>
