import { at } from '../../../../native/numbers.ts';
import { madeBy, runKernel } from './scratch.ts';
import { addScaled } from './slices.ts';

/** One model's part in a vote: it counts as `say` times its delta, and adds `weight` times it where it agrees. */
export interface Ballot {
  readonly delta: Float32Array;
  readonly say: number;
  readonly weight: number;
}

/** For each element, the weighted sum of the deltas that have the majority's sign, and the sum of their weights. */
export function vote(ballots: readonly Ballot[]): { sums: Float32Array; weights: Float32Array } {
  const zeros = (): Float32Array => madeBy('clear', at(ballots, 0).delta.length);
  const [votes, sums, weights] = [zeros(), zeros(), zeros()];
  for (const { delta, say } of ballots) addScaled(votes, delta, say);
  for (const { delta, say, weight } of ballots) runKernel('tally', sums, weights, votes, delta, say, weight);
  return { sums, weights };
}
