<script lang="ts">
  import { onDestroy } from 'svelte';
  import { messageOf } from '../../shared/connection.ts';
  import Dialog from '../../shared/Dialog.svelte';
  import Notice from '../../shared/Notice.svelte';
  import ProgressLine from '../../shared/ProgressLine.svelte';
  import { web } from './web.svelte.ts';

  const { onClose }: { onClose: () => void } = $props();

  let address = $state('');
  let isTrying = $state(false);
  let refusal = $state<string>();
  // A slow server must not turn the web on after the user has cancelled.
  const closing = new AbortController();
  onDestroy(() => closing.abort());

  async function turnOn(): Promise<void> {
    [isTrying, refusal] = [true, undefined];
    await web.turnOn(address, closing.signal).then(onClose, (error: unknown) => (refusal = messageOf(error)));
    isTrying = false;
  }
</script>

<Dialog title="Let research use the web" {onClose} onSubmit={turnOn}>
  <Notice
    tone="warn"
    title="Searches will leave this computer"
    text="The model writes them, and they can hold words from your question and your documents. They go to your SearXNG and on to its search engines. Pages that the model reads are fetched from their own sites."
  />
  <label class="field">
    Address of your SearXNG
    <input placeholder="http://localhost:8888" spellcheck="false" bind:value={address} />
  </label>
  <p class="quiet small">SearXNG is a search server that you run yourself. One search is sent now, to check it.</p>
  {#if isTrying}<ProgressLine progress={{ label: 'Trying a search' }} />{/if}
  {#if refusal}<Notice tone="bad" text={refusal} />{/if}
  {#snippet buttons()}
    <button type="button" onclick={onClose}>Cancel</button>
    <button class="primary" disabled={!address.trim() || isTrying}>Turn on</button>
  {/snippet}
</Dialog>
