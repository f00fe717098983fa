import { at, sum } from './numbers.ts';

/** Draws uniformly from [0, 1). */
export type Random = () => number;

const GOLDEN_RATIO = 0x9e3779b9;

function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  const second = Math.imul(first ^ (first >>> 15), 0x735a2d97);
  return (second ^ (second >>> 15)) >>> 0;
}

/** SplitMix32. Stored runs replay their order of rows from it, so its sequence must never change. */
export function seededRandom(...seeds: readonly number[]): Random {
  let state = seeds.reduce((mixed, seed) => scramble(mixed + GOLDEN_RATIO + seed), 0);
  return () => {
    state = (state + GOLDEN_RATIO) >>> 0;
    return scramble(state) / 2 ** 32;
  };
}

export const pick = <T>(items: readonly T[], random: Random): T => at(items, Math.floor(random() * items.length));

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [result[last], result[other]] = [at(result, other), at(result, last)];
  }
  return result;
}

/** An index, with a chance in proportion to its weight. */
export function pickByWeight(weights: Float32Array | readonly number[], random: Random): number {
  let left = random() * sum(weights);
  let lastPossible = 0;
  for (const [index, weight] of weights.entries()) {
    if (weight > 0) lastPossible = index;
    if ((left -= weight) < 0) return index;
  }
  return lastPossible;
}

/** Fills `values` uniformly from -bound to bound. */
export function fillUniform(values: Float32Array, bound: number, random: Random): Float32Array {
  for (let i = 0; i < values.length; i++) values[i] = (2 * random() - 1) * bound;
  return values;
}
