<script lang="ts">
  import Globe from '@lucide/svelte/icons/globe';
  import { lab } from '../../shared/lab.svelte.ts';
  import { web } from './web.svelte.ts';
  import WebDialog from './WebDialog.svelte';

  let asks = $state(false);
  const toggle = () => (web.isOn ? lab.attempt(() => web.turnOff()) : (asks = true));
</script>

<p class="row">
  <Globe size={14} aria-hidden="true" />
  <span class="grow small verbatim" role="status">
    {web.isOn
      ? `The web is on. With a web tool ticked, searches leave this computer through ${web.address}.`
      : 'The web is off, so research stays on this computer.'}
  </span>
  <button onclick={toggle}>{web.isOn ? 'Turn the web off' : 'Turn the web on…'}</button>
</p>
{#if asks}<WebDialog onClose={() => (asks = false)} />{/if}
