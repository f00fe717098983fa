<script lang="ts">
  import { api } from '../shared/connection.ts';
  import { count, moment } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { Polled } from '../shared/polled.svelte.ts';
  import Table from '../shared/Table.svelte';
  import { tests } from './tests.svelte.ts';
  import { STATUS_WORDS } from './wording.ts';

  const listing = new Polled(
    () => api.context.list(),
    () => 4000,
  );
</script>

{#if listing.error}
  <Notice tone="bad" text={listing.error} />
{:else if listing.value?.tests.length}
  <section class="stack">
    <h2>Earlier tests</h2>
    <Table label="Earlier tests" head={['Model', 'Begun', 'Status', 'Result']}>
      {#each listing.value.tests as one (one.test)}
        <tr>
          <th scope="row">
            <button class="link verbatim" onclick={() => tests.show(one.test)}>
              {one.status === 'unreadable' ? one.test : lab.titleOf(one.title)}
            </button>
          </th>
          {#if one.status === 'unreadable'}
            <td></td>
            <td colspan="2" class="bad">{STATUS_WORDS[one.status]}</td>
          {:else}
            <td>{moment(one.created)}</td>
            <td>
              {STATUS_WORDS[one.status]}{one.done < one.total ? `, ${count(one.done)} of ${count(one.total)}` : ''}
            </td>
            <td>{one.headline}</td>
          {/if}
        </tr>
      {/each}
    </Table>
  </section>
{/if}
