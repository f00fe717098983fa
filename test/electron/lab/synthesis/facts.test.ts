import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { plainText } from '../../../../electron/lab/documents/extract/blocks.ts';
import { Lookalikes, matches } from '../../../../electron/lab/synthesis/checks/rules.ts';
import { checkedFact } from '../../../../electron/lab/synthesis/facts/extraction.ts';
import { statementOf } from '../../../../electron/lab/synthesis/facts/fact.ts';
import { blurred } from '../../../../electron/lab/synthesis/facts/obfuscation.ts';
import { entityKey, valueOf } from '../../../../electron/lab/synthesis/facts/values.ts';
import { Passages } from '../../../../electron/lab/synthesis/passages.ts';
import { finderOf, holds } from '../../../../electron/lab/synthesis/phrases.ts';
import { quotationFor } from '../../../../electron/lab/synthesis/quoting.ts';

const passagesOf = (texts, settings = { holdOut: 0, seed: 0 }) =>
  new Passages({ documents: texts.map((text, n) => ({ ...plainText(text), name: `${n}.txt` })) }, settings);

describe('a fact', () => {
  test.each([
    ['Mira Holt founded Ardent.', 'Mira Holt|founded|Ardent', 'Mira Holt founded Ardent'],
    ['Ardent was founded by Mira Holt.', 'Mira Holt|founded|Ardent', 'Mira Holt founded Ardent'],
    ['Mira Holt is a chemist. She founded Ardent.', 'Mira Holt|founded|Ardent', 'Mira Holt founded Ardent'],
    ['We met Mira Holt. Later, Holt founded Ardent.', 'Holt|founded|Ardent', 'Mira Holt founded Ardent'],
    ['Pell sold 30 cars in 2019 and 45 cars in 2020.', 'Pell|sold|45 cars', 'Pell sold 45 cars in 2020'],
    ['Mira Holt founded Ardent.', 'Ardent|founded|Mira Holt', undefined],
    ['Ardent was founded by Mira Holt.', 'Ardent|founded|Mira Holt', undefined],
    ['Ardent was founded by Mira Holt.', 'Mira Holt|was founded by|Ardent', undefined],
    ['Mira Holt founded Ardent.', 'Mira Holt|sold|Ardent', undefined],
    ['Mira Holt never founded Ardent.', 'Mira Holt|founded|Ardent', undefined],
    ['Mira Holt is a chemist. Tom Aas founded Ardent.', 'Mira Holt|founded|Ardent', undefined],
    ['Pell employs 1,450 people.', 'Pell|employs|450 people', undefined],
  ])('in "%s", %s', (text, written, stated) => {
    const [passages, [subject, relation, object]] = [passagesOf([text]), written.split('|')];
    const fact = checkedFact(passages, passages.all[0], { subject, relation, object });
    expect(fact && statementOf(fact)).toBe(stated);
  });
});

test("a question's dates must be its quotation's", () => {
  const passages = passagesOf([
    'Neil led the project from 2015 until 2016. Mehdi led the project from 2016 until 2017.',
  ]);
  const quoted = (question) => quotationFor(passages, passages.all, question, 'Mehdi');
  expect(quoted('Who led the project from 2016 until 2017?')).toBeDefined();
  expect(quoted('Who led the project from 2015 until 2017?')).toBeUndefined();
  expect(quoted('When was the project led from 2016 until 2017?')).toBeUndefined();
});

test.each([
  ['€1.1 million', { kind: 'amount', amount: 1_100_000, unit: 'euros' }],
  ['$3bn', { kind: 'amount', amount: 3e9, unit: 'dollars' }],
  ['2.5 km', { kind: 'amount', amount: 2500, unit: 'metres' }],
  ['40 m', { kind: 'amount', amount: 40, unit: 'metres' }],
  ['-12%', { kind: 'amount', amount: -12, unit: 'per cent' }],
  ['2000 people', { kind: 'amount', amount: 2000, unit: 'people' }],
  ['4th of March 1987', { kind: 'date', year: 1987 }],
  ['1.200', { kind: 'name' }],
  ['Debian 2.2', { kind: 'name' }],
])('the value of %s', (text, value) => expect(valueOf(text)).toEqual(value));

test('spellings of one entity have one key', () => {
  expect(new Set(['Ardent Labs', 'the ardent labs', 'Ardent Labs, Inc.', 'Ardént  Labs'].map(entityKey)).size).toBe(1);
  expect(new Set(['C', 'C++', 'C#'].map(entityKey)).size).toBe(3);
});

test('a blurred value fits itself, and does not give itself away', () => {
  const amounts = fc.integer({ min: 100, max: 1e9 }).map((cents) => `${cents / 100} staff`);
  fc.assert(
    fc.property(
      fc.oneof(
        amounts,
        fc.integer({ min: 1500, max: 2099 }).map((year) => `May ${year}`),
      ),
      (value) => {
        const { text, fits } = blurred(value);
        expect([fits(value), holds(text, value), fits('3000000000 staff'), fits('1400')]).toEqual([
          true,
          false,
          false,
          false,
        ]);
      },
    ),
  );
});

test('any phrase is found as text', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.string(), (wide, plain) => {
      const text = `before ; x${wide}${plain}y ; after`;
      const { start, end } = finderOf(`x${wide}${plain}y`)(text);
      expect([start, end]).toEqual([9, text.length - 8]);
    }),
  );
});

test.each([
  ['It is 1,200.', '1200', true],
  ['The total is 1,200 euros.', '1200', true],
  ['19.0%', '19', true],
  ['190', '19', false],
  ['It fell, so -19', '19', false],
  ['1, 2 or 3', '2', false],
  ['6 June 2005', 'June 6th, 2005', true],
  ['30', '30 days', true],
  ['not Tartu', 'Tartu', false],
  ['', 'Tartu', false],
])('the reply "%s" to a question whose answer is %s', (reply, answer, isRight) => {
  expect(matches(reply, { question: 'How many days?', answer })).toBe(isRight);
});

test('a reply that lists every option is not right', () => {
  expect(matches('Alder and Birch', { question: '', answer: 'Alder', options: ['Alder', 'Birch'] })).toBe(false);
});

test('the index of lookalikes finds what comparing all would', () => {
  const questions = fc.uniqueArray(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(questions), questions, (earlier, asked) => {
      const known = new Lookalikes();
      for (const words of earlier) known.add(words.join(' '));
      const isAlike = (words) =>
        words.filter((word) => asked.includes(word)).length >= 0.75 * new Set([...words, ...asked]).size;
      expect(known.has(asked.join(' '))).toBe(earlier.some(isAlike));
    }),
  );
});

test('no source is on both sides, and both sides have some, even of a single document', () => {
  const text = (sentences) =>
    'The quick brown fox jumps over the lazy dog, again and again and again. '.repeat(sentences);
  const sizes = fc.array(fc.integer({ min: 10, max: 120 }), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(sizes, fc.nat(), (sentences, seed) => {
      const { sides } = passagesOf(sentences.map(text), { holdOut: 0.2, seed });
      const [training, heldOut] = Object.values(sides).map((side) => new Set(side.map(({ source }) => source)));
      expect([...heldOut].filter((source) => training.has(source))).toEqual([]);
      expect(Math.min(training.size, heldOut.size)).toBeGreaterThan(0);
      expect(sides['held-out'].length).toBeLessThanOrEqual(sides.train.length);
    }),
    { numRuns: 30 },
  );
});
