import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../../../electron/lab/errors.ts';
import { rangeOf, termOf } from '../../../../electron/lab/rewards/terms.ts';
import { attempt, rewarded, scored, scorerOf, settled } from './scoring.ts';

const script = (code) => ({ kind: 'script', code });

test('a sum weighs its checks, and reports each unweighted under a name of its own', async () => {
  const of = [
    'contains',
    { kind: 'regex', pattern: 'sorry', ignoreCase: true, weight: -0.25 },
    { kind: 'regex', pattern: '\\-' },
  ];
  expect(await scored({ kind: 'sum', of }, 'Sorry, Paris', 'paris')).toEqual({
    reward: 0.75,
    components: { contains: 1, regex: 1, 'regex 2': 0 },
  });
});

test('every score lies within the range of its reward', async () => {
  const weight = fc.integer({ min: -3, max: 3 });
  const check = fc.record({ kind: fc.constantFrom('exact', 'f1', 'format'), weight });
  const group = (term) =>
    fc.record({ kind: fc.constantFrom('sum', 'max'), of: fc.array(term, { minLength: 1, maxLength: 3 }), weight });
  const property = fc.asyncProperty(
    group(fc.oneof(check, group(check))),
    fc.constantFrom('', 'red', 'red sky'),
    async (reward, text) => {
      const [value, { low, high }] = [await rewarded(reward, text, 'red'), rangeOf(termOf(reward))];
      expect(value).toBeGreaterThanOrEqual(low - 1e-9);
      expect(value).toBeLessThanOrEqual(high + 1e-9);
    },
  );
  await fc.assert(property);
});

test.each([
  ['The Eiffel Tower, Paris', 'eiffel tower', 0.8],
  ['yes it is', 'yes', 0.1],
  ['Jean-Paul', 'Jean Paul', 0.1],
])("ReSearch's reward of %j against %j is %d", async (answer, reference, value) => {
  const of = [
    { kind: 'f1', part: 'boxed' },
    { kind: 'format', part: 'boxed', tags: ['answer'], weight: 0.1 },
  ];
  expect(await rewarded({ kind: 'max', of }, `<answer>\\boxed{${answer}}</answer>`, reference)).toBeCloseTo(value, 5);
});

test('one right word among thirty has an F1 of 0.064516', async () => {
  expect(await rewarded('f1', `${'word '.repeat(29)}gold`, 'gold')).toBeCloseTo(0.064516, 5);
});

test.each([
  ['<plan>x</plan> <answer>y</answer>', false, 1],
  ['<plan>x</plan> <answer>y</answer>', true, 0],
  ['<answer>y</answer><plan>x</plan>', false, 0],
  ['<plan>x<answer>y</answer></plan>', false, 0],
  ['<plan>x</plan><answer>y</answer><answer>z</answer>', false, 0],
  ['<plan>x</plan><answer>y', false, 0],
])('the format of %j, cut off %j, is worth %d', async (text, cutOff, reward) => {
  expect(await rewarded({ kind: 'format', tags: ['plan', '<answer>'] }, text, '', { cutOff })).toBe(reward);
});

test.each([
  [{ min: 5, max: 5 }, 1],
  [{ max: 4 }, 0.8],
  [{ min: 6, unit: 'words' }, 0.5],
  [{ max: 3, unit: 'characters' }, 0.5],
])('a length of %j gives %d', async (range, reward) => {
  expect(await rewarded({ kind: 'length', ...range }, 'a 😀 cd')).toBe(reward);
});

test('JSON is held to its schema, with nothing filled in', async () => {
  const properties = { day: { type: 'string', format: 'date', default: '2020-01-01' }, size: { not: { const: 0 } } };
  const scorer = await scorerOf({ kind: 'json', schema: { type: 'object', properties, required: ['day'] } });
  const good = '{"day": "2024-02-29"}';
  const texts = [
    good,
    `\`\`\`json\n${good}\n\`\`\``,
    `Here: ${good}`,
    '{}',
    '{"day": "2023-02-29"}',
    '{"day": "2024-02-29", "size": 0}',
  ];
  const scores = await Promise.all(texts.map((text) => scorer.score(attempt(text))));
  expect(scores.map(({ reward }) => reward)).toEqual([1, 1, 0, 0, 0, 0]);
  const older = { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'number' }] };
  expect(await rewarded({ kind: 'json', schema: older }, '["1"]')).toBe(0);
  expect(await rewarded('json', 'null')).toBe(1);
});

test.each([
  { kind: 'regex', pattern: '(a+)+$' },
  { kind: 'exact', part: { pattern: '(a+)+$' } },
  { kind: 'json', schema: { pattern: '(a+)+$' } },
])('a pattern that would never finish fails alone: %j', async (check) => {
  expect(await scored({ kind: 'sum', of: [check, 'format'] }, `"${'a'.repeat(60)}!"`)).toMatchObject({
    reward: 1,
    failure: expect.stringMatching(/could not finish matching/),
  });
});

test.each([
  'function reward({ answer, reference, line }) { return answer.length + reference.length + line }',
  'export const reward = async ({ text, fullReference }) => text.length - fullReference.length + 6',
  'export default ({ tokens }) => tokens + 1',
  'export default function score() { return 6 }',
  'module.exports = { reward: () => 6 }',
])('a script may be written as %s', async (code) => {
  expect(await rewarded(script(code), 'abc', 'de')).toBe(code.includes('async') ? 7 : 6);
});

test.each([
  ['\n\nreturn answer.x.y', /"script" threw TypeError: .* at line 3\.$/],
  ['for (;;);', /ran for too long/],
  ['return "1"', /returned a value of type string/],
  ['return 0 / 0', /returned NaN/],
  ['', /returned nothing/],
])('a script that does %j on one row fails there alone', async (body, failure) => {
  const scorer = await scorerOf(script(`function reward({ answer }) { if (answer === 'fine') return true; ${body} }`));
  expect(await scorer.score(attempt('odd'))).toEqual({
    reward: 0,
    components: { script: 0 },
    failure: expect.stringMatching(failure),
  });
  expect(await scorer.score(attempt('fine'))).toEqual({ reward: 1, components: { script: 1 } });
});

test.each([
  [{ kind: 'regex', pattern: '(a' }, /"regex" has the pattern "\(a", which is not valid \(unterminated group\)/],
  [{ kind: 'f1', name: 'words', part: { pattern: '[' } }, /"words" has the pattern/],
  [{ kind: 'json', schema: { type: 'strnig' } }, /schema that is not valid \(type must be/],
  [{ kind: 'json', schema: { propertees: {} } }, /unknown keyword: "propertees"/],
  [{ kind: 'json', schema: { $ref: 'other.json' } }, /can't resolve reference/],
  [{ kind: 'length' }, /has no range/],
  [{ kind: 'length', min: 3, max: 2 }, /min above its max/],
  [{ kind: 'format', tags: ['think'] }, /only what follows the reasoning/],
  [{ kind: 'tests', cases: 'add(1, 2)' }, /has no cases/],
  [{ kind: 'tests', cases: '[{"call": "f()"}]' }, /without "call" or "expected"/],
  [script('\nfunction reward( {'), /not valid JavaScript at line 2/],
  [script('const score = () => 1'), /defines no reward/],
  [script('const fs = require("fs")'), /'require' is not defined at line 1; correct it/],
  ['hybrid', /name one with --judge/],
])('%j is refused before anything runs', async (reward, message) => {
  const error = await settled(reward).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});
