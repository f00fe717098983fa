<script lang="ts">
  import type { Reward, Score, ShownGroup } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import { figure } from '../shared/format.ts';
  import { Job } from '../shared/job.svelte.ts';
  import { forWindow } from '../shared/messages.ts';
  import { onceSettled } from '../shared/settled.ts';
  import { typedAttempt } from './attempts.ts';
  import Components from './Components.svelte';

  const { group, reward }: { group: ShownGroup; reward: Reward | undefined } = $props();

  const job = new Job<Score[]>();
  let text = $state('');
  const score = $derived(job.result?.[0]);
  const failure = $derived(job.error ?? score?.failure);

  $effect(() => {
    if (!reward || !text) return;
    const request = { reward, attempts: [typedAttempt(group, text)] };
    const cancel = onceSettled(() => job.run('Scoring', (call) => api.rewards.try(request, call)));
    return () => {
      cancel();
      job.reset();
    };
  });
</script>

<div class="field">
  <label class="field">
    <span>
      <strong>A reply of your own</strong>
      <span class="quiet">Try a right one, and a wrong one that might slip through.</span>
    </span>
    <textarea placeholder="Your reply to line {group.line}" bind:value={text}></textarea>
  </label>
  <p role="status" aria-label="Its score" class="row wrap">
    {#if score}<strong>Earns {figure(score.reward)}</strong>{:else if job.running}<span class="quiet">
        Scoring…
      </span>{/if}
    <Components components={score?.components ?? {}} />
    {#if failure}<span class="bad verbatim">{forWindow(failure)}</span>{/if}
  </p>
</div>

<style>
  p {
    min-height: 1lh;
  }
</style>
