/** A tensor's values in bounded pieces, which can be gone through any number of times. */
export class Slices<T> implements Iterable<T> {
  constructor(
    private readonly make: () => Iterable<T>,
    /** Whether all of them fit in memory at once. */
    private readonly small = true,
  ) {}

  [Symbol.iterator](): Iterator<T> {
    return this.make()[Symbol.iterator]();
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
    const all = [...this];
    return new Slices(() => all);
  }
}

/** The same stretch of each input. Where a method has a base, that comes first. */
export type Stack = readonly Float32Array[];

/** The base, and how each other input differs from it. Those inputs are overwritten. */
export function differences([base = new Float32Array(), ...deltas]: Stack) {
  for (const delta of deltas) subtract(delta, base);
  return { base, deltas };
}

function subtract(values: Float32Array, base: Float32Array): void {
  for (let i = 0; i < values.length; i++) values[i] = (values[i] ?? 0) - (base[i] ?? 0);
}

export function addScaled(total: Float32Array, values: Float32Array, factor: number): Float32Array {
  for (let i = 0; i < total.length; i++) total[i] = (total[i] ?? 0) + factor * (values[i] ?? 0);
  return total;
}

/** Floats as integers, whose order without the sign is that of their magnitudes. */
export const bitsOf = (values: Float32Array): Int32Array =>
  new Int32Array(values.buffer, values.byteOffset, values.length);

export const MAGNITUDE = 0x7fffffff;
