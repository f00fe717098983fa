// Which elements of a tensor are kept. Masks are multiplied in, since branches on random data are mostly mispredicted.
import { bitsOf, MAGNITUDE } from './slices.ts';

/** Ones and zeros for each slice of one pass, in order. */
export type Masker = (values: Float32Array) => Uint8Array;

/** Begins a pass. Every pass keeps the same elements. */
export type Selection = () => Masker;

const LOW_BITS = 15;
const LOW_MASK = 2 ** LOW_BITS - 1;

function countHigh(counts: Uint32Array, bits: Int32Array): number {
  let zeros = 0;
  for (let i = 0; i < bits.length; i++) {
    const magnitude = (bits[i] ?? 0) & MAGNITUDE;
    counts[magnitude >> LOW_BITS] = (counts[magnitude >> LOW_BITS] ?? 0) + 1;
    zeros += Number(magnitude === 0);
  }
  return zeros;
}

function countLow(counts: Uint32Array, bits: Int32Array, high: number): void {
  for (let i = 0; i < bits.length; i++) {
    const magnitude = (bits[i] ?? 0) & MAGNITUDE;
    if (magnitude >> LOW_BITS === high) counts[magnitude & LOW_MASK] = (counts[magnitude & LOW_MASK] ?? 0) + 1;
  }
}

/** The bin that holds the element of this rank from the top, and its rank within the bin. */
function binOf(counts: Uint32Array, rank: number): { bin: number; rank: number } {
  let bin = counts.length - 1;
  for (; bin > 0 && rank > (counts[bin] ?? 0); bin--) rank -= counts[bin] ?? 0;
  return { bin, rank };
}

function markAbove(bits: Int32Array, threshold: number): Uint8Array {
  const mask = new Uint8Array(bits.length);
  for (let i = 0; i < bits.length; i++) mask[i] = Number(((bits[i] ?? 0) & MAGNITUDE) > threshold);
  return mask;
}

/** Gives how many are still to be marked. */
function markEqual(mask: Uint8Array, bits: Int32Array, threshold: number, left: number): number {
  for (let i = 0; i < bits.length && left > 0; i++) {
    if (((bits[i] ?? 0) & MAGNITUDE) !== threshold) continue;
    mask[i] = 1;
    left--;
  }
  return left;
}

/**
 * Exactly so many of the largest magnitudes, and of equal ones the first. Two passes count the upper and then the
 * lower bits of the floats, so nothing is sorted or stored.
 */
export function largest(slices: Iterable<Float32Array>, howMany: (size: number, nonZero: number) => number): Selection {
  const highs = new Uint32Array(2 ** (31 - LOW_BITS));
  let [size, zeros] = [0, 0];
  for (const values of slices) {
    size += values.length;
    zeros += countHigh(highs, bitsOf(values));
  }
  const high = binOf(highs, howMany(size, size - zeros));
  const lows = new Uint32Array(2 ** LOW_BITS);
  for (const values of slices) countLow(lows, bitsOf(values), high.bin);
  const low = binOf(lows, high.rank);
  const threshold = (high.bin << LOW_BITS) | low.bin;
  const keepsAllEqual = low.rank === lows[low.bin];
  return () => {
    let equalLeft = keepsAllEqual ? 0 : low.rank;
    return (values) => {
      const mask = markAbove(bitsOf(values), threshold - Number(keepsAllEqual));
      equalLeft = markEqual(mask, bitsOf(values), threshold, equalLeft);
      return mask;
    };
  };
}

function drawMask(length: number, first: number, key: number, below: number): Uint8Array {
  const mask = new Uint8Array(length);
  for (let i = 0; i < length; i++) {
    const index = first + i;
    let hash = Math.imul(index ^ (index >>> 16), 0x21f0aaad) ^ key;
    hash = Math.imul(hash ^ (hash >>> 15), 0x735a2d97);
    hash = Math.imul(hash ^ (hash >>> 15), 0x21f0aaad);
    mask[i] = Number(hash >>> 2 < below);
  }
  return mask;
}

/** Each element with this chance, by a hash of its place, so that slices and threads do not change the result. */
export const atRandom =
  (density: number, key: number): Selection =>
  () => {
    let done = 0;
    return ({ length }) => drawMask(length, (done += length) - length, key | 0, Math.round(density * 2 ** 30));
  };

export function masked(values: Float32Array, mask: Uint8Array, factor = 1): Float32Array {
  const result = new Float32Array(values.length);
  for (let i = 0; i < values.length; i++) result[i] = factor * (values[i] ?? 0) * (mask[i] ?? 0);
  return result;
}
