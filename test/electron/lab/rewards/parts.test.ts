import fc from 'fast-check';
import { expect, test } from 'vitest';
import { finalNumber, lastBox } from '../../../../electron/lab/rewards/parts.ts';
import { rewarded, scored } from './scoring.ts';

test.each([
  ['\\boxed{1} or rather \\boxed{\\frac{1}{2}}.', '\\frac{1}{2}'],
  ['\\boxed{\\{1, 2\\}}', '\\{1, 2\\}'],
  ['\\boxed{ \\text{Paris} }', 'Paris'],
  ['\\boxed{1} or \\boxed{2', undefined],
  ['boxed 3', undefined],
])('the last box of %j holds %j', (text, content) => {
  expect(lastBox(text)).toBe(content);
});

test.each([
  ['3 boxes cost $1,234.50.', '1234.5'],
  ['1{,}000{,}000', '1000000'],
  ['1, 2,3', '3'],
  ['x = −7', '-7'],
  ['a loss of -$20', '-20'],
  ['pages 3-5', '5'],
  ['COVID-19', '19'],
  ['- 4 apples', '4'],
  ['5 litres of H2O', '5'],
  ['12 cm^2', '12'],
  ['about .50', '0.5'],
  ['3/4 of it', '3/4'],
  ['1 1/2 cups', '1 1/2'],
  ['$-\\dfrac{3}{4}$', '-3/4'],
  ['12.5 per cent', '12.5%'],
  ['\\boxed{40\\%} of 3', '40%'],
  ['1.5 \\times 10^{3}', '1500'],
  ['2e-3', '0.002'],
  ['2.5 million', '2500000'],
  ['答案是４２个', '42'],
  ['48/2 = 24\n#### 72', '72'],
  ['#### Step 1\nIt is 9.', '9'],
  ['\\boxed{x_1 = 4}', '4'],
  ['\\boxed{71, 72}', undefined],
  ['\\boxed{2\\sqrt{3}}', undefined],
  ['\\boxed{\\frac{\\pi}{2}}', undefined],
  ['none', undefined],
])('the number of %j is %j', (text, number) => {
  expect(finalNumber(text)?.text).toBe(number);
});

test('a number is read back from a sentence, with or without separators', () => {
  const property = fc.property(
    fc.integer(),
    fc.integer({ min: 0, max: 4 }),
    fc.boolean(),
    (units, places, useGrouping) => {
      const value = Number(`${units}e-${places}`);
      const written = value.toLocaleString('en', {
        useGrouping,
        minimumFractionDigits: places,
        maximumFractionDigits: 4,
      });
      expect(finalNumber(`Of 3 ways, the best gives ${written}.`)?.value).toBe(value);
    },
  );
  fc.assert(property, { numRuns: 300 });
});

test.each([
  ['So 72.0 in all', 'Half of 48 is 24.\n#### 72', {}, 1],
  ['0.5', 'Halving gives \\boxed{\\frac{1}{2}}, as in step 3.', {}, 1],
  ['7%', '0.07', {}, 1],
  ['50', '50%', {}, 1],
  ['0.5%', '50%', {}, 0],
  ['1913', '1912', {}, 0],
  ['90071992547409931', '90071992547409930', {}, 0],
  ['100.15', '100', { tolerance: 0.0015 }, 1],
  ['100.16', '100', { tolerance: 0.0015 }, 0],
  ['-100', '100', { tolerance: 0.0015 }, 0],
  ['1000', '100', { tolerance: 0.0015 }, 0],
  ['0.01', '0', { margin: 0.01 }, 1],
  ['1/0', '5', { tolerance: 1 }, 0],
  ['5', '5', { part: 'boxed' }, 0],
])('%j against %j with %j is worth %d as a number', async (text, reference, settings, reward) => {
  expect(await rewarded({ kind: 'number', ...settings }, text, reference)).toBe(reward);
});

test('the reference gets the same extraction, where it has the part', async () => {
  const boxed = { kind: 'exact', part: 'boxed' };
  for (const reference of ['72', 'Add them: \\boxed{72}.', '48 + 24\n#### 72'])
    expect(await rewarded(boxed, 'It is \\boxed{72}', reference)).toBe(1);
  expect(await rewarded({ kind: 'exact', part: 'last-number' }, 'It is 1,000.', '999 + 1 = 1000')).toBe(1);
  const tagged = { kind: 'exact', part: { pattern: '<a>(.*?)</a>|= (\\w+)' } };
  expect(await rewarded(tagged, '<a>Rome</a> no, = Paris', 'so <a>Paris</a>')).toBe(1);
});

test('a reference without a number is a failure, not a wrong answer', async () => {
  expect((await scored('number', '5', 'five')).failure).toMatch(/no single number in the reference "five"/);
});

const question = 'Which is a city?\nA. York\nB) New York\n(C) A river\nD: 12\nAnswer with a letter.';

test.each([
  ...['B', 'b', '(B)', '**B.**', 'B) New York', 'New York', 'It must be New York.', 'The answer is (b).'].map(
    (text) => [text, 1],
  ),
  ...[
    'A is wrong. Answer: B',
    'I think B',
    'B, because A is small',
    '\\boxed{\\text{B}}',
    '答案是B',
    'A big one, so B.',
  ].map((text) => [text, 1]),
  ...[
    'A',
    'York',
    'B or C',
    'The answer is B, C',
    'B. York',
    'B. New York\nC. A river',
    'B) C) D)',
    'A river',
    'Both',
    '',
  ].map((text) => [text, 0]),
])('the choice %j is worth %d, whether the reference is a letter or its words', async (text, reward) => {
  for (const reference of ['B', 'new york', 'B. New York'])
    expect(await rewarded('choice', text, reference, { question })).toBe(reward);
});

test('a choice needs no options in the question, but then a letter as its reference', async () => {
  expect(await rewarded('choice', 'The answer is A.', 'a')).toBe(1);
  expect((await scored('choice', 'A', 'Paris')).failure).toMatch(/no letter or option/);
});

test('a reply that repeats one thing for ever is only wrong', async () => {
  const reward = { kind: 'sum', of: ['number', 'choice', 'json', 'tests', { kind: 'exact', part: 'boxed' }] };
  for (const unit of ['1', '1,000,', '0', ' ', '`', '```\n', '\\boxed{', 'B, ', '#', '[', '\\frac{1', '1 '])
    expect(await scored(reward, `x${unit.repeat(5000)}x`, 'assert(A(7))', { question })).toMatchObject({ reward: 0 });
});
