<script lang="ts">
  import type { RunDetails } from '../../electron/api/contract.ts';
  import Table from '../shared/Table.svelte';

  const { runs }: { runs: readonly RunDetails[] } = $props();

  const settings = $derived(
    runs.map(({ recipe }) => new Map(Object.entries(recipe).map(([key, value]) => [key, String(value)]))),
  );
  const differing = $derived(
    [...new Set(settings.flatMap((one) => [...one.keys()]))]
      .map((key) => ({ key, values: settings.map((one) => one.get(key) ?? '–') }))
      .filter(({ key, values }) => key !== 'name' && new Set(values).size > 1),
  );
</script>

{#if differing.length === 0}
  <p class="quiet">These runs have the same settings.</p>
{:else}
  <Table label="Settings that differ" even>
    {#snippet head()}
      <th scope="col">Setting that differs</th>
      {#each runs as { run, name }, index (run)}
        <th scope="col" class="clipped">
          <span aria-hidden="true" style:color="var(--series-{index + 1})">●</span>
          {name}
        </th>
      {/each}
    {/snippet}
    {#each differing as { key, values } (key)}
      <tr>
        <th scope="row">{key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}</th>
        {#each values as value, index (index)}<td class="verbatim">{value}</td>{/each}
      </tr>
    {/each}
  </Table>
{/if}
