// Decides what each reply of a batch teaches.
import { at } from '../../../../native/numbers.ts';
import { pick, type Random } from '../../../../native/random.ts';
import { mean } from '../../evaluation/statistics.ts';
import type { RlRecipe } from '../defaults.ts';
import { advantagesOf, isFlat, overlongPenalty, roundAdvantages } from './advantages.ts';
import type { Gate } from './entropy-gate.ts';
import type { ShownReply } from './rollout-record.ts';
import type { Group, Rollout } from './rollouts.ts';

export interface GradedRollout extends Rollout, Pick<ShownReply, 'penalty' | 'advantage' | 'fate'> {
  /** Whether the update is averaged over it, as it may be even without a gradient. */
  readonly counts: boolean;
  /** Where each call has an advantage of its own. `advantage` is then their mean. */
  readonly ofRounds?: readonly number[];
}

export type GradedGroup = Group<GradedRollout>;

type Grading = Pick<
  RlRecipe,
  | 'batch'
  | 'resample'
  | 'refill'
  | 'advantage'
  | 'maxNewTokens'
  | 'overlong'
  | 'cutOff'
  | 'spareRepliesAbove'
  | 'discount'
>;

export const entropiesOf = ({ trajectory }: Rollout): number[] => trajectory.flatMap(({ entropies }) => entropies);

/** Judged before any penalty for length. */
export const isFlatGroup = ({ replies }: Group): boolean => isFlat(replies.map(({ reward }) => reward));

function fateOf(
  reply: Rollout,
  advantage: number,
  gate: Gate,
  settings: Grading,
): Pick<GradedRollout, 'fate' | 'counts'> {
  if (reply.cutOff && settings.cutOff === 'skip') return { fate: 'cut-off', counts: false };
  if (advantage === 0) return { fate: 'flat', counts: gate === 'open' };
  if (advantage < 0 && gate === 'positive-only') return { fate: 'gated', counts: false };
  const isSpared = advantage < 0 && mean(entropiesOf(reply)) > (settings.spareRepliesAbove ?? Infinity);
  return { fate: isSpared ? 'spared' : 'trained', counts: true };
}

/** The gate comes after the advantages, which it does not change. */
export function gradeGroups(groups: readonly Group[], gate: Gate, settings: Grading): GradedGroup[] {
  // The limit on length may leave a long prompt less room than the recipe gives, and then less of a buffer.
  const penaltyOf = ({ length }: Rollout, { maxNewTokens }: Group['question']): number =>
    overlongPenalty(length, { maxNewTokens, overlong: (settings.overlong * maxNewTokens) / settings.maxNewTokens });
  const dropsFlat = settings.resample > 0 || settings.refill === 'copies';
  const kept = dropsFlat ? groups.filter((group) => !isFlatGroup(group)).slice(0, settings.batch) : groups;
  const all = advantagesOf(
    kept.map(({ question, replies }) => ({
      task: question.task,
      rewards: replies.map((reply) => reply.reward + penaltyOf(reply, question)),
    })),
    settings.advantage,
  );
  const byRound = ({ question, replies }: Group): number[][] =>
    roundAdvantages(
      replies.map((reply) => ({ reward: reply.reward + penaltyOf(reply, question), rounds: reply.trajectory.length })),
      settings.discount ?? 1,
    );
  const rounds = new Map(
    kept.flatMap((group) => (group.question.credit === 'rounds' ? [[group, byRound(group)]] : [])),
  );
  const advantages = new Map(kept.map((group, index) => [group, rounds.get(group)?.map(mean) ?? at(all, index)]));
  return groups.map((group) => ({
    ...group,
    replies: group.replies.map((reply, index): GradedRollout => {
      const advantage = advantages.get(group)?.[index];
      const ofRounds = rounds.get(group)?.[index];
      const graded = { ...reply, ofRounds, penalty: penaltyOf(reply, group.question), advantage: advantage ?? 0 };
      if (advantage === undefined) return { ...graded, fate: isFlatGroup(group) ? 'flat' : 'surplus', counts: false };
      return { ...graded, ...fateOf(reply, advantage, gate, settings) };
    }),
  }));
}

/** WebSailor's DUPO, which fills a batch without sampling again. */
export function withCopies(groups: readonly GradedGroup[], batch: number, random: Random): GradedGroup[] {
  const useful = groups.filter((group) => !isFlatGroup(group));
  const length = useful.length > 0 ? Math.min(batch, groups.length) - useful.length : 0;
  return [...groups, ...Array.from({ length }, () => pick(useful, random))];
}

/** DAPO's dynamic sampling: how many fresh prompts should fill the batch, going by those so far. At most three batches. */
export function promptsToRefill(groups: readonly Group[], batch: number): number {
  const useful = groups.filter((group) => !isFlatGroup(group)).length;
  return useful >= batch ? 0 : Math.min(3 * batch, Math.ceil(((batch - useful) * groups.length) / useful));
}
