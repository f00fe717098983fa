<script lang="ts">
  /** In characters. A text only a little longer than its start is shown whole. */
  const LENGTH = { start: 320, whole: 440 };

  const { text }: { text: string } = $props();
  const characters = $derived(Array.from(text));
  let isOpen = $state(false);
</script>

{#if characters.length <= LENGTH.whole}
  {text}
{:else}
  {isOpen ? text : `${characters.slice(0, LENGTH.start).join('')}…`}
  <button type="button" class="link" aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    {isOpen ? 'Less' : 'More'}
  </button>
{/if}
