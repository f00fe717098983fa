<script lang="ts">
  import type { WindowTable } from '../../electron/api/contract.ts';
  import { bytes, count, duration } from '../shared/format.ts';
  import { forWindow } from '../shared/messages.ts';
  import Table from '../shared/Table.svelte';

  interface Props {
    windows: WindowTable['windows'];
    /** The lengths to test. */
    chosen: readonly number[];
    onChoose: (lengths: number[]) => void;
  }

  const { windows, chosen, onChoose }: Props = $props();
  const toggle = (length: number): void =>
    onChoose(chosen.includes(length) ? chosen.filter((other) => other !== length) : [...chosen, length]);
</script>

<Table label="Lengths on this machine" head={['Tokens', 'Memory', 'Time to read', 'Route']}>
  {#each windows as one, index (one.tokens)}
    {const before = $derived(windows[index - 1])}
    <tr>
      <th scope="row">
        <label class="row">
          <input
            type="checkbox"
            aria-label="Test {count(one.tokens)} tokens"
            disabled={'refusal' in one}
            checked={chosen.includes(one.tokens) && !('refusal' in one)}
            onchange={() => toggle(one.tokens)}
          />
          {count(one.tokens)}
        </label>
      </th>
      {#if 'refusal' in one}
        <td colspan="3" class="quiet">{forWindow(one.refusal)}</td>
      {:else}
        <td class="figure">{bytes(one.bytes)}</td>
        <td class="figure">{duration(Math.max(1, one.seconds))}</td>
        <td>
          <p class="route">{one.description}</p>
          {#if one.warning && !(before && 'route' in before && before.warning === one.warning)}
            <p class="small warn">From here on: {forWindow(one.warning)}</p>{/if}
        </td>
      {/if}
    </tr>
  {/each}
</Table>

<style>
  th,
  .figure {
    width: 110px;
    white-space: nowrap;
  }

  th,
  td {
    padding-block: 4px;
  }

  .route::first-letter {
    text-transform: uppercase;
  }
</style>
