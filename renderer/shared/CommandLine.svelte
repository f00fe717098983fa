<script lang="ts">
  import CopyButton from './CopyButton.svelte';

  const { title, command }: { title: string; command: string } = $props();
</script>

<div class="stack">
  <div class="row">
    <p class="grow">{title}</p>
    <CopyButton label="Copy command" text={command} />
  </div>
  <pre class="well verbatim" data-text="command">{command}</pre>
</div>
