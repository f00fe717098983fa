import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judge, shift } from '../../../../electron/lab/export/drift.ts';
import { sum } from '../../../../native/numbers.ts';

const odds = (...probabilities) => new Map(probabilities.map((probability, token) => [token, probability]));
const CERTAIN = { expected: odds(1, 0), got: odds(1, 0) };
const row = (got, ...tokens) => ({ prompt: 'p', expected: 'a', got, tokens });
const judged = (count, each) => judge(Array(count).fill(each), 'run', 'Do this.');

test('the shift is half the sum of the differences in probability', () => {
  const weights = fc.array(fc.integer({ min: 1, max: 100 }), { minLength: 1, maxLength: 8 });
  const property = fc.property(weights, weights, (...both) => {
    const [a, b] = both.map((list) => list.map((weight) => weight / sum(list)));
    const gaps = Array.from({ length: 8 }, (_, token) => Math.abs((a[token] ?? 0) - (b[token] ?? 0)));
    expect(shift(odds(...a), odds(...b))).toBeCloseTo(sum(gaps) / 2, 10);
  });
  fc.assert(property);
});

test('answers that part at a near tie are close', () => {
  const tie = { expected: odds(0.51, 0.49), got: odds(0.49, 0.51) };
  expect(judged(4, row('b', CERTAIN, tie))).toMatchObject({ verdict: 'close', sameAnswers: 0, tokenAgreement: 0.5 });
});

test('one wrong token in each long answer is drift, though the average hides it', () => {
  const check = judged(4, row('b', ...Array(47).fill(CERTAIN), { expected: odds(0.9, 0.1), got: odds(0.1, 0.9) }));
  expect(check).toMatchObject({ verdict: 'drifted', overturned: 4, message: expect.stringMatching(/Do this\.$/) });
  expect(check.meanShift).toBeCloseTo(0.8 / 48);
  expect(check.differences[0]).toEqual({ prompt: 'p', expected: 'a', got: 'b' });
});

test('the same answers with much less certainty are drift too', () => {
  expect(judged(4, row('a', CERTAIN)).verdict).toBe('same');
  expect(judged(4, row('a', { expected: odds(1, 0), got: odds(0.6, 0.4) })).verdict).toBe('drifted');
});
