<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';

  const { label, text }: { label: string; text: string } = $props();
  let copied = $state<string>();

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    copied = text;
  }
</script>

<button type="button" onclick={copy}>
  {#if copied === text}<Check />Copied{:else}<Copy />{label}{/if}
</button>
