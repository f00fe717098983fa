<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    help?: string;
    mistake?: string;
    /** The control, which takes these attributes. */
    children: Snippet<[{ id: string; 'aria-describedby': string; 'aria-invalid': boolean; spellcheck: false }]>;
  }

  const { label, help, mistake, children }: Props = $props();
  const id = $props.id();
</script>

<div class="field">
  <label for={id}>{label}</label>
  {@render children({ id, 'aria-describedby': `${id}-note`, 'aria-invalid': !!mistake, spellcheck: false })}
  <p id="{id}-note" class={['small', mistake ? 'bad' : 'quiet']} aria-live="polite">{mistake ?? help}</p>
</div>

<style>
  div :global([aria-invalid='true']) {
    border-color: var(--bad);
  }
</style>
