import { at, sum } from '../../../native/numbers.ts';
import { seededRandom } from '../../../native/random.ts';

/** A mean over rows, with its 95% interval. */
export interface Estimate {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

const Z = 1.959_964;
const SIGNIFICANCE = 0.05;
const FLIPS = 4000;
/** Differences below this are rounding. */
const NEGLIGIBLE = 1e-9;

export const mean = (values: readonly number[]): number => sum(values) / values.length;

export function meansByName(values: readonly (readonly [string, number])[]): Record<string, number> {
  const byName = new Map<string, number[]>();
  for (const [name, value] of values) if (!byName.get(name)?.push(value)) byName.set(name, [value]);
  return Object.fromEntries([...byName].map(([name, all]) => [name, mean(all)]));
}

/**
 * For scores from 0 to 1: Wilson's interval. Scores in between vary less than right and wrong with the same mean, so
 * they count as that many more rows.
 */
export function estimateShare(scores: readonly number[]): Estimate {
  const value = mean(scores);
  const spread = mean(scores.map((score) => (score - value) ** 2));
  const worth = spread > NEGLIGIBLE ? (value * (1 - value)) / spread : 1;
  // A few rows say little about their spread, so the gain is taken slowly.
  const rows = scores.length * Math.min(worth, Math.max(1, Math.sqrt(scores.length)));
  const centre = (value + Z ** 2 / (2 * rows)) / (1 + Z ** 2 / rows);
  const half = (Z * Math.sqrt((value * (1 - value)) / rows + Z ** 2 / (4 * rows ** 2))) / (1 + Z ** 2 / rows);
  return { value, low: Math.min(value, Math.max(0, centre - half)), high: Math.max(value, Math.min(1, centre + half)) };
}

/** Student's t at 97.5%: exact for few degrees of freedom, and then by the Cornish-Fisher series. */
function tQuantile(freedom: number): number {
  const series = Z + (Z ** 3 + Z) / (4 * freedom) + (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / (96 * freedom ** 2);
  return [12.706, 4.303, 3.182, 2.776, 2.571, 2.447][freedom - 1] ?? series;
}

/** One row gives no interval, only itself. */
export function meanInterval(values: readonly number[]): Estimate {
  const [value, count] = [mean(values), values.length];
  const variance = sum(values.map((one) => (one - value) ** 2)) / (count - 1);
  const half = count > 1 ? tQuantile(count - 1) * Math.sqrt(variance / count) : 0;
  return { value, low: value - half, high: value + half };
}

/** For losses, which are never below zero. */
export function estimateMean(values: readonly number[]): Estimate {
  const estimate = meanInterval(values);
  return { ...estimate, low: Math.max(0, estimate.low) };
}

/** Wilson's interval over the reward's range. A script has none: it gets Student's, unless it kept within 0 and 1. */
export function estimateReward(rewards: readonly number[], range = { low: -Infinity, high: Infinity }): Estimate {
  const [value, isBounded] = [mean(rewards), Number.isFinite(range.high - range.low)];
  if (!isBounded && rewards.some((reward) => reward < 0 || reward > 1)) return meanInterval(rewards);
  const [least, width] = isBounded ? [range.low, range.high - range.low] : [0, 1];
  const { low, high } = estimateShare(rewards.map((reward) => Math.min(1, Math.max(0, (reward - least) / width || 0))));
  return { value, low: Math.min(value, least + width * low), high: Math.max(value, least + width * high) };
}

export interface Difference {
  /** `unclear` when chance explains the difference at least one time in twenty. */
  readonly verdict: 'better' | 'worse' | 'unclear';
  readonly mean: number;
  readonly betterRows: number;
  readonly worseRows: number;
}

/**
 * Two models' scores on the same rows, by a two-sided permutation test that flips the sign of each row's difference.
 * Rows that differ by no more than `tie` are equal.
 */
export function compareRows(before: readonly number[], after: readonly number[], tie = NEGLIGIBLE): Difference {
  const all = after.map((score, row) => score - at(before, row));
  const changes = all.filter((change) => Math.abs(change) > tie);
  const total = sum(changes);
  const everyWay = 2 ** changes.length <= FLIPS;
  const [tries, random] = [everyWay ? 2 ** changes.length : FLIPS, seededRandom(changes.length)];
  let asLarge = 0;
  for (let flips = 0; flips < tries; flips++) {
    let flipped = 0;
    for (const [row, change] of changes.entries()) {
      flipped += (everyWay ? (flips >> row) & 1 : random() < 0.5) ? change : -change;
    }
    asLarge += Number(Math.abs(flipped) >= Math.abs(total) - NEGLIGIBLE);
  }
  const betterRows = changes.filter((change) => change > 0).length;
  return {
    verdict: asLarge / tries >= SIGNIFICANCE ? 'unclear' : total > 0 ? 'better' : 'worse',
    mean: mean(all),
    betterRows,
    worseRows: changes.length - betterRows,
  };
}

/** The chance that k of these samples hold a right one (arXiv 2107.03374). */
export function passAt(k: number, samples: number, right: number): number {
  let allWrong = 1;
  for (let drawn = 0; drawn < k; drawn++) allWrong *= Math.max(0, samples - right - drawn) / (samples - drawn);
  return 1 - allWrong;
}
