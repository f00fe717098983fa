// A plan loads the model and may sample from it, so one is used for every recipe that would give the same.
import type { Reward } from '../../electron/api/contract.ts';
import { without, type Draft } from './settings.ts';

// prettier-ignore
const COST_NOTHING: readonly (keyof Draft)[] = [
  'name', 'lr', 'schedule', 'reward', 'sftLr', 'entropyBand', 'aggregation', 'advantage', 'clipLow', 'clipHigh',
  'importanceCap', 'spareTokensAbove', 'spareRepliesAbove',
];

// prettier-ignore
const ONLY_TRAIN: readonly (keyof Draft)[] = [
  'method', 'steps', 'batch', 'rank', 'alpha', 'patience', 'sftSteps', 'kl', 'updates', 'resample', 'refill', 'overlong', 'cutOff',
  'importance', 'carry', 'memoryLimit', 'seeds',
];

const keyOf = (settings: object): string =>
  JSON.stringify(
    Object.entries(settings)
      .filter(([, value]) => value !== undefined)
      .sort(([a], [b]) => a.localeCompare(b)),
  );

/** Beside a model's work, only a judge's takes time or memory. */
function judgesIn(reward: Reward | undefined): unknown[] {
  if (typeof reward !== 'object') return [];
  if ('of' in reward) return reward.of.flatMap(judgesIn);
  return reward.kind === 'judge' ? [reward.model] : [];
}

/** The same for recipes that take the same time and memory. */
export const costKey = (draft: Draft): string =>
  keyOf({ ...without(draft, COST_NOTHING), judges: judgesIn(draft.reward) });

/** The same for recipes under which the untrained model replies alike. */
export const repliesKey = (draft: Draft): string => keyOf(without(draft, [...COST_NOTHING, ...ONLY_TRAIN]));
