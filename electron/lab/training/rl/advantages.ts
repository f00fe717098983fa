import { sum } from '../../../../native/numbers.ts';
import { mean } from '../../evaluation/statistics.ts';
import type { RlRecipe } from '../defaults.ts';

const EPSILON = 1e-6;
/** Weighted sums may differ by rounding. */
const SAME = 1e-9;

/** Nothing in such a group is better than anything else. */
export const isFlat = (rewards: readonly number[]): boolean => Math.max(...rewards) - Math.min(...rewards) < SAME;

/** With Bessel's correction, as in TRL and verl. */
function spreadOf(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}

export interface RewardGroup {
  readonly task?: string;
  readonly rewards: readonly number[];
}

/**
 * Each reward against its group's mean, in units of that group's spread (GRPO), of the spread of its task in the
 * batch (QwenLong-L1.5), or as it is (Dr. GRPO).
 */
export function advantagesOf(groups: readonly RewardGroup[], scale: RlRecipe['advantage']): number[][] {
  const ofTask = new Map<string | undefined, number[]>();
  for (const { task, rewards } of groups) ofTask.set(task, (ofTask.get(task) ?? []).concat(rewards));
  const taskSpreads = new Map([...ofTask].map(([task, rewards]) => [task, spreadOf(rewards)]));
  return groups.map(({ task, rewards }) => {
    const spread = scale === 'task' ? (taskSpreads.get(task) ?? 0) : spreadOf(rewards);
    const [centre, unit] = [mean(rewards), scale === 'unscaled' ? 1 : spread + EPSILON];
    return rewards.map((reward) => (Math.abs(reward - centre) < SAME ? 0 : (reward - centre) / unit));
  });
}

/**
 * IterResearch's: a round earns its run's reward, discounted by how long before the end it came, and all rounds of all
 * runs are one group. Where the runs earned the same, the discount alone would push their early rounds down.
 */
export function roundAdvantages(runs: readonly { reward: number; rounds: number }[], discount: number): number[][] {
  const rewards = runs.map(({ reward, rounds }) =>
    Array.from({ length: rounds }, (_, round) => discount ** (rounds - 1 - round) * reward),
  );
  const centre = mean(rewards.flat());
  const spread = Math.sqrt(mean(rewards.flat().map((reward) => (reward - centre) ** 2)));
  const isLevel = isFlat(runs.map(({ reward }) => reward));
  return rewards.map((own) => own.map((reward) => (isLevel ? 0 : (reward - centre) / (spread + EPSILON))));
}

/** DAPO's overlong shaping: from 0 to -1 over the last `overlong` tokens before the limit. */
export function overlongPenalty(
  length: number,
  { maxNewTokens, overlong }: Pick<RlRecipe, 'maxNewTokens' | 'overlong'>,
) {
  return overlong === 0 ? 0 : Math.min(0, (maxNewTokens - overlong - length) / overlong);
}
