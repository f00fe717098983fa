<script lang="ts">
  let { label, value = $bindable() }: { label: string; value: string } = $props();
</script>

<input
  class="grow"
  aria-label="{label}’s address"
  placeholder="http://localhost:1234/v1#model-name"
  spellcheck="false"
  bind:value
/>
