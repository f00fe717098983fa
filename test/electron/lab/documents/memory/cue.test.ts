import { expect, test } from 'vitest';
import { cueFor, subjectOf } from '../../../../../electron/lab/documents/memory/cue.ts';

test.each([
  ['Which word follows "the whole Program"?', [], 'the whole Program'],
  ['Complete with one word: "free of all ..."', [], 'free of all'],
  ['When did Ada Quill leave Marrow?', [], 'Marrow'],
  ['When did Ada Quill leave Marrow?', ['Ada Quill left in May.'], 'Ada Quill'],
  ['Who keeps the old lighthouse?', ['A lighthouse needs Ada.'], 'lighthouse'],
  ['?', [], '?'],
])('the cue of %j, with the evidence %j, is %j', (problem, evidence, cue) => {
  expect(cueFor(problem, evidence)).toBe(cue);
});

test.each([
  ['Ashby Korlin lives in Marrow.', 'Ashby Korlin'],
  ['The manager of Marrow is Quill.', 'Marrow'],
  ['Marrow employs 14 people.', 'Marrow'],
  ['It rained.', undefined],
])('the subject of %j is %j', (sentence, subject) => {
  expect(subjectOf(sentence)).toBe(subject);
});
