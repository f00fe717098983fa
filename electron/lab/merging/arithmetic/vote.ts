import { at } from '../../../../native/numbers.ts';
import { addScaled } from './slices.ts';

/** One model's part in a vote: it counts as `say` times its delta, and adds `weight` times it where it agrees. */
export interface Ballot {
  readonly delta: Float32Array;
  readonly say: number;
  readonly weight: number;
}

function tally(sums: Float32Array, weights: Float32Array, votes: Float32Array, { delta, say, weight }: Ballot): void {
  for (let i = 0; i < sums.length; i++) {
    const value = delta[i] ?? 0;
    const sign = 2 * Number((votes[i] ?? 0) >= 0) - 1;
    const share = weight * Number(say * value * sign > 0);
    sums[i] = (sums[i] ?? 0) + share * value;
    weights[i] = (weights[i] ?? 0) + share;
  }
}

/** For each element, the weighted sum of the deltas that have the majority's sign, and the sum of their weights. */
export function vote(ballots: readonly Ballot[]): { sums: Float32Array; weights: Float32Array } {
  const zeros = (): Float32Array => new Float32Array(at(ballots, 0).delta.length);
  const [votes, sums, weights] = [zeros(), zeros(), zeros()];
  for (const { delta, say } of ballots) addScaled(votes, delta, say);
  for (const ballot of ballots) tally(sums, weights, votes, ballot);
  return { sums, weights };
}
