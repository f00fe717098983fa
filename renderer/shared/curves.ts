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

/** The points within the span, and one past each end, cut down to the extremes of each bucket: no spike is lost. */
export function thinned({ x, y }: Curve, [from, to]: Span, buckets: number): { x: number; y: number }[] {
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
  return Array.from(kept, (index) => ({ x: x[index] ?? 0, y: y[index] ?? 0 }));
}
