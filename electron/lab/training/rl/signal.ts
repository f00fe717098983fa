// Whether a reward gives a model anything to learn from: only a group whose replies differ in reward does.
import { mean } from '../../evaluation/statistics.ts';
import type { Reward } from '../../rewards/spec.ts';
import { rangeOf, termOf } from '../../rewards/terms.ts';
import { isFlat } from './advantages.ts';
import type { ShownGroup, Signal } from './rollout-record.ts';

/** Shares of flat groups. */
export const FLAT = { nearlyAll: 0.85, most: 0.6 };
const SOLVED_SHARE = 0.9;
/** Enough to teach the form of an answer, and too few to teach much else. */
export const WARM_UP_STEPS = 12;

/** Near the top of what the reward can give. A script can give anything, and is taken to give 0 to 1. */
export function isSolved(earned: number, reward: Reward = 'exact'): boolean {
  const { low, high } = rangeOf(termOf(reward));
  return earned >= (Number.isFinite(high - low) ? low + SOLVED_SHARE * (high - low) : SOLVED_SHARE);
}

export function judgeSignal(given: readonly ShownGroup[], chosen?: Reward): Signal {
  const groups = given.map((group) => ({ ...group, flat: isFlat(group.replies.map(({ reward }) => reward)) }));
  const replies = groups.flatMap((group) => group.replies);
  const flat = groups.filter((group) => group.flat).length;
  const facts = {
    groups,
    reward: mean(replies.map(({ reward }) => reward)),
    flatShare: flat / groups.length,
    cutOffShare: mean(replies.map(({ cutOff }) => Number(cutOff))),
  };
  const earned = `The mean reward is ${facts.reward.toFixed(2)}`;
  const alike = `for ${flat} of ${groups.length} prompts every reply earned the same`;
  if (facts.flatShare < FLAT.most) {
    const message = `${earned}, and for ${groups.length - flat} of ${groups.length} prompts some replies earned more than others, which is what the model learns from.`;
    return { ...facts, verdict: 'good', message };
  }
  const isLow = !isSolved(facts.reward, chosen);
  const sftSteps = isLow ? WARM_UP_STEPS : undefined;
  if (facts.flatShare < FLAT.nearlyAll)
    return { ...facts, verdict: 'weak', sftSteps, message: `${earned}, but ${alike}, so learning will be slow.` };
  if (isLow)
    return {
      ...facts,
      verdict: 'none',
      sftSteps,
      message: `${earned}, and ${alike}, so there is next to nothing to learn from.`,
    };
  return {
    ...facts,
    verdict: 'solved',
    message: `${earned} already, and ${alike}; it needs harder rows or a stricter reward.`,
  };
}
