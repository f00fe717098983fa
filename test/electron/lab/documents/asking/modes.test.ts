import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Answer } from '../../../../../electron/lab/documents/asking/answer.ts';
import { judgeTrial, passMark, standings } from '../../../../../electron/lab/documents/asking/evidence.ts';
import { intentOf } from '../../../../../electron/lab/documents/asking/intent.ts';
import { planReading } from '../../../../../electron/lab/documents/asking/plan.ts';
import { AskRequest } from '../../../../../electron/lab/documents/asking/request.ts';
import { recordingContext, scratchFolder } from '../../../../support/scratch.ts';
import { askScripted, filler, PROFILE, scriptedReader } from './scripted-reader.ts';

const FACT = 'The surgeon stores her automobile in a barn.';
const REWORDED = 'Where does the doctor keep a car?';
const LONG = filler(900, [FACT]);
const finder = (options) =>
  scriptedReader({ bearing: (text) => (text.includes('barn') ? 0.5 : 0), write: () => 'In a barn.', ...options });
const quotes = ({ citations }) => citations.map(({ quote }) => quote);

test('a sweep reads everything, and cites the fact by its offsets, page and heading', async () => {
  const start = LONG.indexOf(FACT);
  const document = { text: LONG, pages: [0, 100, start + 1], headings: [{ start: 50, level: 1, title: 'Days' }] };
  const reader = finder();
  const answer = await askScripted(reader, { 'diary.pdf': document }, { question: REWORDED, mode: 'sweep' });
  expect(Answer.parse(answer)).toMatchObject({
    answer: `The closest passage: “${FACT}” [1]`,
    found: true,
    coverage: 1,
    unread: [],
  });
  expect(answer.citations).toMatchObject([{ quote: FACT, start, end: start + FACT.length, page: 2, heading: 'Days' }]);
  const seen = reader.weighed.join('\n');
  expect(LONG.split('\n').filter((line) => !seen.includes(line.slice(0, 40)))).toEqual([]);
  expect(answer.strip.cells.every(({ read }) => read === 1)).toBe(true);
  expect(answer.strip.cells.findIndex(({ evidence }) => evidence)).toBe(Math.floor((200 * start) / LONG.length));
});

test('without evidence the model is not asked, and the answer says how much was read and what was not', async () => {
  const reader = finder();
  const whole = await askScripted(reader, { 'a.txt': filler(300) }, { question: REWORDED, mode: 'sweep' });
  expect(whole).toMatchObject({ answer: 'Not found. All of the text was read.', found: false, citations: [] });
  const scan = { text: filler(30), pages: [0, 10], unread: [{ page: 2, reason: 'It is too dark.' }] };
  const unreadFiles = [{ file: '/papers/locked.pdf', reason: 'It is locked.', bytes: 1e6 }];
  const part = await askScripted(reader, { 'b.pdf': scan }, { question: REWORDED, mode: 'sweep' }, { unreadFiles });
  expect(part.answer).toBe('Not found in the 24% that was read. Not read in full: locked.pdf, b.pdf page 2.');
  expect(part.offer).toBeUndefined();
  expect(reader.asked).toEqual([]);
});

test('a search reads little and says so; finding nothing, auto sweeps or offers to', async () => {
  const ask = (options) => askScripted(finder(), { 'a.txt': LONG }, options);
  const found = await ask({ question: 'Where is the automobile?' });
  expect(found).toMatchObject({ mode: 'search', citations: [{ quote: FACT }], offer: { mode: 'sweep' } });
  expect(found.coverage).toBeLessThan(0.02);
  const offered = await ask({ question: REWORDED, otherwise: 'offer' });
  expect(offered).toMatchObject({
    mode: 'search',
    found: false,
    unread: [{ name: 'a.txt' }],
    offer: { mode: 'sweep' },
  });
  const swept = await ask({ question: REWORDED });
  expect(swept).toMatchObject({ mode: 'sweep', reason: 'A search found no evidence.', found: true, coverage: 1 });
});

test('a stopped sweep answers from what it read, and reads on without reading anything twice', async () => {
  const [folder, stop, reader] = [scratchFolder(), new AbortController(), finder()];
  const { surprise } = reader;
  reader.surprise = (exchanges) => {
    if (reader.weighed.length >= 6) stop.abort();
    return surprise(exchanges);
  };
  const ask = (options, context) =>
    askScripted(reader, { 'a.txt': LONG }, { question: REWORDED, mode: 'sweep', ...options }, { folder, context });
  await expect(ask({}, recordingContext(stop.signal))).rejects.toThrow('aborted');
  appendFileSync(path.join(folder, 'notebook.jsonl'), '\n["torn by a cra');
  const soFar = await ask({ soFar: true });
  expect(soFar).toMatchObject({ found: false, offer: { mode: 'sweep' } });
  expect(soFar.answer).toMatch(/^Not found in the 3\d% that was read/);
  expect(await ask({})).toMatchObject({ coverage: 1, citations: [{ quote: FACT }] });
  const count = reader.weighed.length;
  expect(new Set(reader.weighed).size).toBe(count);
  await ask({});
  expect(reader.weighed).toHaveLength(count);
});

test('a reply that quotes falsely loses its marks, also while it streams, and one beside the point is replaced', async () => {
  const ask = (write, answers) =>
    askScripted(
      finder({ write: () => write, answers }),
      { 'a.txt': FACT },
      { question: 'Where is the automobile?', mode: 'sweep' },
    );
  const answer = await ask('She stores it "in a barn", "under straw" [7].', () => true);
  expect(answer.answer).toBe('She stores it "in a barn", under straw. [1]');
  expect(answer.events.map((event) => event.text ?? '').join('')).toBe('She stores it "in a barn", under straw.');
  expect((await ask('On the moon.')).answer).toBe(`The closest passage: “${FACT}” [1]`);
  expect((await ask('In 3 barns.', () => true)).answer).toBe('In 3 barns.\n\nThe passages that bear on it: [1]');
  expect(await ask('The text does not say.', () => true)).toMatchObject({ found: false, citations: [] });
  expect((await ask('In a barn. It has 3 doors.')).answer).toBe('In a barn. [1]');
});

const SHIPS = ['The Petrel sank.', 'The Heron nearly sank.', 'The Osprey sank.', 'So the Petrel sank.'];
const sailor = (answers) =>
  scriptedReader({
    bearing: (text) => (text.includes('sank') ? 0.5 : 0),
    answers,
    write: (prompt) => (prompt.includes('Osprey') ? 'a whale' : /Petrel|Heron/.exec(prompt)[0]),
  });

test('a count leaves out near misses and repeats, and no item is in words that the source lacks', async () => {
  const reader = sailor((text) => !text.includes('nearly'));
  const answer = await askScripted(reader, { 'a.txt': filler(900, SHIPS) }, { question: 'How many ships sank?' });
  expect(answer.answer).toBe('2 found (in 3 passages):\n- Petrel [1][2]\n- The Osprey sank. [3]');
  expect(quotes(answer)).toEqual([SHIPS[0], SHIPS[3], SHIPS[2]]);
});

test('a list is whole although most chunks hold an item, so that none stands out', async () => {
  const facts = Array.from({ length: 59 }, (_, index) => `Boat B${index} sank.`);
  const reader = scriptedReader({ bearing: (text) => (text.includes('sank') ? 0.5 : 0), write: () => 'Boat' });
  const answer = await askScripted(reader, { 'a.txt': filler(600, facts) }, { question: 'List every boat that sank' });
  expect(answer.items.map(({ text }) => text)).toEqual(facts);
  expect(answer.answer).toMatch(/^59 found, perhaps with near misses:/);
  expect(answer.events).toContainEqual({ kind: 'notice', message: expect.stringMatching(/cannot tell a sentence/) });
});

test('code adds amounts, each currency apart, and counts equal ones twice', async () => {
  const text = ['$0.10', '$0.10', '$0.10', '€1,000', '$2 million'].map((fee) => `A fee of ${fee} was paid.`).join('\n');
  const reader = scriptedReader({ bearing: () => 0.5, write: (prompt) => /of (.*) was/.exec(prompt)[1] });
  const { answer } = await askScripted(reader, { 'a.txt': text }, { question: 'Add up the fees' });
  expect(answer).toMatch(/^\$0\.30 and €1,000, the sum of 4 amounts, leaving out 1 without one plain number, perhaps/);
});

test.each([
  ['can check', (text) => text.includes('without cause')],
  ['cannot check', undefined],
])('for a model that %s, the file that lacks a clause is not given its near miss', async (_, answers) => {
  const contract = (days) =>
    `1. Either may end it for breach.\n\n${days ? `2. Either may end it without cause in ${days} days.` : ''}`;
  const reader = scriptedReader({
    bearing: (text) => (text.includes('cause') ? 0.5 : 0.4),
    answers,
    write: (prompt) => /\d+ days/.exec(prompt)[0],
  });
  const texts = { 'a.txt': contract(30), 'b.txt': contract(), 'c.txt': contract(60), 'd.txt': contract(30) };
  const unreadFiles = [{ file: '/papers/e.pdf', reason: 'It is locked.', bytes: 9 }];
  const answer = await askScripted(reader, texts, { question: 'What notice?', perFile: true }, { unreadFiles });
  expect(answer.answer).toBe('Found in 3 of 5 files. Not found in b.txt. 1 file was not read whole.');
  expect(answer.rows.map((row) => `${row.status} ${row.answer} ${answer.citations[row.citations[0]]?.name}`)).toEqual([
    'found 30 days a.txt',
    'not-found not found undefined',
    'found 60 days c.txt',
    'found 30 days d.txt',
    'unread It is locked. undefined',
  ]);
  // Each wording, and the question alone.
  expect(reader.weighed).toHaveLength(4);
});

test('a summary of summaries keeps the sentence that it rests on', async () => {
  const write = (prompt) => (prompt.includes('barn') ? 'A surgeon has a barn.' : 'Calm. '.repeat(150));
  const reader = scriptedReader({ write });
  const answer = await askScripted(reader, { 'a.txt': LONG }, { question: 'Summarise it' });
  expect(answer).toMatchObject({ mode: 'sweep', answer: 'A surgeon has a barn. [1]', coverage: 1 });
  expect(quotes(answer)).toEqual([FACT]);
  expect(reader.asked.filter((prompt) => prompt.startsWith('Calm')).length).toBeGreaterThan(1);
});

test('the memory is shown as it changes, its answer is cited, and a section that it garbled is not counted', async () => {
  const write = (prompt) => {
    if (!prompt.includes('<section>')) return 'In a barn.';
    if (prompt.includes('day 0 ')) return 'Once upon a time';
    return /<section>.*barn/s.test(prompt) ? `<memory>${FACT}</memory><plan>Done</plan>` : 'No';
  };
  const habits = { reader: { section: 150, memory: 64 } };
  const texts = { 'a.txt': filler(900, [FACT]) };
  const answer = await askScripted(scriptedReader({ write }), texts, { question: REWORDED }, { habits });
  expect(answer).toMatchObject({ mode: 'memory', answer: 'In a barn. [1]', memory: { memory: FACT, plan: 'Done' } });
  expect(quotes(answer)).toEqual([FACT]);
  expect(answer.coverage).toBeCloseTo(0.988, 2);
  expect(answer.events.findLast(({ kind }) => kind === 'reading').memory).toEqual(answer.memory);
});

test('a follow-up finds its fact by the turn before', async () => {
  const facts = ['Ida Falk resigned in May.', 'Tom Reed resigned in June.'];
  const reader = scriptedReader({ bearing: (text) => (text.includes('resigned') ? 0.5 : 0) });
  const history = [{ question: 'Who drove?', answer: 'Tom Reed. [1]' }];
  const answer = await askScripted(
    reader,
    { 'a.txt': filler(900, facts) },
    { question: 'When did he resign?', history },
  );
  expect(quotes(answer)).toEqual([facts[1]]);
});

test('auto goes by the question, the size, the memory and what is kept', () => {
  const plan = (question, tokens, others) => {
    const request = AskRequest.parse({ question, model: 'm' });
    const known = { request, intent: intentOf(request), model: { name: 'm', habits: {} }, profile: PROFILE };
    return planReading({ ...known, tokens: [tokens], kept: 0, budgetBytes: 8e9, ...others });
  };
  expect([1000, 6000, 1e6].map((tokens) => plan('Who?', tokens).mode)).toEqual(['whole', 'search', 'search']);
  expect([1000, 1e6].map((tokens) => plan('Summarise', tokens).mode)).toEqual(['whole', 'sweep']);
  expect(plan('List every ship', 1000).mode).toBe('sweep');
  expect(plan('Who?', 6000, { kept: 1 })).toMatchObject({ mode: 'whole', reason: expect.stringMatching(/before/) });
  const cramped = plan('Who?', 1000, { budgetBytes: 3e8 });
  expect(cramped).toMatchObject({
    mode: 'search',
    modes: { whole: { refusal: expect.stringMatching(/300 MB may be used.*sweep or memory/) } },
  });
  expect(plan('Who?', 1e6).modes.whole.refusal).toMatch(/m reaches 262,144 tokens at most.*sweep or memory/);
  expect(plan('Who?', 20_000)).toMatchObject({
    mode: 'search',
    modes: { whole: { route: expect.stringMatching(/dual chunk/) } },
  });
  expect(plan('Who?', 1e6).modes.sweep.seconds).toBeCloseTo(4020, -2);
});

test('one outlier does not hide itself by widening the spread', () => {
  expect(standings([1, 2, 3, 4, 103]).at(-1)).toBeCloseTo(100 / 1.4826);
});

test('the pass mark moves to a gap among the checks, but not down when none passes', () => {
  const trial = { threshold: 0 };
  expect(passMark([-3, -3.2, -2.8, -3.1, -0.4, 0.2, 0.3, -0.2], trial)).toBe(-1.5);
  expect(passMark([-3, -3.2, -2.8, -3.1, -0.4, -0.2, -0.3, -0.2], trial)).toBe(0);
  expect(passMark([1, 1.2, 1.1, 0.9, 5, 5.1, 5.2, 4.9], trial)).toBe(1.5);
});

test('a model passes its trial by ranking each pair, although no one mark parts them all', () => {
  const trial = judgeTrial([-1.5, -3.5, 0.7, -2.5, 4.3, -0.3, 1.6, -4, 3, -1.8, -1.8, -5.4]);
  expect(trial).toEqual({ discerns: true, threshold: expect.closeTo(-0.93) });
  expect(judgeTrial([9, 0, 9, 0, 9, 0, 9, 0, 0, 1, 0, 0]).discerns).toBe(false);
  expect(judgeTrial([1.1, 0, 1.1, 0]).discerns).toBe(false);
});

test.each(['7. Termination\n\n', '7. Termination. ', 'Termination\n', '## Termination\n'])(
  'the title %j is cited with the clause under it',
  async (title) => {
    const clause = `${title}Either party may end it on 30 days' notice.`;
    const reader = scriptedReader({ bearing: (text) => (text.includes('Termination') ? 0.5 : 0) });
    const texts = { 'a.txt': `Fees are due.\n\n${clause} It is final.` };
    expect(quotes(await askScripted(reader, texts, { question: 'How?', perFile: true }))).toEqual([clause]);
  },
);

test("a table's named column is added by code, and its header is no row", async () => {
  const text = 'Id | Amount\nId: 7 | Amount: 300.00\nId: 8 | Amount: 1,200.50';
  const answer = await askScripted(
    scriptedReader({ bearing: () => 0.5 }),
    { 'a.csv': text },
    { question: 'Add up the amounts' },
  );
  expect(answer.answer).toMatch(/^1,500\.50, the sum of 2 amounts, perhaps/);
});

test('asked which files lack something, the answer names those', async () => {
  const texts = { 'a.txt': FACT, 'b.txt': 'Nothing.', 'c.txt': FACT };
  const { answer } = await askScripted(finder(), texts, { question: 'How many files lack a barn?' });
  expect(answer).toBe('Missing from 1 of 3 files: b.txt.');
});

test('a list whose chunks were all read, but not all looked into, says that it was stopped', async () => {
  const [folder, stop, reader] = [scratchFolder(), new AbortController(), sailor()];
  const context = { signal: stop.signal, report: ({ label }) => label === 'Weighing sentences' && stop.abort() };
  const texts = {
    'a.txt': filler(
      600,
      Array.from({ length: 59 }, (_, index) => `Boat B${index} sank.`),
    ),
  };
  const ask = (options, job) =>
    askScripted(reader, texts, { question: 'List all boats', ...options }, { folder, context: job });
  await expect(ask({}, context)).rejects.toThrow('aborted');
  const soFar = await ask({ soFar: true });
  expect(soFar).toMatchObject({ coverage: 1, offer: { mode: 'sweep' }, answer: expect.stringMatching(/was stopped/) });
  expect(soFar.items.length).toBeLessThan(59);
});
