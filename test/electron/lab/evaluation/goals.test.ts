import { expect, test } from 'vitest';
import { conclude, judge, namesCategory } from '../../../../electron/lab/evaluation/goals.ts';

const trial = (reference, base, tuned, losses = []) => ({
  line: 1,
  prompt: '',
  reference,
  base: { output: base, cutOff: false, loss: losses[0] },
  tuned: { output: tuned, cutOff: false, loss: losses[1] },
});
const times = (count, row) => Array.from({ length: count }, () => row);

test.each([
  ['Spam.', 'spam', true],
  ['I think that this is spam', 'spam', true],
  ['It is not spam', 'not spam', true],
  ['It is not spam', 'spam', false],
  ['Either spam or news', 'spam', false],
  ['spammy', 'spam', false],
  ['', 'spam', false],
])('%j names the category %j: %s', (output, reference, expected) => {
  expect(namesCategory(output, reference, ['spam', 'not spam', 'news'])).toBe(expected);
});

test('categories are scored one by one, beside always guessing the commonest', () => {
  const judgement = judge(
    'categories',
    [...times(10, trial('a', 'hm', 'a')), ...times(8, trial('B', 'b', 'b')), trial('b', 'a', 'a')],
    ['a', 'b'],
  );
  expect(judgement.parts.map(({ name, rows, base, tuned }) => [name, rows, base.value, tuned.value])).toEqual([
    ['B', 9, 8 / 9, 8 / 9],
    ['a', 10, 0, 1],
  ]);
  expect(judgement.guessing).toMatchObject({ answer: 'a', score: { value: 10 / 19 } });
  expect(conclude(judgement)).toMatchObject({ improved: true, detail: expect.stringContaining('on 10 and lost on 0') });
});

test('a model that only learnt to say the commonest answer is not called better', () => {
  const judgement = judge(
    'categories',
    [...times(18, trial('ok', 'hm', 'ok')), ...times(2, trial('fraud', 'hm', 'ok'))],
    ['ok', 'fraud'],
  );
  expect(judgement.difference.verdict).toBe('better');
  expect(conclude(judgement)).toMatchObject({ improved: false, headline: expect.stringContaining('guessing') });
});

test('fields are scored one by one, wherever the object stands in the reply', () => {
  const reference = '{"city":"Leeds","count":"2","note":null}';
  const { parts, scores } = judge(
    'fields',
    [
      trial(reference, 'Two, to Leeds.', '```json\n{"City": "leeds", "count": 3}\n```'),
      trial(reference, '{"count": 2', reference),
    ],
    [],
  );
  expect(parts.map(({ name, base, tuned }) => [name, base.value, tuned.value])).toEqual([
    ['city', 0, 1],
    ['count', 0, 0.5],
    ['note', 0, 1],
  ]);
  expect(scores.tuned.value).toBeCloseTo(5 / 6);
});

test.each([
  [[3, 1], 'is better'],
  [[1, 3], 'is worse'],
  [[2, 1.999], 'has not clearly improved'],
])('replies whose loss goes %j: the tuned model %s', (losses, words) => {
  expect(conclude(judge('replies', times(8, trial('', '', '', losses)), [])).headline).toContain(words);
});
