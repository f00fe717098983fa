<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import { count } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import Notice from '../shared/Notice.svelte';
  import RecipeView from '../shared/RecipeView.svelte';
  import Segments from '../shared/Segments.svelte';
  import StatusBadge from '../shared/StatusBadge.svelte';
  import Dashboard from './Dashboard.svelte';
  import ResultView from './ResultView.svelte';
  import { RunFeed } from './run-feed.svelte.ts';
  import RunActions from './RunActions.svelte';

  interface Props {
    /** Fixed for as long as this is shown. */
    run: string;
    view?: 'progress' | 'result';
    /** The wizard's steps stand in for them. */
    withoutTabs?: boolean;
  }

  let { run, view = $bindable('progress'), withoutTabs = false }: Props = $props();

  const feed = new RunFeed(untrack(() => run));
  feed.watch();
  onDestroy(() => feed.close());

  const { details } = $derived(feed);
  const rope = $derived(details?.positions?.at(-1)?.rope);
  const complete = $derived(details?.status === 'completed');
  const ready = $derived(details && complete && (details.hasResult || !details.heldOutRows));
  const loaded = $derived(details !== undefined);
  // The wizard goes on to the result by itself. Elsewhere a run opens on its result, but a user's view stays put.
  $effect(() => {
    if (withoutTabs ? ready : loaded && untrack(() => details?.hasResult)) untrack(() => (view = 'result'));
  });
</script>

<div class="page">
  {#if feed.failure}
    <Notice tone="bad" text={feed.failure} />
  {:else if details}
    <div class="stack">
      <Heading title={details.name}><RunActions {details} /></Heading>
      <div class="row wrap">
        <p class="grow quiet">
          <span role="status" aria-label="Status of the run"><StatusBadge status={details.status} /></span>
          · {[
            details.base.name,
            details.series && `seed ${details.recipe.seed}`,
            rope && `RoPE base ${count(rope.base)}`,
            details.device,
          ]
            .filter(Boolean)
            .join(' · ')}
        </p>
        {#if complete && !withoutTabs}
          <Segments
            label="View"
            options={[
              ['progress', 'Training'],
              ['result', 'Result'],
            ]}
            bind:value={view}
          />
        {/if}
      </div>
    </div>
    {#if complete && view === 'result'}
      <ResultView {details} />
    {:else}
      <Dashboard {feed} {details} />
    {/if}
    <details>
      <summary>Recipe and command line</summary>
      <RecipeView recipe={details} />
    </details>
  {/if}
</div>

<style>
  .stack {
    gap: 8px;
  }
</style>
