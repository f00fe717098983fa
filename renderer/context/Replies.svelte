<script lang="ts">
  import type { Selection, Trial } from '../../electron/api/contract.ts';
  import { api, messageOf } from '../shared/connection.ts';
  import { percent } from '../shared/format.ts';
  import Notice from '../shared/Notice.svelte';
  import Paged from '../shared/Paged.svelte';
  import Table from '../shared/Table.svelte';

  interface Props {
    test: string;
    title: string;
    selection: Selection;
    /** How many replies the whole test has, so that new ones are fetched. */
    answered: number;
  }

  const { test, title, selection, answered }: Props = $props();
  let trials = $state.raw<Trial[]>([]);
  let error = $state<string>();
  /** Changes only with the count, where `answered` is set anew by every report. */
  const version = $derived(answered);

  $effect(() => {
    if (version === 0) return;
    const controller = new AbortController();
    const { signal } = controller;
    api.context.replies({ test, ...selection }).then(
      (replies) => signal.aborted || ([trials, error] = [replies, undefined]),
      (failure: unknown) => signal.aborted || (error = messageOf(failure)),
    );
    return () => controller.abort();
  });
</script>

<section class="stack">
  {#key title}<h2 {@attach (heading) => heading.scrollIntoView({ block: 'nearest' })}>{title}</h2>{/key}
  {#if error}<Notice tone="bad" text={error} />{/if}
  <Paged items={trials} page={20}>
    {#snippet children(shown: Trial[])}
      <Table label="Replies" head={['Question', 'Wanted', 'Reply']} even>
        {#each shown as { question, depth, wanted, reply, score, cutOff }, index (index)}
          <tr>
            <td class="verbatim">
              {question}{#if depth !== undefined}<p class="quiet small">Depth {percent(depth)}</p>{/if}
            </td>
            <td class="verbatim">{wanted.join(', ')}</td>
            <td>
              <p class="verbatim">{reply}</p>
              <span class={['badge', score === 1 ? 'good' : score > 0 ? 'warn' : 'bad']}>
                {score === 1 ? 'Right' : score > 0 ? `${percent(score)} right` : 'Wrong'}{cutOff ? ', cut off' : ''}
              </span>
            </td>
          </tr>
        {/each}
      </Table>
    {/snippet}
  </Paged>
</section>

<style>
  h2 {
    scroll-margin-bottom: 200px;
  }
</style>
