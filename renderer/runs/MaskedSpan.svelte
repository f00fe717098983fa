<script lang="ts">
  import EyeOff from '@lucide/svelte/icons/eye-off';
  import Excerpt from '../shared/Excerpt.svelte';
  import { counted } from '../shared/format.ts';

  /** Without pieces it is the legend's sample. */
  const { pieces }: { pieces?: readonly string[] } = $props();
</script>

<div class="small quiet masked">
  <strong class="row">
    <EyeOff size={12} aria-hidden="true" />Masked{pieces ? `, ${counted(pieces.length, 'token')}` : ''}
  </strong>
  {#if pieces}<p class="verbatim"><Excerpt text={pieces.join('').trim()} /></p>{/if}
</div>

<style>
  .masked {
    margin-block: 3px;
    padding: 2px 8px;
    border: 1px dashed var(--quiet);
    border-radius: var(--radius);
    background: var(--panel);
  }

  strong {
    gap: 4px;
  }

  p {
    font-style: italic;
  }
</style>
