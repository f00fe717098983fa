import { madeBy, runKernel, scratchScope } from './scratch.ts';

/** A tensor's values in bounded pieces, which can be gone through any number of times. Each lasts until the next. */
export class Slices<T> implements Iterable<T> {
  constructor(
    private readonly make: () => Iterable<T>,
    /** Whether all of them fit in memory at once. */
    private readonly small = true,
  ) {}

  *[Symbol.iterator](): Iterator<T> {
    for (const pass = this.make()[Symbol.iterator](); ;) {
      using _scope = scratchScope();
      const next = pass.next();
      if (next.done) return;
      yield next.value;
    }
  }

  map<U>(change: (slice: T) => U): Slices<U> {
    return this.mapEachPass(() => change);
  }

  /** For a change that keeps count from one slice to the next. */
  mapEachPass<U>(begin: () => (slice: T) => U): Slices<U> {
    const { make } = this;
    return new Slices(function* () {
      const change = begin();
      for (const slice of make()) yield change(slice);
    }, this.small);
  }

  /** For work of several passes. A large tensor is read again in each. */
  held(): Slices<T> {
    if (!this.small) return this;
    const all = [...this.make()];
    return new Slices(() => all);
  }
}

/** The same stretch of each input. Where a method has a base, that comes first. */
export type Stack = readonly Float32Array[];

/** The base, and how each other input differs from it. Those inputs are overwritten. */
export function differences([base = new Float32Array(), ...deltas]: Stack) {
  for (const delta of deltas) addScaled(delta, base, -1);
  return { base, deltas };
}

export const scaled = (values: Float32Array, factor: number): Float32Array =>
  madeBy('scale', values.length, values, factor);

export function addScaled(total: Float32Array, values: Float32Array, factor: number): Float32Array {
  runKernel('addScaled', total, values, factor);
  return total;
}

export const dotOf = (a: Float32Array, b: Float32Array): number => runKernel('dot', a, b);

export const bitsOf = (values: Float32Array): Int32Array =>
  new Int32Array(values.buffer, values.byteOffset, values.length);
