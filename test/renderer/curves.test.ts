import fc from 'fast-check';
import { expect, test } from 'vitest';
import { smoothed, thinned } from '../../renderer/shared/curves.ts';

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
