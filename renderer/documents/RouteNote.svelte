<script lang="ts">
  import { forWindow } from '../shared/messages.ts';

  /** How Whole mode gets to the text's length. Other modes have neither. */
  const { route, warning }: { route?: string; warning?: string } = $props();
</script>

{#if route}With {route}.{/if}
{#if warning}<span class="warn">{forWindow(warning)}</span>{/if}
