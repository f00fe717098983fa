<script lang="ts" generics="Stage extends StageOutline">
  import type { Snippet } from 'svelte';
  import type { StageOutline } from '../../electron/api/contract.ts';
  import { listed } from '../shared/format.ts';
  import Table from '../shared/Table.svelte';
  import Junction from './Junction.svelte';
  import { junctionsOf } from './lanes.ts';
  import { workOf } from './wording.ts';

  interface Props {
    stages: readonly Stage[];
    /** The headings of the columns that `cells` fills. */
    head: readonly string[];
    cells: Snippet<[Stage]>;
    isDone?: (stage: Stage) => boolean;
  }

  const { stages, head, cells, isDone = () => false }: Props = $props();
  const junctions = $derived(junctionsOf(stages));
  const lanes = $derived(1 + Math.max(0, ...junctions.map(({ lane }) => lane)));
</script>

{#snippet headings()}
  <td></td>
  {#each ['Stage', ...head] as heading, index (index)}<th scope="col">{heading}</th>{/each}
{/snippet}

<Table label="Stages" head={headings}>
  {#each junctions as junction (junction.stage.name)}
    {const { stage } = $derived(junction)}
    <tr>
      <Junction {junction} {lanes} isFilled={isDone(stage)} />
      <th scope="row">
        {stage.name}
        <p class="quiet small">
          {workOf(stage)}{stage.dependsOn.length > 0
            ? ` ${stage.kind === 'eval' ? 'on' : 'from'} ${listed(stage.dependsOn)}`
            : ''}
        </p>
      </th>
      {@render cells(stage)}
    </tr>
  {/each}
</Table>
<p class="row quiet small key" aria-hidden="true">
  <span style:--colour="var(--series-2)">Rows</span><span style:--colour="var(--series-1)">Models</span>
</p>

<style>
  td {
    padding: 0;
    background: var(--panel);
  }

  [scope='row'] {
    min-width: 170px;
  }

  th p {
    font-weight: 400;
  }

  .key {
    gap: 14px;
  }

  .key span::before {
    content: '';
    display: inline-block;
    width: 14px;
    margin-right: 6px;
    border-top: 2px solid var(--colour);
    vertical-align: middle;
  }
</style>
