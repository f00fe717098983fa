import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pairOrder } from '../../../../electron/lab/rewards/order.ts';
import { rewarded, scored } from './scoring.ts';

const LABELS = Array.from({ length: 12 }, (_, index) => index + 1);
const twoOrders = fc
  .subarray(LABELS, { minLength: 2 })
  .chain((labels) => fc.tuple(...[0, 1].map(() => fc.shuffledSubarray(labels, { minLength: labels.length }))));
const score = (answer, reference) => pairOrder(answer.join(' '), reference.join(', '));

test.each([
  ['3, 1, 2', 1],
  ['The order is [Part 3], then 1 and 2.', 1],
  ['1, 3, 2', 2 / 3],
  ['3, 1', 1 / 3],
  ['312', 0],
  ['', 0],
])('%j against "3, 1, 2" earns %d', async (answer, reward) => {
  expect(await rewarded('order', answer, '3, 1, 2')).toBeCloseTo(reward);
});

test('an order and its reverse share all pairs between them, and only the right order earns 1', () => {
  fc.assert(
    fc.property(twoOrders, ([answer, reference]) => {
      expect(score(answer, reference) + score(answer.toReversed(), reference)).toBeCloseTo(1);
      expect([score(reference, reference), score(answer, reference) === 1]).toEqual([
        1,
        `${answer}` === `${reference}`,
      ]);
    }),
  );
});

test('neither a second guess nor leaving a label out gains anything', () => {
  fc.assert(
    fc.property(twoOrders, fc.nat(), ([answer, reference], place) => {
      expect(score([...answer, ...reference], reference)).toBe(score(answer, reference));
      expect(score(answer.toSpliced(place % answer.length, 1), reference)).toBeLessThanOrEqual(
        score(answer, reference),
      );
    }),
  );
});

test.each(['And God said, let there be light', '1, 1', '7'])('the reference %j is named as no order', async (text) => {
  expect(await scored('order', text, text)).toMatchObject({
    reward: 0,
    failure: expect.stringContaining('different labels between commas'),
  });
});
