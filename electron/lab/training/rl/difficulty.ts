// Choosing rows by how hard the model finds them.

import { at } from '../../../../native/numbers.ts';
import { pickByWeight, shuffled, type Random } from '../../../../native/random.ts';

/** QwenLong-L1's 1 / mean reward, with a floor at half of one success in a group. */
export const carryWeight = (meanReward: number, group: number): number => 1 / Math.max(meanReward, 1 / (2 * group));

/** Retrospective sampling: up to `count` different rows, the harder the likelier. */
export function drawHardRows(
  means: readonly (readonly [number, number])[],
  count: number,
  group: number,
  random: Random,
) {
  const weights = means.map(([, meanReward]) => carryWeight(meanReward, group));
  return Array.from({ length: Math.min(count, means.length) }, () => {
    const pick = pickByWeight(weights, random);
    weights[pick] = 0;
    return at(means, pick)[0];
  });
}

/** Beyond this, a rare bin's few rows would be memorised. */
const MOST_REPEATS = 4;

/**
 * QwenLong-L1.5's binning: equally many rows from each of `bins` equal ranges of score. That number is the mean of the
 * bins that hold any, since the smallest could be one row. Gives indices of `scores`.
 */
export function balanceByDifficulty(scores: readonly number[], bins: number, random: Random): number[] {
  const [low, high] = [scores.reduce((a, b) => Math.min(a, b), 0), scores.reduce((a, b) => Math.max(a, b), 1)];
  const members = Array.from({ length: bins }, (): number[] => []);
  scores.forEach((score, row) =>
    at(members, Math.min(bins - 1, Math.floor((bins * (score - low)) / (high - low)))).push(row),
  );
  const filled = members.filter(({ length }) => length > 0).map((rows) => shuffled(rows, random));
  const share = Math.ceil(scores.length / filled.length);
  return filled.flatMap((rows) =>
    Array.from({ length: Math.min(share, MOST_REPEATS * rows.length) }, (_, index) => at(rows, index % rows.length)),
  );
}
