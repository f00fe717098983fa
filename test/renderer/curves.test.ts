import fc from 'fast-check';
import { expect, test } from 'vitest';
import { smoothed, spellsOf, spreadOf, thinned } from '../../renderer/shared/curves.ts';

const values = fc.array(fc.integer({ min: -99, max: 99 }), { minLength: 1, maxLength: 300, size: 'max' });

test('thinning keeps the ends and the extremes of a span, in order and in bounded number', () => {
  fc.assert(
    fc.property(values, fc.nat(), fc.nat(), fc.integer({ min: 1, max: 20 }), (y, a, b, buckets) => {
      const [from, to] = [a % y.length, b % y.length].sort((one, other) => one - other);
      const points = thinned({ x: [...y.keys()], y }, [from, to], buckets);
      const [xs, ys] = [points.map(({ x }) => x), points.map((point) => point.y)];
      expect(points.length).toBeLessThanOrEqual(2 * buckets + 2);
      expect([xs, ys]).toEqual([xs.toSorted((one, other) => one - other), xs.map((x) => y[x])]);
      expect([xs[0] <= from, xs.at(-1) >= to]).toEqual([true, true]);
      expect(Math.max(...ys)).toBeGreaterThanOrEqual(Math.max(...y.slice(from, to + 1)));
      expect(Math.min(...ys)).toBeLessThanOrEqual(Math.min(...y.slice(from, to + 1)));
    }),
  );
  expect(thinned({ x: [], y: [] }, [0, 1], 5)).toEqual([]);
});

test('smoothing is a centred mean that starts where the curve does', () => {
  expect([...smoothed([9, 0, 3, 6, 0], 1)]).toEqual([9, 4, 3, 3, 3]);
  fc.assert(fc.property(values, (y) => void expect([...smoothed(y, 0)]).toEqual(y)));
});

test('a line breaks where steps are missing, unless the gap is too narrow to see', () => {
  const x = [1, 2, 3, 7, 8];
  const heights = (...rest) => thinned({ x, y: x }, [0, 8], ...rest).map(({ y }) => y);
  expect(heights(100, true)).toEqual([1, 2, 3, NaN, 7, 8]);
  expect(heights(100)).toEqual(x);
  expect(heights(1, true)).toEqual([1, 8]);
});

const curve = fc
  .uniqueArray(fc.tuple(fc.nat(30), fc.integer({ min: -9, max: 9 })), { selector: ([step]) => step })
  .map((points) => points.sort(([a], [b]) => a - b))
  .map((points) => ({ x: points.map(([x]) => x), y: points.map(([, y]) => y) }));

test('the mean and the range at a step are those of the runs that have that step', () => {
  fc.assert(
    fc.property(fc.array(curve, { maxLength: 5 }), (curves) => {
      const x = [...new Set(curves.flatMap((one) => one.x))].sort((a, b) => a - b);
      const over = (reduce) => ({
        x,
        y: x.map((step) => reduce(curves.flatMap((one) => one.y[one.x.indexOf(step)] ?? []))),
      });
      expect(spreadOf(curves)).toEqual({
        mean: over((ys) => ys.reduce((a, b) => a + b) / ys.length),
        low: over((ys) => Math.min(...ys)),
        high: over((ys) => Math.max(...ys)),
      });
    }),
  );
});

test('spells cover just the steps that are not zero, and no two of them touch', () => {
  fc.assert(
    fc.property(curve, ({ x, y }) => {
      const spells = spellsOf({ x, y });
      const covered = spells.flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, at) => from + at));
      expect(covered).toEqual(x.filter((_, at) => y[at] !== 0));
      expect(spells.slice(1).filter(([from], at) => from <= spells[at][1] + 1)).toEqual([]);
    }),
  );
});
