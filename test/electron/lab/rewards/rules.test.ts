import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RULES } from '../../../../electron/lab/rewards/rules.ts';

test.each([
  ['The Eiffel Tower, Paris', 'eiffel tower', 0, 1, 0.8],
  [' Billing.\n', 'billing', 1, 1, 1],
  ['yes it is', 'yes', 0, 1, 0],
  ['1912', '1', 0, 0, 0],
  ['the', 'A', 0, 0, 0],
  ['(A)', 'A', 1, 1, 1],
  ['', 'anything', 0, 0, 0],
  ['答案是北京', '北京', 0, 1, 4 / 7],
])('%j against %j', (answer, reference, exact, contains, f1) => {
  expect([RULES.exact(answer, reference), RULES.contains(answer, reference)]).toEqual([exact, contains]);
  expect(RULES.f1(answer, reference)).toBeCloseTo(f1, 9);
});

test.each([
  ['-5', '5'],
  ['1.5', '15'],
  ['.5', '5'],
  ['C#', 'C'],
  ['C++', 'C'],
  ['Vitamin A', 'Vitamin'],
])('%j is not exactly %j', (a, b) => {
  expect(RULES.exact(a, b)).toBe(0);
});

test('every rule gives 1 to the reference itself, and stays within 0 and 1', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 }).filter((value) => value.normalize('NFKC').trim() !== '');
  const property = fc.property(fc.constantFrom(...Object.values(RULES)), text, text, (rule, answer, reference) => {
    expect(rule(reference, reference)).toBe(1);
    expect(Math.abs(rule(answer, reference) - 0.5)).toBeLessThanOrEqual(0.5);
  });
  fc.assert(property, { numRuns: 300 });
});
