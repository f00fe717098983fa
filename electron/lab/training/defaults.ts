// What a recipe means where it is silent.
import { isDeepStrictEqual } from 'node:util';
import { isStrategy, type StrategyName } from '../agents/settings.ts';
import type { Recipe } from './recipe.ts';
import { isRl } from './rl/settings.ts';

export const DEFAULT_RANK = 16;

const SUPERVISED = {
  method: 'sft',
  epochs: 2,
  batch: 8,
  lr: 2e-4,
  schedule: 'linear',
  warmup: 0.03,
  weightDecay: 0,
  clip: 1,
  patience: 4,
  samples: 0,
  seed: 0,
} satisfies Partial<Recipe>;

const GRPO = {
  ...SUPERVISED,
  lr: 3e-5,
  schedule: 'constant',
  warmup: 0,
  // Adam's first steps follow single batches at full size, which can collapse a weak model onto one answer.
  rampSteps: 10,
  // A reward often stays level for a long while before it rises.
  patience: 0,
  reward: 'exact',
  group: 8,
  maxNewTokens: 256,
  temperature: 1,
  topP: 1,
  entropyBand: 'auto',
  aggregation: 'token',
  advantage: 'group',
  kl: 0,
  updates: 1,
  clipLow: 0.2,
  clipHigh: 0.2,
  resample: 0,
  overlong: 0,
  cutOff: 'train',
  importance: 'token',
  importanceCap: 2,
  sftSteps: 0,
  sftLr: SUPERVISED.lr,
  carry: 0.25,
  difficultyBins: 0,
  taskBalance: 'equal',
} satisfies Partial<Recipe>;

type Having<Keys extends keyof Recipe> = Recipe & Required<Pick<Recipe, Keys>>;
export type FullRecipe = Having<keyof typeof SUPERVISED>;
export type RlRecipe = Having<keyof typeof GRPO>;

type RlDefaults = Pick<RlRecipe, keyof typeof GRPO>;

/** What each research strategy's paper trains with. */
const OF_STRATEGY: Readonly<Record<StrategyName, Partial<RlDefaults> & Pick<Recipe, 'discount' | 'select'>>> = {
  research: { reward: 'f1' },
  iterative: { discount: 0.995, aggregation: 'sequence' },
  resum: { aggregation: 'sequence' },
  truncate: { aggregation: 'sequence' },
  chain: { select: 'needs-tools' },
};

const rlDefaults = (recipe: Recipe): RlDefaults => ({
  ...ofMethod(recipe),
  ...(isStrategy(recipe.agent) && OF_STRATEGY[recipe.agent]),
});

function ofMethod({ method, maxNewTokens = GRPO.maxNewTokens }: Recipe): RlDefaults {
  // The paper's buffer is a fifth of its limit.
  if (method === 'dapo')
    return { ...GRPO, updates: 4, clipHigh: 0.28, resample: 3, overlong: Math.floor(maxNewTokens / 5) };
  if (method === 'gspo') return { ...GRPO, updates: 4, clipLow: 3e-4, clipHigh: 4e-4, aggregation: 'sequence' };
  return GRPO;
}

/** Without the keys that are there but undefined, which would hide a default. */
export const givenOf = <Given extends object>(settings: Given): Given =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as Given;

export const withRlDefaults = <Given extends Recipe>(recipe: Given): Given & RlRecipe => ({
  ...recipe,
  ...rlDefaults(recipe),
  ...givenOf(recipe),
});

export const withDefaults = <Given extends Recipe>(recipe: Given): Given & FullRecipe =>
  isRl(recipe.method) ? withRlDefaults(recipe) : { ...recipe, ...SUPERVISED, ...givenOf(recipe) };

/** The settings that say something. Those that a run otherwise reads off its data always do. */
export function withoutDefaults(recipe: Recipe): Recipe {
  const ofData = { maxNewTokens: undefined, advantage: undefined };
  const defaults: Partial<Record<string, unknown>> = isRl(recipe.method)
    ? { ...rlDefaults(recipe), ...ofData }
    : SUPERVISED;
  const { model, data } = recipe;
  const own = Object.entries<unknown>(givenOf(recipe)).filter(
    ([key, value]) => !isDeepStrictEqual(value, defaults[key]),
  );
  return { ...Object.fromEntries(own), model, data };
}
