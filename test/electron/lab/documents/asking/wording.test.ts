import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { percent } from '../../../../../electron/lab/documents/asking/coverage.ts';
import { intentOf, statesTheCount } from '../../../../../electron/lab/documents/asking/intent.ts';
import {
  quotationGuard,
  sourceOf,
  withTrueQuotations,
} from '../../../../../electron/lab/documents/asking/quotations.ts';
import { amountIn } from '../../../../../electron/lab/documents/asking/records.ts';
import { answerCsv } from '../../../../../electron/lab/documents/asking/spreadsheet.ts';

test.each([
  ['List every ship that sank.', 'list', 'Which ship sank?'],
  ['Could you list all the people who resigned?', 'list', 'Which people resigned?'],
  ['How many bridges were closed?', 'count', 'Which bridges were closed?'],
  ['Add up all the late fees', 'total', 'How much are the late fees?'],
  ['Which contracts do not have a liability cap?', 'files', 'What does it say about a liability cap?'],
  ['Summarise what it says about pets.', 'topic', 'What does it say about pets?'],
  ['列出所有的供应商。', 'list', '有哪些供应商？'],
  ['What is the total price?', 'lookup', 'What is the total price?'],
  ['Who made the list? Answer in one word.', 'lookup', 'Who made the list?'],
  ['Name the capital of Peru.', 'lookup', 'Name the capital of Peru.'],
])('%j is a %s', (question, kind, probe) => expect(intentOf({ question, history: [] })).toEqual({ kind, probe }));

test.each(['Summarize this.', 'Give me a short summary', 'What is this report about?', '请总结这份文件'])(
  '%j asks for a summary',
  (question) => expect(intentOf({ question, history: [] }).kind).toBe('summary'),
);

test('only a follow-up that makes no sense alone leans on the turn before', () => {
  const history = [{ question: 'Who wrote it?', answer: 'Ida Falk. [1]' }];
  const earlier = (question) => intentOf({ question, history }).earlier;
  expect(['When did she resign?', 'Why?'].map(earlier)).toEqual(Array(2).fill('Who wrote it? Ida Falk.'));
  expect(earlier('When does the lease end?')).toBeUndefined();
});

test('a number that the text states is not counted', () => {
  const states = (sentence) => statesTheCount('How many days of notice?', sentence);
  expect(['Give thirty (30) business days.', 'A 14-day notice.', 'The days passed.'].map(states)).toEqual([
    true,
    true,
    false,
  ]);
});

const isInSource = sourceOf(() => ["The tenant's rent is\ndue monthly, in advance.", '租金每月支付。']);

test.each([
  ['It says "rent is due monthly."', 'It says "rent is due monthly."'],
  ['It says “the tenant’s rent … in advance”.', 'It says “the tenant’s rent … in advance”.'],
  ['It says "rent is due weekly" and \'in advance\'.', "It says rent is due weekly and 'in advance'."],
  ['“in advance … rent”', 'in advance … rent'],
  ["It's the tenants' 'free gift', for a 5\" pipe.", "It's the tenants' free gift, for a 5\" pipe."],
  ['写着「每月支付」和「每年支付」', '写着「每月支付」和每年支付'],
  ['«no “such” thing»', 'no such thing'],
  ['> Rent is free [1]\nand "never closed', 'Rent is free\nand never closed'],
])('of %j only true quotations keep their marks', (reply, shown) => {
  expect(withTrueQuotations(reply, isInSource)).toBe(shown);
});

test('a reply is streamed just as it is shown at the end, however it arrives', () => {
  const pieces = ['"', '“', '”', "'", 'rent', ' is', ' free', ' ', '\n', '> ', '[', '1', ']', 's'];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (parts) => {
      let streamed = '';
      const guard = quotationGuard(isInSource, (text) => (streamed += text));
      for (const part of parts) guard.add(part);
      guard.finish();
      expect(streamed).toBe(withTrueQuotations(parts.join(''), isInSource));
    }),
    { numRuns: 1000 },
  );
});

test('an amount is added only if it can be read in one way', () => {
  expect(['$1,200.50', 'EUR 30', '-4 units'].map(amountIn)).toEqual([
    { unit: '$', value: 1200.5 },
    { unit: 'EUR ', value: 30 },
    { unit: '', value: -4 },
  ]);
  expect(['1.200', '1,20', '$3 million', '5%', '3 of 4', 'none'].filter(amountIn)).toEqual([]);
});

test('a share is never rounded to all or to nothing', () => {
  expect([0, 0.000_004_2, 0.0099, 0.29, 0.9999, 1].map(percent)).toEqual(['0%', '0.0004%', '1%', '29%', '99%', '100%']);
});

test('a spreadsheet holds every cell as it was, and none as a formula', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('=', '@', '-', 'a', '"', ',', '\n', ' ', '字') }), (text) => {
      const rows = [{ name: text, status: 'found', answer: text, citations: [0] }];
      const [, cells] = parse(answerCsv({ rows, citations: [{ name: text, quote: text, page: 2 }] }), { bom: true });
      const safe = /^\s*[=@-]/.test(text) ? `'${text}` : text;
      expect(cells).toEqual([safe, 'found', safe, safe, '2']);
    }),
  );
});
