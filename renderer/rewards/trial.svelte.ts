import { untrack } from 'svelte';
import type { Reward, Score, ShownGroup, Signal } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { onceSettled } from '../shared/settled.ts';
import { attemptsIn, withScores } from './attempts.ts';

/** Scores replies that were sampled once, again for each change to the reward. */
export class Trial {
  readonly job = new Job<Score[]>();
  #last = $state.raw<{ groups: readonly ShownGroup[]; reward: Reward; signal: Signal }>();
  /** The signal is still that of the reward before. */
  isStale = $state(false);

  get signal(): Signal | undefined {
    return this.#last?.signal;
  }

  /** For as long as the component that calls it is shown. */
  follow(sampled: () => readonly ShownGroup[] | undefined, written: () => Reward | undefined): void {
    $effect(() => {
      const [groups, reward, last] = [sampled(), written(), untrack(() => this.#last)];
      this.job.reset();
      if (last?.groups !== groups) this.#last = undefined;
      const isScored = last?.groups === groups && last?.reward === reward;
      this.isStale = !isScored;
      if (isScored || !groups || !reward) return;
      const cancel = onceSettled((signal) => this.#score(groups, reward, signal));
      return () => {
        cancel();
        this.job.cancel();
      };
    });
  }

  async #score(groups: readonly ShownGroup[], reward: Reward, signal: AbortSignal): Promise<void> {
    const scores = await this.job.run('Scoring', (call) =>
      api.rewards.try({ reward, attempts: attemptsIn(groups) }, call),
    );
    if (!scores) return;
    try {
      this.#last = {
        groups,
        reward,
        signal: await api.rewards.signal({ groups: withScores(groups, scores), reward }, { signal }),
      };
      this.isStale = false;
    } catch (error) {
      if (!signal.aborted) this.job.error = messageOf(error);
    }
  }
}
