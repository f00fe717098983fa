<script lang="ts">
  import Dialog from './Dialog.svelte';
  import { lab } from './lab.svelte.ts';

  interface Props {
    title: string;
    text: string;
    verb: string;
    action: () => Promise<unknown>;
    onClose: () => void;
  }

  const { title, text, verb, action, onClose }: Props = $props();

  function confirm(): void {
    void lab.attempt(action);
    onClose();
  }
</script>

<Dialog {title} {onClose} onSubmit={confirm}>
  <p>{text}</p>
  {#snippet buttons()}
    <button type="button" onclick={onClose}>Cancel</button>
    <button class="danger">{verb}</button>
  {/snippet}
</Dialog>
