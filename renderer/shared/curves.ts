export interface Curve {
  /** Rising. */
  readonly x: ArrayLike<number>;
  readonly y: ArrayLike<number>;
}

export type Span = readonly [from: number, to: number];

/** The mean of each value and its `reach` neighbours on either side, which unlike a trailing mean does not lag. */
export function smoothed(values: ArrayLike<number>, reach: number): Float64Array {
  const totals = new Float64Array(values.length + 1);
  for (let index = 0; index < values.length; index++) totals[index + 1] = (totals[index] ?? 0) + (values[index] ?? 0);
  const means = new Float64Array(values.length);
  for (let index = 0; index < values.length; index++) {
    // Narrower at the start, where a loss falls steeply and a one-sided mean would hide where it began.
    const near = Math.min(reach, index);
    const [from, to] = [index - near, Math.min(values.length, index + near + 1)];
    means[index] = ((totals[to] ?? 0) - (totals[from] ?? 0)) / (to - from);
  }
  return means;
}

function firstAtLeast(values: ArrayLike<number>, bound: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((values[middle] ?? 0) < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

/**
 * The points within the span, and one past each end, cut down to the extremes of each bucket: no spike is lost.
 * With `gaps`, a point that is NaN stands where a bucket's worth of steps is missing.
 */
export function thinned({ x, y }: Curve, [from, to]: Span, buckets: number, gaps = false): Point[] {
  const [start, end] = [Math.max(0, firstAtLeast(x, from) - 1), Math.min(x.length, firstAtLeast(x, to) + 1)];
  const size = Math.ceil((end - start) / buckets);
  const kept = new Set(start < end ? [start] : []);
  for (let first = start; first < end; first += size) {
    let [lowest, highest] = [first, first];
    for (let index = first + 1; index < Math.min(end, first + size); index++) {
      if ((y[index] ?? 0) < (y[lowest] ?? 0)) lowest = index;
      if ((y[index] ?? 0) > (y[highest] ?? 0)) highest = index;
    }
    kept.add(Math.min(lowest, highest)).add(Math.max(lowest, highest));
  }
  if (start < end) kept.add(end - 1);
  return [...kept].flatMap((index, place, all) => {
    const [point, before] = [{ x: x[index] ?? 0, y: y[index] ?? 0 }, all[place - 1] ?? index];
    const missing = point.x - (x[before] ?? 0) - (index - before);
    return gaps && missing >= size ? [{ x: (point.x + (x[before] ?? 0)) / 2, y: NaN }, point] : [point];
  });
}

export interface Spread {
  readonly mean: Curve;
  readonly low: Curve;
  readonly high: Curve;
}

/** At each step, over the curves that have it. */
export function spreadOf(curves: readonly Curve[]): Spread {
  const [x, mean, low, high]: [number[], number[], number[], number[]] = [[], [], [], []];
  const readers = curves.map((curve) => ({ x: curve.x, y: curve.y, at: 0 }));
  for (;;) {
    let step = Infinity;
    for (const reader of readers) step = Math.min(step, reader.x[reader.at] ?? Infinity);
    if (step === Infinity) return { mean: { x, y: mean }, low: { x, y: low }, high: { x, y: high } };
    let [total, count, least, most] = [0, 0, Infinity, -Infinity];
    for (const reader of readers) {
      if (reader.x[reader.at] !== step) continue;
      const value = reader.y[reader.at++] ?? 0;
      total += value;
      count++;
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
    x.push(step);
    mean.push(total / count);
    low.push(least);
    high.push(most);
  }
}

/** The first and last step of each unbroken stretch in which the curve is not zero. */
export function spellsOf({ x, y }: Curve): Span[] {
  const spells: [number, number][] = [];
  for (let index = 0; index < x.length; index++) {
    if (!y[index]) continue;
    const [step, last] = [x[index] ?? 0, spells.at(-1)];
    if (last?.[1] === step - 1) last[1] = step;
    else spells.push([step, step]);
  }
  return spells;
}
