<script lang="ts">
  import type { Reward, ShownGroup } from '../../electron/api/contract.ts';
  import GroupView from '../runs/GroupView.svelte';
  import TokenLegend from '../runs/TokenLegend.svelte';
  import { figure } from '../shared/format.ts';
  import OwnReply from './OwnReply.svelte';

  const { groups, reward }: { groups: readonly ShownGroup[]; reward: Reward | undefined } = $props();

  let wanted = $state(0);
  const index = $derived(Math.min(wanted, groups.length - 1));
  const group = $derived(groups[index]);

  function outcomeOf({ replies, flat }: ShownGroup): string {
    if (replies.some(({ failure }) => failure)) return 'failed';
    const rewards = replies.map((reply) => reply.reward);
    const [least, most] = [Math.min(...rewards), Math.max(...rewards)].map(figure);
    return flat ? `all ${least}` : `${least} to ${most}`;
  }
</script>

<div class="row wrap" role="group" aria-label="Questions tried">
  {#each groups as one, place (place)}
    {const outcome = $derived(outcomeOf(one))}
    <button aria-pressed={place === index} title={one.question} onclick={() => (wanted = place)}>
      Line {one.line}
      <span class={['small', outcome === 'failed' ? 'bad' : one.flat ? 'quiet' : 'good']}>{outcome}</span>
    </button>
  {/each}
</div>

{#if group}
  <GroupView {group} trained={false} />
  <TokenLegend groups={[group]} />
  <OwnReply {group} {reward} />
{/if}

<style>
  .row {
    gap: 6px;
  }

  [aria-pressed='true'] {
    border-color: var(--accent);
    background: var(--accent-wash);
  }
</style>
