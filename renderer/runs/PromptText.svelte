<script lang="ts">
  const { prompt }: { prompt: string } = $props();
  /** A question about a text comes after it, and the text can be many pages. */
  const [, text, question] = $derived(/^(.+)\n\n([^\n]+[?？])$/s.exec(prompt) ?? []);
  let isOpen = $state(false);
</script>

{#if text}
  <p class="verbatim">{isOpen ? prompt : question}</p>
  <button class="link small" aria-expanded={isOpen} onclick={() => (isOpen = !isOpen)}>
    {isOpen ? 'Hide' : 'Show'} its text
  </button>
{:else}
  <p class="verbatim">{prompt}</p>
{/if}
