import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { amountIn } from '../../../../../electron/lab/documents/asking/amounts.ts';
import { percent } from '../../../../../electron/lab/documents/asking/coverage.ts';
import { intentOf, statesTheCount } from '../../../../../electron/lab/documents/asking/intent.ts';
import {
  quotationGuard,
  sourceOf,
  withTrueQuotations,
} from '../../../../../electron/lab/documents/asking/quotations.ts';
import { answerCsv, expectRoomForCsv } from '../../../../../electron/lab/documents/asking/spreadsheet.ts';
import { scratchFile } from '../../../../support/scratch.ts';

test.each([
  ['List every ship that sank.', 'list', 'Which ship sank?'],
  ['Could you list all the people who resigned?', 'list', 'Which people resigned?'],
  ['How many bridges were closed?', 'count', 'Which bridges were closed?'],
  ['Add up all the late fees', 'total', 'How much are the late fees?'],
  ['Which contracts do not have a liability cap?', 'lacking', 'What does it say about a liability cap?'],
  ['Summarise what it says about pets.', 'topic', 'What does it say about pets?'],
  ['列出所有的供应商。', 'list', '有哪些供应商？'],
  ['What is the total price?', 'lookup', 'What is the total price?'],
  ['Who made the list? Answer in one word.', 'lookup', 'Who made the list?'],
  ['Name the capital of Peru.', 'lookup', 'Name the capital of Peru.'],
])('%j is a %s', (question, kind, probe) => expect(intentOf({ question, history: [] })).toEqual({ kind, probe }));

test.each(
  Object.entries({
    summary: [
      'Summarize this.',
      'Give me a short summary',
      'What is this lease agreement about?',
      'Summary please',
      'Summarise this in about 100 words',
      '请总结这份文件',
    ],
    topic: ['Summarise clause 5', 'Give me a summary of the termination clause'],
    files: ['Which contracts are governed by arbitration?', 'Which files mention pets?', '哪些合同有仲裁条款'],
    lacking: [
      'Which contract lacks a cap?',
      'Which leases do not allow pets?',
      'How many contracts have no cap?',
      '哪些合同没有仲裁条款',
    ],
    list: [
      'Give me a list of all suppliers',
      'In the lease, list every fee',
      'Which suppliers are named?',
      'List the documents that have to be delivered',
    ],
    count: [
      'What is the number of invoices?',
      '有多少个供应商',
      'How many days were lost?',
      'How many pumps can be repaired?',
    ],
    total: ['How much did we pay in total?', 'Sum up all invoice amounts', '一共付了多少钱'],
    lookup: [
      'Sum insured?',
      'How many characters may a question have?',
      "How many days' notice is needed?",
      'List price of the pump?',
      '摘要里提到的样本量是多少',
      'Summary judgment was granted when?',
    ],
  }).flatMap(([kind, questions]) => questions.map((question) => [question, kind])),
)('%j asks for a %s', (question, kind) => expect(intentOf({ question, history: [] }).kind).toBe(kind));

test('only a follow-up that makes no sense alone leans on the turn before', () => {
  const history = [{ question: 'Who wrote it?', answer: 'Ida Falk. [1]' }];
  const earlier = (question) => intentOf({ question, history }).earlier;
  expect(['When did she resign?', 'Why?'].map(earlier)).toEqual(Array(2).fill('Who wrote it? Ida Falk.'));
  expect(earlier('When does the lease end?')).toBeUndefined();
});

test.each(['Not found. All of the text was read.', 'Found in 0 of 2 files.', 'Missing from 1 of 2 files: a.txt.'])(
  'a follow-up is not searched for with the words of %j',
  (answer) => {
    const history = [{ question: 'When is the rent due?', answer }];
    expect(intentOf({ question: 'And to whom?', history }).earlier).toBe('When is the rent due?');
  },
);

test('a number that the text states is not counted', () => {
  const states = (sentence) => statesTheCount('How many days of notice?', [sentence, 'Another.']);
  expect(['Give thirty (30) business days.', 'A 14-day notice.', 'The days passed.'].map(states)).toEqual([
    true,
    true,
    false,
  ]);
});

const isInSource = sourceOf(() => [
  "The tenant's rent is\ndue monthly, in advance.",
  '租金每月支付。',
  'The unlawful fee is $1,450.',
]);

test.each([
  ['It says "rent is due monthly."', 'It says "rent is due monthly."'],
  ['It says “…the tenant’s rent…”.', 'It says “…the tenant’s rent…”.'],
  ['"The tenant\'s rent … in advance"', "The tenant's rent … in advance"],
  ['"lawful", "fee is $1", "450" and "fee is $1,450"', 'lawful, fee is $1, 450 and "fee is $1,450"'],
  ['"in advance\nor never"', 'in advance\nor never'],
  ['规定‘每年支付’，＂每年＂ ”no” »no«', '规定每年支付，每年 no no'],
  ['x = a[0] + b[1, 2].[3]\n> 5 mg', 'x = a[0] + b[1, 2].\n> 5 mg'],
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

test.each([
  ['$1,200.50', '$', 1200.5],
  ['EUR 30', 'EUR', 30],
  ['500 USD', 'USD', 500],
  ['-4 units', 'units', -4],
  ['−$500', '$', -500],
  ['A$500', 'A$', 500],
  ['付了300元。', '元', 300],
  ['In 2019 a fine of $300 was paid on INV-204.', '$', 300],
])('%j is an amount', (text, unit, value) => expect(amountIn(text)).toEqual({ unit, value }));

test('an amount that could be read in two ways is not added', () => {
  const scaled = ['$3 million', '$5bn', '$5B', '$5 mn', '3万元', '5%'];
  const unclear = ['1.200', '1,20', '€1 200', '($500)', '$3 or $4', '3 of 4', 'INV-204', 'paid in 2019', 'none'];
  expect([...scaled, ...unclear].filter(amountIn)).toEqual([]);
});

test('a year is no count, and the only passage states one in any words', () => {
  expect(statesTheCount('How many ships sank?', ['In 1805 the ship Hector sank.', 'One ship, the Ajax, sank.'])).toBe(
    false,
  );
  expect(statesTheCount('How many people died?', ['The storm killed 43.'])).toBe(true);
});

test('rows are saved over an earlier answer, and over no other file', async () => {
  const earlier = answerCsv({ answer: '1 found in the 5% that was read:\n- a [1]', items: [], citations: [] });
  expect(earlier).toContain(',1 found in the 5% that was read.,');
  await expectRoomForCsv(scratchFile('rows.csv', earlier));
  await expect(expectRoomForCsv(scratchFile('pay.csv', 'file,amount\n'))).rejects.toThrow(/not an earlier answer/);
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
