import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { recallOn, refineBudget } from '../../../native/window/budgets.ts';
import { chooseLines, keyGatherer } from '../../../native/window/lines.ts';

const single = { block: 1, forcedColumns: 0, forcedDistances: 0 };
const sorted = (values) => [...values].sort((a, b) => a - b);

describe('choosing lines', () => {
  it('keeps the columns and distances of the worked example', () => {
    const surveys = [
      { start: 4, mass: Float32Array.of(0.5, 0.05, 0.05, 0.3, 0.1) },
      { start: 5, mass: Float32Array.of(0.4, 0.05, 0.05, 0.05, 0.35, 0.1) },
    ];
    const lines = chooseLines(surveys, { columns: 2, distances: 2 }, single);
    expect([sorted(lines.columns), sorted(lines.bands)]).toEqual([
      [0, 4],
      [1, 4],
    ]);
  });

  it('forces the first columns and the nearest distances, within the budget', () => {
    const mass = new Float32Array(1024).map((_, key) => (key >= 300 && key < 600 ? 1 : 0));
    const shape = { block: 64, forcedColumns: 30, forcedDistances: 100 };
    const { columns, bands } = chooseLines([{ start: 960, mass }], { columns: 40, distances: 256 }, shape);
    expect(sorted(columns).slice(0, 30)).toEqual([...Array(30).keys()]);
    expect([columns.length, bands.length, sorted(bands).slice(0, 3)]).toEqual([40, 4, [0, 1, 2]]);
  });

  it('gathers every key on a line once, in lists of one length', () => {
    const some = (max) => fc.uniqueArray(fc.nat(max), { maxLength: 12 }).map((values) => Int32Array.from(values));
    fc.assert(
      fc.property(some(120), some(30), fc.nat(50), fc.integer({ min: 1, max: 60 }), (columns, bands, first, length) => {
        const starts = [111, 115, 119];
        const all = Array.from({ length }, (_, index) => first + index);
        const { count, lists = starts.map(() => all) } = keyGatherer({ block: 4, columns, bands })(
          { start: first, length },
          starts,
        );
        starts.forEach((start, index) => {
          const isOnBand = (key) => bands.some((band) => key >= start - 4 * band && key < start - 4 * band + 4);
          const list = [...lists[index]];
          expect([list.length, new Set(list).size]).toEqual([count, count]);
          expect(list).toEqual(expect.arrayContaining(all.filter((key) => columns.includes(key) || isOnBand(key))));
          expect(all).toEqual(expect.arrayContaining(list));
        });
        expect(count).toBeLessThan(columns.length + 4 * bands.length + 4);
      }),
      { seed: 1 },
    );
  });
});

describe('refining a budget', () => {
  it('measures the recall of the worked example', () => {
    const probe = { start: 3, mass: Float32Array.from([3, 1, 0, 2], Math.exp) };
    const lines = { block: 1, columns: Int32Array.of(0, 3), bands: Int32Array.of(0) };
    expect(recallOn(probe, lines)({ columns: 2, distances: 1 })).toBeCloseTo(0.881, 3);
  });

  const rule = { recall: 0.95, least: { columns: 4, distances: 4 }, most: () => 200 };
  const refined = (attends) => {
    const at = (start) => ({ start, mass: new Float32Array(start + 1).map((_, key) => +attends(key, start - key)) });
    return refineBudget(at(999), [at(700), at(850)], single, rule);
  };

  it('gives a head the kind of line that it needs, and no more than the limit', () => {
    expect(refined((key) => key === 0)).toEqual(rule.least);
    const [vertical, slash] = [refined((key) => key < 600 && key % 20 === 0), refined((_, distance) => distance < 40)];
    expect([vertical.columns >= 29, vertical.columns < 60, vertical.distances]).toEqual([true, true, 4]);
    expect([slash.distances >= 38, slash.distances < 60, slash.columns]).toEqual([true, true, 4]);
    const diffuse = refined(() => true);
    expect(diffuse.columns + diffuse.distances).toBe(200);
  });
});
