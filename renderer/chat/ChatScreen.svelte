<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import Square from '@lucide/svelte/icons/square';
  import { untrack } from 'svelte';
  import EmptyState from '../shared/EmptyState.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { modelChoices } from '../shared/model-choices.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import { chat } from './chat.svelte.ts';
  import ChatBar from './ChatBar.svelte';
  import ConversationList from './ConversationList.svelte';
  import Transcript from './Transcript.svelte';

  const choices = $derived(modelChoices(lab.library, lab.runs));
  const hasModel = $derived(chat.conversation.sides.every(({ model }) => model));

  $effect(() => untrack(() => void lab.attempt(() => chat.refresh())));
  $effect(() => {
    const { sides, turns } = chat.conversation;
    // A saved conversation keeps the name of a model that is gone; a new one does not.
    for (const side of turns.length > 0 ? [] : sides)
      if (!choices.some(({ value }) => value === side.model)) side.model = choices[0]?.value ?? '';
  });

  function send(event: Event): void {
    event.preventDefault();
    if (hasModel) void chat.send();
  }
</script>

<svelte:head><title>Chat – Whetstone</title></svelte:head>

<div class="screen">
  <ConversationList />
  <div class="talk">
    {#if hasModel}
      <ChatBar {choices} />
      {#key chat.conversation.id}<Transcript />{/key}
      <form class="row" onsubmit={send}>
        <textarea
          class="grow"
          aria-label="Message"
          placeholder="Write a message. Shift-Return starts a new line."
          bind:value={chat.draft}
          onkeydown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && send(event)}
          {@attach (field) => field.focus()}></textarea>
        {#if chat.job.running}
          <button type="button" aria-label="Stop answering" onclick={() => chat.job.cancel()}><Square /></button>
        {:else}
          <button class="primary" aria-label="Send" disabled={!chat.draft.trim()}><ArrowUp /></button>
        {/if}
      </form>
    {:else}
      <EmptyState icon={MessageSquare} title="No model to talk to yet" text="Download one, or fine-tune your own.">
        <button class="primary" onclick={() => navigation.go('models')}>Get a model</button>
      </EmptyState>
    {/if}
  </div>
</div>

<style>
  .screen {
    display: grid;
    flex: 1;
    grid-template-columns: clamp(150px, 20%, 210px) minmax(0, 1fr);
    min-height: 0;
  }

  .talk {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }

  form {
    align-items: end;
    padding: 12px 24px 18px;
  }

  textarea {
    padding: 8px 12px;
    border-radius: var(--card-radius);
  }

  form button {
    width: 37px;
    height: 37px;
    padding: 0;
    border-radius: 50%;
  }
</style>
