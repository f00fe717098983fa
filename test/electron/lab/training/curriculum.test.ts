import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Batches, splitItems } from '../../../../electron/lab/training/curriculum.ts';

const item = (prompt, line) => ({
  line,
  shortened: false,
  sequences: [{ tokens: Int32Array.of(0, prompt, line), mask: Uint8Array.of(0, 0, 1) }],
});
const items = (count) => Array.from({ length: count }, (_, index) => item(index, index));
const linesOf = (batch) => batch.map(({ tokens }) => tokens[2]);

test('no prompt is on both sides of the split, and training is never empty', () => {
  const property = fc.property(
    fc.array(fc.nat(12), { minLength: 1 }),
    fc.double({ min: 0, max: 0.99, noNaN: true }),
    fc.nat(),
    (prompts, validation, seed) => {
      const split = splitItems(prompts.map(item), { validation, seed });
      const promptsOf = (side) => side.map(({ line }) => prompts[line]);
      expect(split.training.length).toBeGreaterThan(0);
      expect(split.training.length + split.validation.length).toBe(prompts.length);
      expect(promptsOf(split.validation).filter((prompt) => promptsOf(split.training).includes(prompt))).toEqual([]);
    },
  );
  fc.assert(property);
});

test('by default a tenth is held out, none of a small set and at most 200', () => {
  expect([49, 300, 5000].map((count) => splitItems(items(count), { seed: 0 }).validation.length)).toEqual([0, 30, 200]);
});

test('each epoch sees every item once', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 30 }),
    fc.integer({ min: 1, max: 9 }),
    fc.nat(),
    (count, batch, seed) => {
      const batches = new Batches(items(count), { batch, epochs: 2, seed });
      const seen = Array.from({ length: batches.totalSteps }, (_, index) => linesOf(batches.at(index + 1))).flat();
      for (const epoch of [seen.slice(0, count), seen.slice(count)])
        expect(epoch.sort((a, b) => a - b)).toEqual([...Array(count).keys()]);
    },
  );
  fc.assert(property);
});

test('the order for a seed stays what stored runs rely on', () => {
  const batches = new Batches(items(8), { batch: 8, epochs: 2, seed: 0 });
  expect([2, 1].map((step) => linesOf(batches.at(step)).join(''))).toMatchInlineSnapshot(`
    [
      "53764201",
      "01637425",
    ]
  `);
});
