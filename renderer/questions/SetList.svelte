<script lang="ts">
  import type { SetSummary } from '../../electron/api/contract.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import StoredRow from '../shared/StoredRow.svelte';
  import Table from '../shared/Table.svelte';
  import { sets } from './sets.svelte.ts';
  import { STATUS_WORDS } from './wording.ts';

  const { summaries }: { summaries: readonly SetSummary[] } = $props();
</script>

<section class="stack">
  <h2>Your sets</h2>
  <Table label="Question sets" head={['Set', 'Writer', 'Begun', 'Status']}>
    {#each summaries as summary (summary.set)}
      <StoredRow
        {summary}
        title={sets.titleOf(summary.title)}
        detail={lab.titleOf(summary.writer ?? '')}
        statusWords={STATUS_WORDS}
        onOpen={() => sets.show(summary.set)}
      />
    {/each}
  </Table>
</section>
