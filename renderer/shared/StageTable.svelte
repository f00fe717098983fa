<script lang="ts">
  import type { RunPlan } from '../../electron/api/contract.ts';
  import { count } from './format.ts';
  import Table from './Table.svelte';

  const { outline, byReward }: { outline: Pick<RunPlan, 'phases' | 'positions'>; byReward: boolean } = $props();

  const { phases = [], positions } = $derived(outline);
  const noun = $derived(byReward ? 'Phase' : 'Stage');

  function baseAt(step: number): string {
    const base = positions?.findLast(({ fromStep }) => fromStep <= step)?.rope.base;
    return base ? count(base) : 'Its own';
  }
</script>

{#if phases.length > 1}
  <Table label="{noun}s" head={[noun, 'Steps', 'Rows', ...(positions ? ['RoPE base'] : [])]}>
    {#each phases as { label, firstStep, lastStep, rows } (firstStep)}
      <tr>
        <th scope="row">{label}</th>
        <td>{count(firstStep)}–{count(lastStep)}</td>
        <td>{count(rows)}</td>
        {#if positions}<td>{baseAt(firstStep)}</td>{/if}
      </tr>
    {/each}
  </Table>
{/if}
