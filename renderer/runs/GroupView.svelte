<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import type { ShownGroup, ShownReply } from '../../electron/api/contract.ts';
  import { counted, figure, signed } from '../shared/format.ts';
  import Paged from '../shared/Paged.svelte';
  import { callsOf, FATES, folded, type Folded } from './replies.ts';
  import ReplyView from './ReplyView.svelte';

  interface Props {
    group: ShownGroup;
    /** Off for replies that were only sampled, which have no advantage and no fate. */
    trained?: boolean;
    /** What each part of an agent's reply is. */
    callName?: string;
  }

  const { group, trained = true, callName = 'Call' }: Props = $props();
  const replies = $derived(folded(group.replies));
  const hasParts = $derived(new Set(group.replies.flatMap(({ components }) => Object.keys(components))).size > 1);

  const notesOn = ({ components, penalty, cutOff }: ShownReply): string[] => [
    ...(hasParts ? Object.entries(components).map(([name, value]) => `${name} ${figure(value)}`) : []),
    ...(penalty === 0 ? [] : [`penalty for length ${figure(penalty)}`]),
    ...(cutOff ? ['cut off'] : []),
  ];
</script>

<article class="card stack" aria-label="Replies to line {group.line}">
  <header class="field">
    <p class="row wrap small">
      <span class="quiet grow">Line {group.line} · {counted(group.promptTokens, 'token')}</span>
      {#if group.task}<span class="badge clipped" title="Its task">{group.task}</span>{/if}
      {#if group.carried}<span class="badge" title="A hard question from an earlier phase">Carried over</span>{/if}
      {#if group.flat}<span class="badge warn">Flat: all earned the same</span>{/if}
    </p>
    <p class="verbatim">{group.question}</p>
    {#if group.reference}<p class="verbatim">
        <span class="quiet">Wanted:</span> <strong>{group.reference}</strong>
      </p>{/if}
  </header>
  <Paged items={replies} page={16}>
    {#snippet children(shown: Folded[])}
      <table>
        <thead>
          <tr>
            <th scope="col">Reply</th>
            <th scope="col" class="number">Reward</th>
            {#if trained}
              <th scope="col" class="number" title="How much better it did than its group">Advantage</th>
              <th scope="col" class="fate">What it taught</th>
            {/if}
          </tr>
        </thead>
        <tbody>
          {#each shown as { reply, times }, index (index)}
            {const { pieces, entropies, calls, reward, advantage, fate, failure } = $derived(reply)}
            {const notes = $derived(notesOn(reply))}
            <tr class={{ gated: trained && fate === 'gated' }}>
              <td>
                <div class="row reply">
                  <div class="grow">
                    {#if calls}
                      <Paged items={callsOf(reply)} page={6}>
                        {#snippet children(some)}
                          <ol class="stack calls" aria-label="The agent's calls">
                            {#each some as call, place (place)}
                              <li>
                                <p class="quiet small">{callName} {place + 1} of {calls.length}</p>
                                <ReplyView {...call} />
                              </li>
                            {/each}
                          </ol>
                        {/snippet}
                      </Paged>
                    {:else}
                      <ReplyView {pieces} {entropies} />
                    {/if}
                  </div>
                  {#if times > 1}<span class="badge" title="{times} identical replies">× {times}</span>{/if}
                </div>
                {#if notes.length > 0}<p class="quiet small verbatim">{notes.join(' · ')}</p>{/if}
                {#if failure}<p class="bad small verbatim">The reward failed: {failure}</p>{/if}
              </td>
              <td class="number"><strong>{figure(reward)}</strong></td>
              {#if trained}
                <td class="number">{signed(advantage)}</td>
                <td title={FATES[fate].why}>
                  {#if fate !== 'trained' || advantage === 0}
                    <span class={fate === 'gated' ? 'dropped' : 'quiet'}>{FATES[fate].title}</span>
                  {:else if advantage > 0}
                    <span class="row good"><ArrowUp size={14} aria-hidden="true" />More of this</span>
                  {:else}
                    <span class="row bad"><ArrowDown size={14} aria-hidden="true" />Less of this</span>
                  {/if}
                </td>
              {/if}
            </tr>
          {/each}
        </tbody>
      </table>
    {/snippet}
  </Paged>
</article>

<style>
  table {
    table-layout: fixed;
  }

  thead th {
    position: static;
    padding-block: 4px;
  }

  .number {
    width: 88px;
    text-align: right;
  }

  .fate {
    width: 184px;
  }

  .reply {
    align-items: start;
  }

  .calls {
    margin-bottom: 6px;
  }

  .calls li {
    padding-left: 10px;
    border-left: 2px solid var(--line);
  }

  span.row {
    gap: 4px;
  }

  .gated {
    background: var(--warn-wash);
    box-shadow: inset 3px 0 var(--series-2);
  }

  .dropped {
    color: var(--warn);
    font-weight: 600;
  }
</style>
