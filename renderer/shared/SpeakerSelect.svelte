<script lang="ts">
  import { untrack } from 'svelte';
  import { isServerAddress } from './model-choices.ts';
  import ModelSelect from './ModelSelect.svelte';
  import ServerInput from './ServerInput.svelte';

  interface Props {
    label: string;
    /** A MODEL: weights on this machine, or the addresses of its servers. Empty while none is chosen. */
    value: string;
    /** The title of the empty value. */
    none?: string;
  }

  let { label, value = $bindable(), none }: Props = $props();

  let isServer = $state(untrack(() => isServerAddress(value)));
  let address = $state(untrack(() => (isServer ? value : '')));

  function change(server: boolean, typed = address): void {
    [isServer, address] = [server, typed];
    value = server ? typed.trim() : '';
  }
</script>

<div class="field">
  <p class="row">
    <span aria-hidden="true">{label}</span>
    <button type="button" class="link small" onclick={() => change(!isServer)}>
      <span class="unseen">{label}:</span>
      {isServer ? 'Use a model here' : 'Use a server'}
    </button>
  </p>
  {#if isServer}
    <ServerInput {label} bind:value={() => address, (typed) => change(true, typed)} />
    <p class="quiet small">
      Any OpenAI-compatible one, or several with commas between them. They are sent passages of your documents.
    </p>
  {:else}
    <ModelSelect {label} {none} bind:value />
  {/if}
</div>

<style>
  button {
    position: relative;
    font-weight: 400;
  }
</style>
