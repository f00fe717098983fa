import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textWindows } from '../../../../electron/lab/datasets/encode.ts';
import { expectLengthOptions, LengthOptions } from '../../../../electron/lab/training/stage-settings.ts';
import { planStages, StagedBatches } from '../../../../electron/lab/training/stages.ts';

/** Its tokens are its line. */
const row = (length, line) => ({ line, sequences: textWindows(new Int32Array(length).fill(line), length) });
const ROWS = [20, 30, 40, 60, 61, 62, 63, 64, 100, 120, 128].map(row);
const PACING = { stages: '64,128', epochs: 1, batch: 4, seed: 0 };

test('in each stage three rows in four are long, none is too long, and any step can be asked for first', () => {
  const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 8 }), (seed, batch) => {
    const pacing = { ...PACING, steps: 24, batch, seed };
    const stages = planStages(ROWS, pacing);
    const batches = new StagedBatches(stages, pacing);
    for (const { length, firstStep, lastStep } of stages) {
      const steps = Array.from({ length: lastStep - firstStep + 1 }, (_, index) => firstStep + index);
      const lengths = steps.flatMap((step) => batches.at(step)).map(({ tokens }) => tokens.length);
      expect(lengths).toHaveLength(12 * batch);
      expect(Math.max(...lengths)).toBe(length);
      expect(lengths.filter((tokens) => tokens > length / 2)).toHaveLength(9 * batch);
      expect(new StagedBatches(stages, pacing).at(lastStep)).toEqual(batches.at(lastStep));
    }
  });
  fc.assert(property, { numRuns: 30 });
});

test("an epoch sees each of a stage's long rows", () => {
  const stages = planStages(ROWS, PACING);
  expect(stages.map(({ firstStep, lastStep }) => [firstStep, lastStep])).toEqual([
    [1, 2],
    [3, 3],
  ]);
  const seen = [1, 2].flatMap((step) => new StagedBatches(stages, PACING).at(step)).map(({ tokens }) => tokens[0]);
  expect(seen.filter((line) => line >= 2).sort()).toEqual([2, 3, 4, 5, 6, 7]);
});

test('plain text is cut anew for each stage, without scraps and without predicting a token twice', () => {
  const tokens = Int32Array.from({ length: 127 }, (_, index) => index);
  const [first] = planStages([{ line: 1, isText: true, sequences: textWindows(tokens, 128) }], PACING);
  const predicted = (pool) => pool.flatMap(({ sequences: [window] }) => [...window.tokens.subarray(1)]);
  expect(first.long.map(({ sequences }) => sequences[0].tokens.length)).toEqual([64, 64]);
  expect(predicted(first.long)).toEqual([...tokens.subarray(1)]);
  expect(predicted(first.short)).toEqual([...tokens.subarray(1, -2)]);
});

test('a stage without long rows or without a step is refused', () => {
  expect(() => planStages(ROWS, { ...PACING, stages: '64,512' })).toThrow(
    'The stage of 512 tokens needs rows of more than 256, and has none: the rows have 20 to 128.',
  );
  expect(() => planStages(ROWS, { ...PACING, steps: 1 })).toThrow('2 stages need a step each');
});

test.each(['', '64,64', '128,64', '64:', '64:1e6:2', '64:5', '64.5', '64k', '64,'])('%j are no stages', (stages) => {
  expect(LengthOptions.safeParse({ stages }).error.issues[0].message).toContain('write rising lengths');
});

test("a recipe's list of stages reads as the command line's", () => {
  expect(LengthOptions.parse({ stages: [64, '128 : 1e6'] }).stages).toBe('64,128:1e6');
});

test.each([
  [{ method: 'grpo' }, 'use --phases and --rope-base'],
  [{ agent: 'memory' }, 'leave out --stages'],
  [{ maxLength: 99 }, 'leave out --max-length'],
])('stages do not go with %j', (options, advice) => {
  expect(() => expectLengthOptions({ stages: '64', ...options })).toThrow(advice);
});
