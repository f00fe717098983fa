<script lang="ts">
  import { messageOf } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import Notice from '../shared/Notice.svelte';

  interface Props {
    title: string;
    verb: string;
    name?: string;
    action: (name: string) => Promise<unknown>;
    onClose: () => void;
  }

  let { title, verb, name = '', action, onClose }: Props = $props();
  let refusal = $state<string>();

  function submit(): void {
    action(name).then(onClose, (error: unknown) => (refusal = messageOf(error)));
  }
</script>

<Dialog {title} {onClose} onSubmit={submit}>
  <input aria-label="Name" maxlength="100" bind:value={name} onfocus={({ currentTarget }) => currentTarget.select()} />
  {#if refusal}<Notice tone="bad" text={refusal} />{/if}
  {#snippet buttons()}
    <button type="button" onclick={onClose}>Cancel</button>
    <button class="primary" disabled={!name.trim()}>{verb}</button>
  {/snippet}
</Dialog>
