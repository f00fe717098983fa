// The methods that need no base to measure from.
import { at, sum } from '../../../../native/numbers.ts';
import { addScaled, dotOf, scaled, type Slices, type Stack } from './slices.ts';

const COLINEAR = 0.9995;
const LEAST_NORM = 1e-8;

export const weightedSum = (stacks: Slices<Stack>, factors: readonly number[]): Slices<Float32Array> =>
  stacks.map((stack) => {
    const total = scaled(at(stack, 0), at(factors, 0));
    for (let index = 1; index < stack.length; index++) addScaled(total, at(stack, index), at(factors, index));
    return total;
  });

export const linearFactors = (weights: readonly number[], normalize: boolean): number[] =>
  weights.map((weight) => (normalize ? weight / sum(weights) : weight));

export function slerp(stacks: Slices<Stack>, t: number): Slices<Float32Array> {
  const held = stacks.held();
  let [aa, ab, bb] = [0, 0, 0];
  for (const stack of held) {
    const [a, b] = [at(stack, 0), at(stack, 1)];
    [aa, ab, bb] = [aa + dotOf(a, a), ab + dotOf(a, b), bb + dotOf(b, b)];
  }
  const length = (square: number): number => (Math.sqrt(square) > LEAST_NORM ? Math.sqrt(square) : 1);
  const cosine = ab / (length(aa) * length(bb));
  const angle = Math.acos(cosine);
  const factor = (share: number) => (Math.abs(cosine) > COLINEAR ? share : Math.sin(share * angle) / Math.sin(angle));
  return weightedSum(held, [factor(1 - t), factor(t)]);
}
