<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { untrack } from 'svelte';
  import type { Recipe } from '../../electron/api/contract.ts';
  import { count } from '../shared/format.ts';
  import { watchView } from '../shared/in-view.ts';
  import Notice from '../shared/Notice.svelte';
  import Paged from '../shared/Paged.svelte';
  import GroupView from './GroupView.svelte';
  import { callNameOf, FATES, filtered, type Fate, type Filter } from './replies.ts';
  import { RolloutFeed } from './rollout-feed.svelte.ts';
  import TokenLegend from './TokenLegend.svelte';

  /** In tokens. Of longer replies, fewer groups are drawn at first. */
  const SHORT_REPLY = 20;
  const FILTERS: readonly (readonly [Filter, string])[] = [
    ['all', 'All replies'],
    ...Object.entries(FATES).map(([fate, { title }]) => [fate as Fate, title] as const),
    ['failed', 'The reward failed'],
  ];

  interface Props {
    /** Fixed for as long as this is shown. */
    run: string;
    /** The run's last step. */
    reached: number;
    isActive: boolean;
    agent: Recipe['agent'];
  }

  const { run, reached, isActive, agent }: Props = $props();

  const feed = new RolloutFeed(untrack(() => run));
  const { steps, shown, chosen } = $derived(feed);
  let filter = $state<Filter>('all');
  let heading = $state<HTMLElement>();
  let isInView = $state(false);

  // Out of sight it does not follow, which would take processor time from the run.
  $effect(() => {
    if (reached > 0 && (isInView || !isActive || !untrack(() => shown))) untrack(() => void feed.refresh());
  });

  const place = $derived(steps.indexOf(chosen !== undefined && steps.includes(chosen) ? chosen : (shown?.step ?? 0)));
  const groups = $derived(filtered(shown?.groups ?? [], filter).sort((a, b) => Number(a.flat) - Number(b.flat)));
  const areLong = $derived(groups.some(({ replies }) => replies.some(({ pieces }) => pieces.length > SHORT_REPLY)));
  const countOf = (one: Filter): number => filtered(shown?.groups ?? [], one).flatMap(({ replies }) => replies).length;

  export function open(step: number): void {
    feed.choose(step);
    heading?.scrollIntoView({ block: 'start' });
    heading?.focus();
  }
</script>

<section class={['stack', { shown }]} aria-labelledby="rollouts" {@attach watchView((seen) => (isInView = seen))}>
  <div class="stack tight">
    <h2 id="rollouts" tabindex="-1" bind:this={heading}>Rollouts</h2>
    <p class="quiet small">
      The model answers each question several times, and learns from how the replies compare. Click on a chart to see
      that step.
    </p>
  </div>
  {#if feed.failure}<Notice tone="bad" text={feed.failure} />{/if}
  {#if shown}
    <div class="row wrap">
      <button
        class="plain"
        aria-label="Earlier step"
        disabled={place <= 0}
        onclick={() => feed.choose(steps[place - 1])}
      >
        <ChevronLeft />
      </button>
      <h3>Step {count(shown.step)}</h3>
      <button
        class="plain"
        aria-label="Later step"
        disabled={place >= steps.length - 1}
        onclick={() => feed.choose(steps[place + 1])}
      >
        <ChevronRight />
      </button>
      <input
        class="grow"
        type="range"
        min="0"
        max={steps.length - 1}
        aria-label="Step of the rollouts"
        aria-valuetext="Step {steps[place]}"
        value={place}
        oninput={({ currentTarget }) => feed.choose(steps[currentTarget.valueAsNumber])}
      />
      {#if isActive}
        <label class="row">
          <input
            type="checkbox"
            bind:checked={() => chosen === undefined, (on) => feed.choose(on ? undefined : shown.step)}
          />
          Follow the run
        </label>
      {/if}
      <select aria-label="Replies to show" bind:value={filter}>
        {#each FILTERS as [value, title] (value)}
          {#if value === filter || countOf(value) > 0}<option {value}>{title} ({countOf(value)})</option>{/if}
        {/each}
      </select>
    </div>
    {#if countOf('gated') > 0}
      <Notice
        tone="warn"
        text="The gate was closed at this step, and dropped {countOf('gated')} of the {countOf('all')} replies."
      >
        <button onclick={() => (filter = filter === 'gated' ? 'all' : 'gated')}>
          {filter === 'gated' ? 'Show all' : 'Show only those'}
        </button>
      </Notice>
    {/if}
    {#if countOf('failed') > 0}
      <Notice
        tone="warn"
        text="The reward failed on {countOf('failed')} of the {countOf('all')} replies. A check that fails counts as 0."
      />
    {/if}
    <TokenLegend {groups} />
    <Paged items={groups} page={areLong ? 4 : 16}>
      {#snippet children(some)}
        {#each some as group, index (index)}<GroupView {group} callName={callNameOf(agent)} />{:else}<p class="quiet">
            This step has no such replies.
          </p>{/each}
      {/snippet}
    </Paged>
  {:else if !feed.failure}
    <p class="quiet">There are none before the first step that is rewarded.</p>
  {/if}
</section>

<style>
  /* So that the controls stay where they are when a step has fewer replies. */
  .shown {
    min-height: 85vh;
  }

  h2 {
    scroll-margin-top: 16px;
  }

  h3 {
    min-width: 64px;
    font-variant-numeric: tabular-nums;
    text-align: center;
  }

  select {
    width: 200px;
    margin-left: 6px;
  }
</style>
