import { expect, test } from 'vitest';
import { casesLeft, casesOf } from '../../../../electron/lab/context-test/grid.ts';
import { heatMapOf, verdictOf } from '../../../../electron/lab/context-test/scores.ts';

const GRID = { lengths: [4096, 8192, 16_384], depths: [0, 1], tasks: ['passkey', 'vt'], samples: 2 };

const verdictFor = (averages, prompts = 500) =>
  verdictOf(
    averages.map(([length, value, done = prompts]) => {
      const score = { value, low: value - 0.02, high: value + 0.02 };
      return { length, done, total: prompts, score };
    }),
  );

test('a task without a depth weighs as much as one with, and stays out of the rows of depths', () => {
  const trials = casesOf(GRID).map((one) => ({ ...one, score: one.task === 'vt' ? 0.2 : one.depth }));
  const { byDepth, byTask, average } = heatMapOf(GRID, trials);
  const firsts = (rows) => rows.map(({ cells }) => [cells[0].total, cells[0].score.value]);
  expect(firsts(byDepth)).toEqual([
    [2, 0],
    [2, 1],
  ]);
  expect(firsts(byTask)).toEqual([
    [4, 0.5],
    [4, 0.2],
  ]);
  expect(average[0].score.value).toBeCloseTo(0.35);
  expect(casesLeft(GRID, trials.slice(3))).toEqual(casesOf(GRID).slice(0, 3));
});

test("Qwen2.5-14B's published averages give 32K with plain positions, and 64K with dual chunk attention", () => {
  const reach = (scores) => verdictFor(scores.map((score, index) => [32_768 << index, score])).effectiveLength;
  expect(reach([0.934, 0.823, 0.53])).toBe(32_768);
  expect(reach([0.934, 0.867, 0.781])).toBe(65_536);
});

test.each([
  ['the bar itself does not pass', [[1024, 0.856]], 0, 'under 1,024 tokens'],
  [
    'a good length after a bad one does not count',
    [
      [1024, 1],
      [2048, 0.5],
      [4096, 1],
    ],
    1024,
    ': 1,024 tokens',
  ],
  [
    'the longest length is only a lower bound',
    [
      [1024, 1],
      [2048, 0.9],
    ],
    2048,
    'at least 2,048 tokens',
  ],
  [
    'an unfinished length does not count',
    [
      [1024, 1],
      [2048, 0, 3],
    ],
    1024,
    'at least 1,024 tokens',
  ],
  ['nothing is said before one length is done', [[1024, 1, 499]], null, 'No effective length yet'],
])('%s', (_, averages, effectiveLength, headline) => {
  expect(verdictFor(averages)).toMatchObject({ effectiveLength, headline: expect.stringContaining(headline) });
});

test('few prompts leave the effective length in doubt, and many settle it', () => {
  const verdict = (samples) => {
    const grid = { ...GRID, samples };
    const trials = casesOf(grid).map((one) => ({ ...one, score: Number(one.length < 16_384) }));
    return verdictOf(heatMapOf(grid, trials).average);
  };
  expect(verdict(1)).toMatchObject({ effectiveLength: 8192, effectiveRange: { low: 0, high: 8192 } });
  expect(verdict(1).detail).toContain('With only 4 prompts');
  expect(verdict(10).effectiveRange).toEqual({ low: 8192, high: 8192 });
});
