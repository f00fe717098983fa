<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import SavedList from '../shared/SavedList.svelte';
  import { chat } from './chat.svelte.ts';
</script>

<section class="stack" aria-label="Conversations">
  <div class="row head">
    <h1 class="grow">Chat</h1>
    <button class="plain" aria-label="New conversation" title="New conversation" onclick={() => chat.begin()}>
      <Plus />
    </button>
  </div>
  <SavedList
    records={chat.saved}
    current={chat.conversation.id}
    empty="Conversations are saved here."
    loss="The conversation goes for good."
    onOpen={(id: string) => chat.open(id)}
    onDelete={(id: string) => chat.remove(id)}
  />
</section>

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
</style>
