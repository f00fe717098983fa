<script lang="ts">
  import type { Api, InputOf } from '../../electron/api/contract.ts';
  import { api, messageOf } from '../shared/connection.ts';
  import Heading from '../shared/Heading.svelte';
  import Notice from '../shared/Notice.svelte';
  import { Polled } from '../shared/polled.svelte.ts';
  import Connection from './Connection.svelte';
  import Offers from './Offers.svelte';
  import Traffic from './Traffic.svelte';

  const polled = new Polled(
    () => api.serving.status(),
    (value) => (value?.on ? 1000 : 4000),
  );
  const status = $derived(polled.value);
  let failure = $state<string>();

  async function change(changes: InputOf<Api['serving']['change']>): Promise<void> {
    try {
      [polled.value, failure] = [await api.serving.change(changes), undefined];
    } catch (error) {
      failure = messageOf(error);
      await polled.refresh();
    }
  }
</script>

<div class="page">
  <Heading title="Serve" text="Let other programs use your models and runs, through OpenAI’s API.">
    {#if status}
      <button
        class="plain switch"
        role="switch"
        aria-label="Serve the API"
        aria-checked={status.on}
        disabled={status.byCommand}
        onclick={() => change({ on: !status.on })}
      >
        {status.on ? 'On' : 'Off'}<span></span>
      </button>
    {/if}
  </Heading>

  {#if polled.error ?? failure ?? status?.failure}
    <Notice tone="bad" text={polled.error ?? failure ?? status?.failure} />
  {/if}
  {#if status}
    {#if status.byCommand}
      <Notice text="The command that shows this page also serves the API; its options decide how." />
    {/if}
    <Connection {status} {change} />
    <Offers {status} />
    {#if status.on || status.requests.length > 0}<Traffic {status} />{/if}
  {/if}
</div>

<style>
  button.switch {
    gap: 10px;
    color: var(--text);
  }

  span {
    width: 40px;
    height: 24px;
    padding: 2px;
    border-radius: 12px;
    background: var(--quiet);
  }

  span::before {
    content: '';
    display: block;
    width: 20px;
    height: 20px;
    border-radius: 50%;
    background: #ffffff;
  }

  [aria-checked='true'] span {
    padding-left: 18px;
    background: var(--accent-fill);
  }
</style>
