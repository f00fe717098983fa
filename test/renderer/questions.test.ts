import { expect, test } from 'vitest';
import { whyItEnded } from '../../electron/lab/synthesis/endings.ts';
import { funnelOf } from '../../electron/lab/synthesis/reasons.ts';
import { SynthMethod, SynthRequest } from '../../electron/lab/synthesis/request.ts';
import { reviewOf, textsOf } from '../../renderer/questions/edits.ts';
import { blankForm, requestOf, wordsOf } from '../../renderer/questions/form.ts';
import { aroundAnswer } from '../../renderer/questions/marking.ts';
import { METHODS } from '../../renderer/questions/methods.ts';
import { reasonTitle, standingOf, titleOf, wording } from '../../renderer/questions/wording.ts';
import { commandLine } from '../../renderer/shared/command-line.ts';
import { bestWriter } from '../../renderer/shared/model-choices.ts';

const request = (changes) => requestOf({ ...blankForm(), ...changes }, 'notes', 'writer');
const question = { id: '1', question: 'Who runs it?', answer: 'Mira Holt' };

test('the form gives a request that the service takes, without the fields that are hidden or empty', () => {
  const filled = { lengths: '2k, 300', runs: 'runs.jsonl', judge: 'big', numbers: { hops: 2, tries: 8, seed: null } };
  expect(request(filled)).toEqual({
    model: 'writer',
    library: 'notes',
    method: 'simple',
    length: [2048, 300],
    tries: 8,
  });
  const actions = request({ ...filled, method: 'actions' });
  expect(actions).toEqual({ model: 'writer', library: 'notes', method: 'actions', hops: 2, runs: 'runs.jsonl' });
  expect(SynthRequest.safeParse(actions).error).toBeUndefined();
  const checks = { grounding: true, ambiguity: false, robustness: false };
  expect(request({ ...filled, checks })).toMatchObject({ skip: ['ambiguity', 'robustness'] });
  expect(request({ ...filled, checks })).not.toHaveProperty('tries');
});

test('the form says what to mend', () => {
  const criterion = { name: 'useful', text: 'It is useful.' };
  expect(request({ lengths: '2 thousand' })).toContain('“Pad to”');
  expect(request({ criteria: [{ ...criterion, text: ' ' }] })).toContain('needs a name and a text');
  expect(request({ criteria: [criterion, criterion] })).toContain('have one name');
  expect(request({ criteria: [{ name: '', text: '' }] })).not.toHaveProperty('criteria');
});

test('the command quotes what a shell would read', () => {
  const words = wordsOf(request({ lengths: '1k 2k', criteria: [{ name: 'fair', text: "It's $fair" }] }));
  expect(commandLine(words, false)).toBe(
    String.raw`whetstone synth --model writer --library notes --method simple --count 100 --length 1024,2048 --criterion 'fair: It'\''s $fair'`,
  );
  expect(commandLine(words, true)).toContain(`--length '1024,2048' --criterion 'fair: It''s $fair'`);
});

test('the answer is marked where it stands as words of its own, whatever its case and spacing', () => {
  expect(aroundAnswer('In 2012 it had 12 staff.', '12')).toEqual(['In 2012 it had ', '12', ' staff.']);
  expect(aroundAnswer('Run by MIRA\nHolt (a.k.a. *)', 'Mira Holt.')[1]).toBe('MIRA\nHolt');
  expect(aroundAnswer('公司位于塔尔图市', '塔尔图')[1]).toBe('塔尔图');
  for (const answer of ['12', '', '(']) expect(aroundAnswer('In 2012.', answer)).toEqual(['In 2012.', '', '']);
});

test("only words that differ from the writer's count as an edit", () => {
  const review = reviewOf(question, { question: ' Who runs it? ', answer: 'Holt' });
  expect(review).toEqual({ verdict: 'accepted', answer: 'Holt' });
  expect(textsOf({ ...question, review })).toEqual({ question: 'Who runs it?', answer: 'Holt' });
  expect(standingOf({ ...question, review })[0]).toBe('Edited by you');
  expect(standingOf({ ...question, review: reviewOf(question, textsOf(question)) })[0]).toBe('Accepted by you');
  expect(textsOf({ question: '', answer: '', text: 'A plan.' })).toEqual({ text: 'A plan.' });
});

test('no message about how a set ended keeps a word of the command line', () => {
  const outcomes = [
    { kept: 3 },
    { funnel: funnelOf({ unsolved: 9 }) },
    { funnel: funnelOf({ unwritten: 9 }) },
    { facts: { passages: 4, kept: 0 } },
    { facts: { passages: 4, kept: 2 } },
  ];
  for (const method of SynthMethod.options)
    for (const outcome of outcomes) {
      const tally = { method, writer: 'tiny', count: 9, drafts: 9, kept: 0, funnel: [], ...outcome };
      const message = wording(whyItEnded('weak', tally));
      expect(message).toContain(`“${METHODS[method].title}”`);
      expect(message).not.toContain('--');
    }
});

test('sets and reasons are named in plain words', () => {
  expect(titleOf('graph from lib-1', [{ id: 'lib-1', name: 'Leases' }])).toBe('Leases: Chains of facts');
  expect(titleOf('simple from notes from May.txt')).toBe('notes from May.txt: One passage');
  expect(['gives-away', 'criterion:on-topic'].map(reasonTitle)).toEqual(['Gives away', 'On-topic']);
});

test('the usual writer is the largest model that runs here, and never an adapter', () => {
  const model = (name, parameters, more) => ({ name, parameters, bytes: 1, present: true, fit: 'trains', ...more });
  const models = [
    model('small', 1),
    model('adapter', 9, { base: 'small' }),
    model('gone', 9, { present: false }),
    model('huge', 99, { fit: 'too-large' }),
  ];
  expect(bestWriter({ models, found: [] })).toBe('small');
  expect(bestWriter({ models, found: [model('ollama:big', 8, { fit: 'chat-only' })] })).toBe('ollama:big');
  expect(bestWriter({ models: [], found: [] })).toBeUndefined();
});
