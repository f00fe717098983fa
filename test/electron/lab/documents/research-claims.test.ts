import { expect, test } from 'vitest';
import { stepOf } from '../../../../electron/lab/agents/recorded.ts';
import { claimsOf, shownIn } from '../../../../electron/lab/documents/asking/research-claims.ts';
import { BESIDE } from '../../../../electron/lab/documents/asking/writing.ts';
import { plainText } from '../../../../electron/lab/documents/extract/blocks.ts';

const text = 'Our offices are cleaned by Brightwell for 1,200 euros a month. Norden Mutual covers the building.';
const corpus = { documents: [{ ...plainText(text), file: 'notes', name: 'notes', version: 'v' }], unreadFiles: [] };
const search = {
  ...stepOf([{ tag: 'search', text: 'offices' }]),
  observation: { text, sources: [{ document: 0, start: 0, end: text.length }] },
};

function passedOn(question, answer, code) {
  const steps = [search, ...(code ? [{ ...stepOf([{ tag: 'code', text: code[0] }]), observation: code[1] }] : [])];
  const { claims } = claimsOf(corpus, question, answer, shownIn(corpus, [{ steps }]).steps);
  return claims.flatMap((claim) => (claim.text === BESIDE ? [] : [claim.text])).join('');
}

test.each([
  ['Who insures us?', 'Norden Mutual', 'Norden Mutual'],
  ['Who insures us?', 'Brightwell and Norden Mutual', 'Brightwell and Norden Mutual'],
  ['Who insures us?', 'Brightwell Insurance', ''],
  ['Who insures us?', 'Allianz Mutual', ''],
  ['Who insures us?', 'Norden Mutual of Zurich', ''],
  ['Who insures us?', 'Norden Mutual. Jane Doe signed for 9 million.', 'Norden Mutual.'],
  ['Who insures us?', 'Yes', ''],
  ['Are we insured?', 'Yes', 'Yes'],
  ['Are we insured?', 'Yes, Norden Mutual covers it.', 'Yes, Norden Mutual covers it.'],
  ['Are we insured?', 'Yes, by Allianz for 9 million', 'Yes.'],
  ['Are we insured?', 'No information exists', ''],
  ['我们有保险吗？', '是', '是'],
  ['谁是保险人？', '是', ''],
])('%s %s', (question, answer, kept) => {
  expect(passedOn(question, answer)).toBe(kept);
});

test.each([
  ['14,400 euros', '1200 * 12', { text: '14400' }, true],
  ['39.45', '14400 / 365', { text: '39.45205479452055' }, true],
  ['14,500', '1200 * 12', { text: '14400' }, false],
  ['14,400 to Allianz', '1200 * 12', { text: '14400' }, false],
  ['14400', 'console.log(14400)', { text: '14400' }, false],
  ['Allianz', 'console.log("Allianz")', { text: 'Allianz' }, false],
  ['7', 'x', { text: 'ReferenceError in line 7', failed: true }, false],
])('%s after the code %s', (answer, code, result, counts) => {
  expect(passedOn('What is the fee?', answer, [code, result])).toBe(counts ? answer : '');
});
