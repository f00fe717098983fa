<script lang="ts">
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import { untrack } from 'svelte';
  import EmptyState from '../shared/EmptyState.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import MessageBox from '../shared/MessageBox.svelte';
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
</script>

<svelte:head><title>Chat – Whetstone</title></svelte:head>

<div class="screen">
  <ConversationList />
  <div class="talk">
    {#if hasModel}
      <ChatBar {choices} />
      {#key chat.conversation.id}<Transcript />{/key}
      <div class="box">
        <MessageBox
          label="Message"
          placeholder="Write a message. Shift-Return starts a new line."
          verb="Send"
          busy={chat.job.running}
          bind:value={chat.draft}
          onSend={() => chat.send()}
          onStop={() => chat.job.cancel()}
        />
      </div>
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

  .box {
    padding: 12px 24px 18px;
  }
</style>
