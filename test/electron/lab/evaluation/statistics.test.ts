import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareRows, estimateMean, estimateShare, passAt } from '../../../../electron/lab/evaluation/statistics.ts';
import { seededRandom } from '../../../../native/random.ts';

const rights = (right, rows) => Array.from({ length: rows }, (_, row) => Number(row < right));
const near = (low, high) => ({ low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });

test("right and wrong get Wilson's interval, which is not empty for a perfect score", () => {
  expect(estimateShare(rights(8, 10))).toMatchObject(near(0.4902, 0.9433));
  expect(estimateShare(rights(20, 20))).toMatchObject(near(0.8389, 1));
  expect(estimateShare(rights(0, 20))).toMatchObject(near(0, 0.1611));
});

test("losses get Student's interval", () => {
  expect(estimateMean([2, 3, 4])).toMatchObject(near(0.5157, 5.4843));
  // t is 2.228 at ten degrees of freedom, and the standard error here is 1.
  const { value, high } = estimateMean(Array.from({ length: 11 }, (_, row) => 10 + row));
  expect(high - value).toBeCloseTo(2.228, 2);
});

test.each([
  ['right and wrong', (random) => Number(random() < 0.85), 0.85],
  ['partial credit', (random) => random() ** 0.25, 0.8],
])('the interval holds the true mean of %s about 19 times in 20', (_, draw, truth) => {
  const random = seededRandom(1);
  const intervals = Array.from({ length: 1000 }, () => estimateShare(Array.from({ length: 20 }, () => draw(random))));
  expect(intervals.filter(({ low, high }) => low <= truth && truth <= high).length).toBeGreaterThan(920);
});

test('five rows won and none lost could be chance, and six could not', () => {
  expect(compareRows(rights(0, 20), rights(5, 20))).toMatchObject({ verdict: 'unclear', betterRows: 5, worseRows: 0 });
  expect(compareRows(rights(0, 20), rights(6, 20))).toMatchObject({ verdict: 'better', mean: 0.3 });
  expect(compareRows(rights(30, 40), rights(3, 40))).toMatchObject({ verdict: 'worse', worseRows: 27 });
  expect(compareRows([1, 0], [1, 0]).verdict).toBe('unclear');
});

test('two equal models are rarely told apart', () => {
  const random = seededRandom(2);
  const model = () => Array.from({ length: 30 }, () => Number(random() < 0.6));
  const verdicts = Array.from({ length: 200 }, () => compareRows(model(), model()).verdict);
  expect(verdicts.filter((verdict) => verdict !== 'unclear').length).toBeLessThanOrEqual(10);
});

test('pass@k is the share of all draws of k that hold a right sample', () => {
  const ones = (bits) => bits.toString(2).replaceAll('0', '').length;
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 8 }), fc.nat(), fc.nat(), (samples, a, b) => {
      const [k, right] = [1 + (a % samples), b % (samples + 1)];
      const draws = Array.from({ length: 2 ** samples }, (_, bits) => bits).filter((bits) => ones(bits) === k);
      const lucky = draws.filter((bits) => bits % 2 ** right > 0);
      expect(passAt(k, samples, right)).toBeCloseTo(lucky.length / draws.length, 10);
    }),
  );
});
