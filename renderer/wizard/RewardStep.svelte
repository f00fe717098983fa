<script lang="ts">
  import { rewardOf } from '../rewards/form.ts';
  import RewardBuilder from '../rewards/RewardBuilder.svelte';
  import TriedGroups from '../rewards/TriedGroups.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import { onceSettled } from '../shared/settled.ts';
  import { repliesKey } from './plan-keys.ts';
  import type { Draft } from './settings.ts';
  import SignalAdvice from './SignalAdvice.svelte';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const { recipe }: { recipe: Draft } = $props();

  const { reward: draft, planner, trial } = wizard;
  const asked = $derived(repliesKey(recipe));

  // The trial scores them, so a reward that is half written or slow must not hold up the sampling.
  const sample = (): Promise<void> => planner.sample({ ...recipe, reward: rewardOf(draft.suggestion.form) });

  $effect(() => (asked ? onceSettled(sample) : undefined));
  trial.follow(
    () => wizard.sampled,
    () => draft.reward,
  );
</script>

<StepFrame
  title="What earns a reward?"
  text="The model replies to each question several times, and learns to do more of what scores best."
  ready={draft.reward !== undefined && !trial.job.error}
>
  <RewardBuilder {draft} title="Reward" />

  <section class="stack" aria-labelledby="tried">
    <div class="row wrap">
      <h2 id="tried" class="grow">Tried on replies from {wizard.model?.title}</h2>
      {#if trial.signal && trial.isStale}
        <p class="quiet small">
          {draft.reward && !trial.job.error ? 'Scoring them again…' : 'These scores are from before the change.'}
        </p>
      {/if}
    </div>
    {#if trial.signal}
      <SignalAdvice signal={trial.signal} {recipe} />
      <TriedGroups groups={trial.signal.groups} reward={draft.reward} />
    {:else if wizard.sampled}
      <p class="quiet">The replies are here, and are shown once the reward has scored them.</p>
    {:else}
      <JobStatus job={planner.job} />
      {#if !planner.job.running}<p><button onclick={sample}>Sample replies</button></p>{/if}
    {/if}
  </section>

  {#snippet status()}<JobStatus job={trial.job} cancellable={false} />{/snippet}
</StepFrame>
