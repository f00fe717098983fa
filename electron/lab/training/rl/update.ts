// Turns a graded batch into one update or several.
import type { Call } from '../../../../native/generate/call.ts';
import { targetCount } from '../../../../native/model/token-tree.ts';
import { at, sum } from '../../../../native/numbers.ts';
import {
  divergence,
  policyObjective,
  type PolicySample,
  type PolicySettings,
  type UpdateSize,
} from '../../../../native/train/policy-loss.ts';
import type { StepSettings, Trainer } from '../../../../native/train/trainer.ts';
import { mean } from '../../evaluation/statistics.ts';
import type { RlRecipe } from '../defaults.ts';
import type { GradedGroup, GradedRollout } from './grading.ts';

export interface UpdateOptions {
  readonly step: StepSettings;
  /** Also where it is no part of the loss, at the price of a forward pass. */
  readonly measureKl: boolean;
  readonly signal?: AbortSignal;
}

interface Part {
  samples: PolicySample[];
  readonly size: UpdateSize;
}

type References = ReadonlyMap<Call, Float64Array>;

/** Without a penalty for divergence, a reply with no advantage has no gradient and costs nothing. */
const hasGradient = ({ counts, fate }: GradedRollout, { kl }: RlRecipe): boolean =>
  fate === 'trained' || (counts && fate === 'flat' && kl > 0);

const tokensOf = ({ trajectory }: GradedRollout): number => sum(trajectory.map(targetCount));

export function partOf(groups: readonly GradedGroup[], recipe: RlRecipe, references: References): Part {
  const replies = groups.flatMap((group) => group.replies).filter(({ counts }) => counts);
  const { spareTokensAbove = Infinity } = recipe;
  // IterResearch averages over rounds and ReSum over segments, as if each were a reply of its own.
  const byCall = groups.some(({ question }) => question.credit);
  const samplesOf = (reply: GradedRollout): PolicySample[] =>
    reply.trajectory.map((call, index) => ({
      ...call,
      advantage: reply.ofRounds?.[index] ?? reply.advantage,
      trajectoryTokens: byCall ? targetCount(call) : tokensOf(reply),
      reference: recipe.kl > 0 ? references.get(call) : undefined,
      spared: call.entropies.map((entropy) => reply.advantage < 0 && entropy > spareTokensAbove),
    }));
  return {
    samples: replies.filter((reply) => hasGradient(reply, recipe)).flatMap(samplesOf),
    size: {
      trajectories: sum(replies.map(({ trajectory }) => (byCall ? trajectory.length : 1))),
      tokens: sum(replies.map(tokensOf)),
    },
  };
}

/** Groups stay whole, so that each prompt is computed once. With more updates than groups, parts are trained again. */
function partsOf(groups: readonly GradedGroup[], recipe: RlRecipe, references: References): Part[] {
  const teaches = ({ replies }: GradedGroup): boolean => replies.some((reply) => hasGradient(reply, recipe));
  const teaching = groups.filter(teaches);
  const ordered = [...teaching, ...groups.filter((group) => !teaches(group))];
  const length = Math.min(recipe.updates, teaching.length);
  const dealt = (part: number) => ordered.filter((_, index) => index % length === part);
  return Array.from({ length }, (_, part) => partOf(dealt(part), recipe, references));
}

const meanOverTokens = <One>(all: readonly One[], of: (one: One) => number[]): number => mean(all.flatMap(of));

export async function updatePolicy(
  trainer: Trainer,
  groups: readonly GradedGroup[],
  recipe: RlRecipe,
  { step, measureKl, signal }: UpdateOptions,
) {
  const settings: PolicySettings = { ...recipe, ratio: recipe.method === 'gspo' ? 'sequence' : 'token' };
  const scoring = { temperature: recipe.temperature, signal };
  const calls = groups.flatMap(({ replies }) => replies.flatMap(({ trajectory }) => trajectory));
  const measured = recipe.kl > 0 || measureKl ? calls : [];
  const scores = await trainer.logProbabilities(measured, { ...scoring, adapterOff: true });
  const references = new Map(measured.map((call, index) => [call, at(scores, index)]));
  const divergences = ([call, reference]: [Call, Float64Array]): number[] =>
    call.logProbabilities.map((score, index) => divergence(score, at(reference, index)).value);
  const kl = measured.length > 0 ? meanOverTokens([...references], divergences) : undefined;

  const parts = partsOf(groups, recipe, references);
  if (parts.length === 0) return { loss: 0, gradientNorm: 0, trainedTokens: 0, updates: 0, clippedShare: 0, kl };
  const freeze = (part: Part, old: readonly Float64Array[]): void => {
    part.samples = part.samples.map((sample, index) => ({ old: at(old, index), ...sample }));
  };
  // The first part is frozen by its own update's forward pass.
  for (const part of parts.slice(1)) freeze(part, await trainer.logProbabilities(part.samples, scoring));

  const update = async () => {
    const results = [];
    for (let index = 0; index < recipe.updates; index++) {
      const part = at(parts, index % parts.length);
      const objective = policyObjective(part.samples, settings, part.size);
      const result = await trainer.step(objective, step, signal);
      freeze(
        part,
        objective.seen.map(({ logProbabilities }) => logProbabilities),
      );
      const clipped = sum(objective.seen.map((seen) => seen.clipped));
      results.push({ ...result, clipped, tokens: sum(part.samples.map(targetCount)) });
    }
    return results;
  };
  const results = await (recipe.updates > 1 ? trainer.allOrNone(update) : update());
  const trainedTokens = sum(results.map(({ tokens }) => tokens));
  return {
    loss: mean(results.map(({ loss }) => loss)),
    gradientNorm: mean(results.map(({ gradientNorm }) => gradientNorm)),
    trainedTokens,
    updates: results.length,
    clippedShare: sum(results.map(({ clipped }) => clipped)) / trainedTokens,
    kl,
    samplerGap: meanOverTokens(
      parts.flatMap(({ samples }) => samples),
      ({ old = [], logProbabilities }) =>
        Array.from(old, (score, index) => Math.abs(score - at(logProbabilities, index))),
    ),
  };
}
