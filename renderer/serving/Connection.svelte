<script lang="ts">
  import type { Api, InputOf, ServingStatus } from '../../electron/api/contract.ts';
  import CopyButton from '../shared/CopyButton.svelte';
  import Notice from '../shared/Notice.svelte';
  import { masked } from './examples.ts';

  interface Props {
    status: ServingStatus;
    change: (changes: InputOf<Api['serving']['change']>) => Promise<void>;
  }

  const { status, change }: Props = $props();
  // Apart from the status, which is new every second, so that nothing is overwritten while it is typed.
  const port = $derived(status.port);
  const origins = $derived(status.origins.join(', '));
  let showsKey = $state(false);
</script>

<section class="list" aria-label="Connection">
  {#each status.urls as url, index (url)}
    <div class="row setting">
      <span>{index === 0 ? 'Address' : 'On the network'}</span>
      <code class="grow verbatim" data-text="address">{url}</code>
      <CopyButton label="Copy address" text={url} />
    </div>
  {:else}
    <div class="row setting">
      <span>Address</span><span class="grow quiet">Nothing listens while this is off.</span>
    </div>
  {/each}
  <div class="row wrap setting">
    <span>Key</span>
    <code class="grow verbatim" data-text="key">{showsKey ? status.key : masked(status.key)}</code>
    <button class="plain" onclick={() => (showsKey = !showsKey)}>{showsKey ? 'Hide' : 'Show'}</button>
    <button class="plain" disabled={status.byCommand} onclick={() => change({ renewKey: true })}>New key</button>
    <CopyButton label="Copy key" text={status.key} />
  </div>
  {#if !status.byCommand}
    <label class="row setting">
      <span>Keep the key</span>
      <span class="grow quiet">Otherwise each launch has a new one.</span>
      <input
        type="checkbox"
        checked={status.keepKey}
        onchange={({ currentTarget }) => change({ keepKey: currentTarget.checked })}
      />
    </label>
    <label class="row setting">
      <span>Port</span>
      <span class="grow quiet">0 takes any that is free.</span>
      <input
        type="number"
        min="0"
        max="65535"
        value={port}
        onchange={({ currentTarget }) => change({ port: Number(currentTarget.value) })}
      />
    </label>
    <label class="row setting">
      <span>Other machines</span>
      <span class="grow quiet">Listen on the network too. They get the models, and nothing else of Whetstone.</span>
      <input
        type="checkbox"
        checked={status.network}
        onchange={({ currentTarget }) => change({ network: currentTarget.checked })}
      />
    </label>
    <label class="row setting">
      <span>Web pages</span>
      <span class="grow quiet">Origins that may call it from a browser.</span>
      <input
        class="origins"
        placeholder="http://localhost:3000"
        spellcheck="false"
        value={origins}
        onchange={({ currentTarget }) => change({ origins: currentTarget.value.split(/[\s,]+/).filter(Boolean) })}
      />
    </label>
  {/if}
</section>

{#if status.network}
  <Notice
    tone="warn"
    text="Prompts, replies and the key cross the network unencrypted. Use this only on one that you trust."
  />
{/if}

<style>
  .setting > input[type='checkbox'] {
    flex: none;
  }

  .setting > input.origins {
    flex-basis: 260px;
  }
</style>
