// Which elements of a tensor are kept. Masks are multiplied in, since branches on random data are mostly mispredicted.
import { at } from '../../../../native/numbers.ts';
import { madeBy, runKernel, scratchScope } from './scratch.ts';
import { bitsOf } from './slices.ts';

/** Ones and zeros for each slice of one pass, in order. */
export type Masker = (values: Float32Array) => Float32Array;

/** Begins a pass. Every pass keeps the same elements. */
export type Selection = () => Masker;

const LOW_BITS = 15;
const MAGNITUDE = 0x7fffffff;

/** The threshold is the bits of a float. What is not a number is above any that is. */
export const countAbove = (values: Float32Array, threshold: number): number =>
  threshold < 0 ? values.length : runKernel('countAbove', values, threshold);

function histogram(slices: Iterable<Float32Array>, least: number, shift: number, bins: number): Int32Array {
  const counts = madeBy('clear', bins);
  for (const values of slices) runKernel('countBins', values, counts, least, shift, bins);
  return bitsOf(counts);
}

/** The bin that holds the element of this rank from the top, and its rank within the bin. */
function binOf(counts: Int32Array, rank: number): { bin: number; rank: number } {
  let bin = counts.length - 1;
  for (; bin > 0 && rank > (counts[bin] ?? 0); bin--) rank -= counts[bin] ?? 0;
  return { bin, rank };
}

function markFirstEqual(mask: Float32Array, bits: Int32Array, threshold: number, count: number): void {
  for (let i = 0; count > 0; i++) {
    if ((at(bits, i) & MAGNITUDE) !== threshold) continue;
    mask[i] = 1;
    count--;
  }
}

/**
 * Exactly so many of the largest magnitudes, and of equal ones the first. Two passes count the upper and then the
 * lower bits of the floats, so nothing is sorted or stored.
 */
export function largest(slices: Iterable<Float32Array>, howMany: (size: number, nonZero: number) => number): Selection {
  using _scope = scratchScope();
  let [size, nonZero] = [0, 0];
  function* measured(): Generator<Float32Array> {
    for (const values of slices) {
      [size, nonZero] = [size + values.length, nonZero + countAbove(values, 0)];
      yield values;
    }
  }
  const highs = histogram(measured(), 0, LOW_BITS, 2 ** (31 - LOW_BITS));
  const high = binOf(highs, howMany(size, nonZero));
  const low = binOf(histogram(slices, high.bin << LOW_BITS, 0, 2 ** LOW_BITS), high.rank);
  const threshold = (high.bin << LOW_BITS) | low.bin;
  return () => {
    let equalLeft = low.rank;
    return (values) => {
      const equal = equalLeft && countAbove(values, threshold - 1) - countAbove(values, threshold);
      const takesAll = equal > 0 && equal <= equalLeft;
      const mask = madeBy('markAbove', values.length, values, threshold - Number(takesAll));
      if (equal > equalLeft) markFirstEqual(mask, bitsOf(values), threshold, equalLeft);
      equalLeft = Math.max(0, equalLeft - equal);
      return mask;
    };
  };
}

/** Each element with this chance, by a hash of its place, so that slices and threads do not change the result. */
export const atRandom =
  (density: number, key: number): Selection =>
  () => {
    let done = 0;
    return ({ length }) => madeBy('draw', length, (done += length) - length, key, Math.round(density * 2 ** 30));
  };

export const masked = (values: Float32Array, mask: Float32Array, factor = 1): Float32Array =>
  madeBy('multiply', values.length, values, mask, factor);
