import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AnswerSurvey } from '../../electron/lab/datasets/answer-survey.ts';
import { Reward } from '../../electron/lab/rewards/spec.ts';
import { attemptsIn, withScores } from '../../renderer/rewards/attempts.ts';
import { checkForm, groupForm, mistakesIn, rewardOf, withKind } from '../../renderer/rewards/form.ts';
import { KIND_GROUPS, KINDS, PARTS } from '../../renderer/rewards/kinds.ts';
import { shapeOf, SUGGESTIONS } from '../../renderer/rewards/suggestion.ts';

function suggestedFor(...answers) {
  const survey = new AnswerSurvey();
  for (const content of answers) survey.add({ line: 1, messages: [{ role: 'assistant', content }] });
  return rewardOf(SUGGESTIONS[shapeOf(survey.summary())].form);
}

test('the first reward suits the answers', () => {
  expect(suggestedFor('12', '-0.5', '$1,200', '7%')).toEqual({ kind: 'number', part: 'last-number' });
  expect(suggestedFor('A', '(c)', 'D.').kind).toBe('choice');
  expect(suggestedFor('{"a": 1}').of.map(({ kind }) => kind)).toEqual(['exact', 'json']);
  expect(suggestedFor('Paris', '1912', 'Room 4').kind).toBe('exact');
  expect(suggestedFor('the second Tuesday of each month').kind).toBe('contains');
  expect(suggestedFor('Long words. '.repeat(9)).kind).toBe('f1');
});

test('the hybrid reward and a format check are added up, and weights count only in a sum', () => {
  const judge = checkForm('judge', { judgeAt: 'server', server: ' http://a.test/v1#b ', model: 'unused' });
  const hybrid = groupForm('max', checkForm('contains', { weight: 3 }), judge);
  const format = checkForm('format', { weight: 0.2, tags: '<steps>, answer', name: 'Tidy' });
  expect(rewardOf(groupForm('sum', hybrid, format))).toEqual({
    kind: 'sum',
    of: [
      {
        kind: 'max',
        of: [
          { kind: 'contains', part: 'all' },
          { kind: 'judge', model: 'http://a.test/v1#b', part: 'all' },
        ],
      },
      { kind: 'format', tags: ['steps', 'answer'], part: 'all', weight: 0.2, name: 'Tidy' },
    ],
  });
  const near = checkForm('number', { percent: 5, weight: 0.2 });
  expect(rewardOf(groupForm('sum', near))).toEqual({ kind: 'number', tolerance: 0.05, part: 'last-number' });
});

test('a mistake is named at its field, and gives no reward', () => {
  const wrong = [
    [checkForm('regex', { pattern: '(a' }), { pattern: 'This is no regular expression: unterminated group.' }],
    [checkForm('exact', { part: 'pattern' }), { partPattern: 'Write a regular expression.' }],
    [checkForm('json', { schema: '{type}' }), { schema: 'Write one JSON object, or nothing.' }],
    [checkForm('length', { min: 5, max: 2 }), { max: 'It is below the least.' }],
    [checkForm('judge'), { model: 'Choose the model that judges.' }],
  ];
  for (const [form, mistakes] of wrong) {
    expect(mistakesIn(form)).toEqual(mistakes);
    expect(rewardOf(groupForm('sum', checkForm('f1'), groupForm('max', form)))).toBeUndefined();
  }
});

test("a change of kind keeps what was typed, and a part that is the user's own", () => {
  expect(withKind(checkForm('number'), 'exact').part).toBe('all');
  expect(withKind(checkForm('regex', { pattern: 'a', part: 'boxed' }), 'number')).toMatchObject({
    pattern: 'a',
    part: 'boxed',
  });
});

test('every kind is on offer, and the service takes whatever the fields hold without a mistake', () => {
  expect(Object.values(KIND_GROUPS).flat().sort()).toEqual(Object.keys(KINDS).sort());
  const amount = fc.constantFrom(null, -1, 0, 2.5, 40);
  const text = fc.constantFrom('', ' ', 'a, b', '(', '{"type": "string"}', 'a b c d e f g h i');
  const fields = fc.record({
    part: fc.constantFrom(...Object.keys(PARTS)),
    ...Object.fromEntries(['weight', 'percent', 'margin', 'min', 'max'].map((key) => [key, amount])),
    ...Object.fromEntries(
      ['name', 'partPattern', 'pattern', 'schema', 'tags', 'cases', 'model', 'criterion', 'code'].map((key) => [
        key,
        text,
      ]),
    ),
  });
  const check = fc.tuple(fc.constantFrom(...Object.keys(KINDS)), fields).map((given) => checkForm(...given));
  const group = (term) =>
    fc
      .tuple(fc.constantFrom('sum', 'max'), fc.array(term, { minLength: 1, maxLength: 2 }))
      .map(([kind, of]) => groupForm(kind, ...of));
  fc.assert(
    fc.property(group(fc.oneof(check, group(check))), (form) => {
      const reward = rewardOf(form);
      fc.pre(reward !== undefined);
      expect(Reward.parse(reward)).toEqual(reward);
    }),
    { numRuns: 300 },
  );
});

test('new scores replace the old ones, and their failures', () => {
  const reply = (text) => ({ text, pieces: [...text], cutOff: false, reward: 0, components: { a: 0 }, failure: 'old' });
  const groups = [
    { line: 2, reference: 'ab', replies: [reply('ab'), reply('c')] },
    { line: 3, reference: 'x', replies: [reply('d'), reply('e')] },
  ];
  const scores = attemptsIn(groups).map(({ tokens }) => ({ reward: tokens, components: { b: tokens } }));
  const scored = withScores(groups, scores);
  expect(scored.map(({ replies }) => replies.map(({ reward }) => reward))).toEqual([
    [2, 1],
    [1, 1],
  ]);
  expect([scored[0].replies[0].components, scored[0].replies[0].failure]).toEqual([{ b: 2 }, undefined]);
});
