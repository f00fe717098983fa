<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Trash from '@lucide/svelte/icons/trash';
  import type { RecordSummary } from '../../electron/api/contract.ts';
  import Confirm from '../shared/Confirm.svelte';
  import { chat } from './chat.svelte.ts';

  let doomed = $state<RecordSummary>();
</script>

<section class="stack" aria-label="Conversations">
  <div class="row head">
    <h1 class="grow">Chat</h1>
    <button class="plain" aria-label="New conversation" title="New conversation" onclick={() => chat.begin()}>
      <Plus />
    </button>
  </div>
  <ul class="stack tight">
    {#each chat.saved as summary (summary.id)}
      {const { id, title } = $derived(summary)}
      <li class="row">
        <button class="entry grow" aria-current={id === chat.conversation.id} onclick={() => chat.open(id)}>
          <span class="clipped" {title}>{title}</span>
        </button>
        <button class="plain" aria-label="Delete {title}" onclick={() => (doomed = summary)}><Trash /></button>
      </li>
    {:else}
      <li class="quiet small head">Conversations are saved here.</li>
    {/each}
  </ul>
</section>

{#if doomed}
  {const { id, title } = $derived(doomed)}
  <Confirm
    title="Delete “{title}”?"
    text="The conversation goes for good."
    verb="Delete"
    action={() => chat.remove(id)}
    onClose={() => (doomed = undefined)}
  />
{/if}

<style>
  section {
    padding: 14px 8px;
    border-right: 1px solid var(--line);
    overflow-y: auto;
  }

  h1 {
    font-size: 15px;
  }

  .head {
    padding-left: 9px;
  }

  li {
    gap: 0;
  }

  li:not(:hover, :focus-within) .plain {
    width: 0;
    padding: 0;
    border: 0;
    overflow: hidden;
  }
</style>
