<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import type { ReadingPlan } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import { count, counted } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import MessageBox from '../shared/MessageBox.svelte';
  import { forWindow } from '../shared/messages.ts';
  import { isServerAddress } from '../shared/model-choices.ts';
  import ModelSelect from '../shared/ModelSelect.svelte';
  import { navigation } from '../shared/navigation.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import ServerInput from '../shared/ServerInput.svelte';
  import { onceSettled } from '../shared/settled.ts';
  import { choices } from './choices.svelte.ts';
  import ModePicker from './ModePicker.svelte';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import { isLocal } from './research/options.ts';
  import RouteNote from './RouteNote.svelte';
  import { about, MODES } from './wording.ts';

  /** Stands in for a question, so that the modes have their times before one is typed. */
  const ANY_QUESTION = 'Who signed it?';

  const { library }: { library: OpenLibrary } = $props();
  const { thread, readable, chosen } = $derived(library);

  let showsModes = $state(false);
  const planner = new Job<ReadingPlan>();
  /** The last one stays while the next is made. */
  let plan = $state.raw<ReadingPlan>();
  const question = $derived(library.draft.trim());
  const lacksAddress = $derived(choices.onServer && !isServerAddress(choices.model));
  const canPlan = $derived(!choices.onServer && choices.model !== '' && readable.length > 0);
  const wantsPlan = $derived(canPlan && (question !== '' || showsModes));
  const planned = $derived(plan?.modes[choices.mode === 'auto' ? plan.mode : choices.mode]);
  const usesWeb = $derived((choices.mode === 'research' || choices.mode === 'auto') && !choices.tools.every(isLocal));

  $effect(() => {
    if (!wantsPlan) return void (plan = undefined);
    const request = { ...library.requestFor(question || ANY_QUESTION), mode: 'auto' } as const;
    const callOff = onceSettled(async (signal) => {
      const made = await planner.run('Planning', (call) => api.reading.plan(request, call));
      if (!signal.aborted) plan = made;
    });
    return () => {
      callOff();
      planner.reset();
    };
  });

  function send(): void {
    if (lacksAddress) return;
    showsModes = false;
    void library.send();
  }
</script>

{#if readable.length > 0 || thread.busy}
  <div class="stack composer">
    {#if choices.model || choices.onServer}
      {#if showsModes}<ModePicker {plan} hasQuestion={question !== ''} />{/if}
      <div class="row wrap">
        <span class="row model">
          {#if choices.onServer}
            <ServerInput label="Model" bind:value={choices.model} />
          {:else}
            <ModelSelect label="Model" bind:value={choices.model} />
          {/if}
        </span>
        <button aria-expanded={showsModes} onclick={() => (showsModes = !showsModes)}>
          Read: {MODES[choices.mode].title}{#if showsModes}<ChevronDown />{:else}<ChevronUp />{/if}
        </button>
        <label class="row"><input type="checkbox" bind:checked={choices.perFile} />One row for each file</label>
        <button class="link small" onclick={() => (choices.onServer = !choices.onServer)}>
          {choices.onServer ? 'Use a model here' : 'Use a server'}
        </button>
      </div>
      <MessageBox
        label="Question"
        placeholder={thread.turns.length > 0 ? 'Ask a follow-up' : 'Ask a question'}
        verb="Ask"
        busy={thread.busy}
        bind:value={library.draft}
        onSend={send}
        onStop={() => thread.stop()}
      />
      <p class="small quiet forecast">
        {#if chosen.length > 0}
          <strong>Only {count(chosen.length)} of {counted(readable.length, 'file')}.</strong>
          <button class="link" onclick={() => library.ticked.clear()}>Ask all</button>
        {:else if readable.length > 0}
          {readable.length > 1 ? `All ${count(readable.length)} files.` : `In ${readable[0]?.name}.`}
        {/if}
        {#if lacksAddress}
          <strong class="warn">Type the address of an OpenAI-compatible server, from http:// on.</strong>
        {:else if choices.onServer}
          <strong class="warn">
            {choices.mode === 'sweep' || choices.perFile ? 'All the text is' : 'The passages that it finds are'} sent to the
            server.
          </strong>
        {/if}
        {#if usesWeb}<strong class="warn">Web searches leave this computer.</strong>{/if}
        {#if planner.error}
          <span class="bad">{forWindow(planner.error)}</span>
        {:else if question && plan && planned}
          {#if 'refusal' in planned}
            <span class="bad">{forWindow(planned.refusal)}</span>
          {:else if choices.mode === 'auto'}
            {MODES[plan.mode].title}, {about(planned.seconds)}. {forWindow(plan.reason)}
          {:else}
            {MODES[choices.mode].title}, {about(planned.seconds)}.
          {/if}
          {#if 'seconds' in planned}<RouteNote {...planned} />{/if}
        {/if}
      </p>
    {:else}
      <Notice title="No model to read with yet" text="Download one; it then runs on this computer.">
        <button class="primary" onclick={() => navigation.go('models')}>Get a model</button>
        <button onclick={() => (choices.onServer = true)}>Use a server</button>
      </Notice>
    {/if}
  </div>
{/if}

<style>
  .composer {
    gap: 8px;
    padding: 12px max(24px, 50% - 426px) 10px;
    border-top: 1px solid var(--line);
  }

  .model {
    flex: 1 1 140px;
    min-width: 0;
    max-width: 280px;
  }

  /* Room for two lines, so that the question does not move as it is typed. */
  .forecast {
    min-height: 2lh;
    overflow-wrap: anywhere;
  }
</style>
