<script lang="ts">
  import Activity from '@lucide/svelte/icons/activity';
  import Plus from '@lucide/svelte/icons/plus';
  import Server from '@lucide/svelte/icons/server';
  import Trash from '@lucide/svelte/icons/trash';
  import type { RunSummary } from '../../electron/api/contract.ts';
  import EmptyState from '../shared/EmptyState.svelte';
  import { moment } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import StatusBadge from '../shared/StatusBadge.svelte';
  import Table from '../shared/Table.svelte';
  import { wizard } from '../wizard/wizard.svelte.ts';
  import DeleteRun from './DeleteRun.svelte';
  import ImportJobDialog from './ImportJobDialog.svelte';
  import { inSeries } from './series.ts';

  let doomed = $state<RunSummary>();
  let isImporting = $state(false);

  function begin(): void {
    if (wizard.run) wizard.restart();
    navigation.go('wizard');
  }
</script>

<div class="page">
  <Heading title="Runs" text="Those started in a terminal show here too.">
    <button onclick={() => (isImporting = true)}><Server />Import a cluster job…</button>
    {#if lab.runs.length > 0}<button onclick={begin}><Plus />New fine-tune</button>{/if}
  </Heading>
  {#if lab.runs.length === 0}
    <EmptyState icon={Activity} title="No runs yet" text="Each fine-tune appears here, with its curves and its result.">
      <button class="primary" onclick={begin}>Start a fine-tune</button>
    </EmptyState>
  {:else}
    <Table label="Runs">
      {#snippet head()}
        {#each ['Name', 'Status', 'Method', 'Model', 'Started'] as title (title)}<th scope="col">{title}</th>{/each}
        <th scope="col"><span class="unseen">Delete</span></th>
      {/snippet}
      {#each inSeries(lab.runs) as series (series[0].run)}
        {#each series as summary, index (summary.run)}
          {const { run, name, status, method, model, created } = $derived(summary)}
          <tr class={{ repeat: index > 0 }}>
            <th scope="row">
              <button class="link verbatim" onclick={() => navigation.go('runs', run)}>{name}</button>
              {#if series.length > 1}<span class="badge">{index + 1} of {series.length} seeds</span>{/if}
            </th>
            <td><StatusBadge {status} /></td>
            <td class="quiet">{method?.toUpperCase()}</td>
            <td class="quiet">{model}</td>
            <td class="quiet">{created ? moment(created) : ''}</td>
            <td class="last">
              <button class="plain" aria-label="Delete {name}" onclick={() => (doomed = summary)}><Trash /></button>
            </td>
          </tr>
        {/each}
      {/each}
    </Table>
  {/if}
</div>

{#if doomed}<DeleteRun run={doomed.run} name={doomed.name} onClose={() => (doomed = undefined)} />{/if}
{#if isImporting}<ImportJobDialog onClose={() => (isImporting = false)} />{/if}

<style>
  th,
  td {
    vertical-align: middle;
  }

  .link {
    text-align: left;
  }

  .badge {
    margin-left: 6px;
  }

  .repeat {
    border-top: 0;
  }

  .repeat th {
    padding-left: 30px;
  }

  .last {
    width: 0;
    padding-block: 4px;
  }
</style>
