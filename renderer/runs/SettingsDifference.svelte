<script lang="ts">
  import Table from '../shared/Table.svelte';
  import { flagOf, settingText } from './changes.ts';
  import { describeBand } from './gate.ts';
  import type { Side } from './overlays.svelte.ts';

  const { sides }: { sides: readonly Side[] } = $props();

  const runs = $derived(sides.filter(({ feed }) => feed.details));
  const settings = $derived(
    runs.map(({ feed, members }) => {
      const { recipe, bandChanges } = feed.details ?? {};
      const moves = bandChanges?.map(({ step, band }) => `${describeBand(band)} from step ${step}`);
      return new Map([
        ...Object.entries(recipe ?? {}).map(([key, value]) => [key, settingText(value)] as const),
        ['seed', members.map(({ details }) => details?.recipe.seed).join(', ')],
        ['splitSeed', String(recipe?.splitSeed ?? recipe?.seed)],
        ['bandMoved', moves?.join('; ') ?? '–'],
      ]);
    }),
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
      {#each runs as { feed, title, colour } (feed.run)}
        <th scope="col" class="clipped">
          <span aria-hidden="true" style:color="var({colour})">●</span>
          {title}
        </th>
      {/each}
    {/snippet}
    {#each differing as { key, values } (key)}
      <tr>
        <th scope="row">{flagOf(key)}</th>
        {#each values as value, index (index)}<td class="verbatim">{value}</td>{/each}
      </tr>
    {/each}
  </Table>
{/if}
