// How one tensor is merged, with every parameter settled. Plain data, so that it can be sent to a thread.
import { seededRandom } from '../../../../native/random.ts';
import { slerp, weightedSum } from './blends.ts';
import { sce } from './sce.ts';
import { atRandom, largest } from './selection.ts';
import type { Slices, Stack } from './slices.ts';
import { mergeTaskVectors, type TaskVector, type TaskVectorRule } from './task-vectors.ts';

interface ThinningRule extends Omit<TaskVectorRule, 'vectors'> {
  readonly kind: 'task-vectors';
  readonly thinning: 'magnitude' | 'random';
  readonly vectors: readonly { readonly weight: number; readonly density: number }[];
  readonly seeds: readonly number[];
}

export type Rule =
  | { readonly kind: 'sum'; readonly factors: readonly number[] }
  | { readonly kind: 'slerp'; readonly t: number }
  | { readonly kind: 'sce'; readonly share: number }
  | ThinningRule;

const vectorsOf = ({ vectors, thinning, seeds }: ThinningRule): TaskVector[] =>
  vectors.map(({ weight, density }, index) => {
    if (density >= 1) return { weight };
    if (thinning === 'magnitude')
      return { weight, select: (delta) => largest(delta, (size) => Math.floor(density * size)) };
    return { weight, select: () => atRandom(density, seededRandom(...seeds, index)() * 2 ** 32) };
  });

export function applyRule(rule: Rule, stacks: Slices<Stack>): { merged: Slices<Float32Array>; equalWeights?: boolean } {
  if (rule.kind === 'sum') return { merged: weightedSum(stacks, rule.factors) };
  if (rule.kind === 'slerp') return { merged: slerp(stacks, rule.t) };
  if (rule.kind === 'sce') return sce(stacks, rule.share);
  return { merged: mergeTaskVectors(stacks, { ...rule, vectors: vectorsOf(rule) }) };
}
