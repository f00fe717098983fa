import { describe, expect, test } from 'vitest';
import { refuse, mockServer } from '../../../support/mock-server.ts';
import { scratchFile } from '../../../support/scratch.ts';
import { scriptedWriter, taskOf, writerReply } from '../../../support/scripted-writer.ts';
import { drafted, folderOf, knownLab } from './writing.ts';

const { workspace, documents, facts } = knownLab();
const objectOf = (subject, relation) =>
  facts.find((fact) => fact.subject === subject && fact.relation === relation).object;
const asking = (subject, relation, answer = objectOf(subject, relation)) => ({
  question: `${subject} ${relation} what?`,
  answer,
});

/** By the page that each is planted on. */
const PLANTED = {
  'Mira Holt': [undefined, asking('Mira Holt', 'founded')],
  Tarvu: ['guessable', asking('Tarvu', 'lies on')],
  'Ardent Labs': ['ambiguous', asking('Ardent Labs', 'bought')],
  'Anton Brandt': ['unsupported', asking('Anton Brandt', 'founded', 'Acme Rockets')],
  'Livia Quill': [
    'unsupported',
    { question: 'Which firm did Napoleon Bonaparte found?', answer: objectOf('Livia Quill', 'founded') },
  ],
  'Pavel Marsh': ['unsolved', asking('Pavel Marsh', 'founded', objectOf('Pavel Marsh', 'studied in'))],
  'Noor Ferro': ['vague', { question: 'When was she born?', answer: objectOf('Noor Ferro', 'was born in') }],
  'Edda Lindt': [
    'vague',
    { question: 'What did Edda Lindt found, in the passage?', answer: objectOf('Edda Lindt', 'founded') },
  ],
  'Ruben Okoro': ['gives-away', { question: 'Who founded Galdor Labs, Ruben Okoro?', answer: 'Ruben Okoro' }],
  'Sanna Vance': ['test-overlap', asking('Sanna Vance', 'founded')],
  'Osric Dray': ['criterion:polite', asking('Osric Dray', 'founded')],
  'Thea Sutter': ['unwritten', 'I would rather not.'],
};

test('each planted question is rejected for its own reason', async () => {
  const { address } = await scriptedWriter({
    question: ({ text }) => PLANTED[/^# (.*)/.exec(text)?.[1]]?.[1] ?? 'No.',
    recall: ({ question }) => (question.startsWith('Tarvu') ? `It is the ${objectOf('Tarvu', 'lies on')}.` : undefined),
    criterion: ({ text }) => ({ verdict: text.includes('Osric') ? 'no' : 'yes' }),
  });
  const exclude = [
    scratchFile(
      'test.csv',
      'prompt,answer\n"Be brief. Read this long report first: what has Sanna Vance founded?",x\n',
    ),
  ];
  const { entries } = await drafted(workspace, {
    model: address,
    documents,
    exclude,
    criteria: { polite: 'It is polite.' },
  });
  const verdictsOn = (page) =>
    entries.filter(({ context }) => context.startsWith(`# ${page}\n`)).map(({ rejected }) => rejected);
  for (const [page, [reason]] of Object.entries(PLANTED))
    expect(verdictsOn(page), page).toEqual(reason ? [reason, reason, reason] : [undefined, 'duplicate', 'duplicate']);
});

test('a test set with other column names is refused with advice that can be followed', async () => {
  const [{ address }, exclude] = [await scriptedWriter(), [scratchFile('test.csv', 'left,right\nWho?,Me\n')]];
  await expect(drafted(workspace, { model: address, documents, exclude })).rejects.toThrow(
    'name the columns "question" and "answer"',
  );
});

test('a question needs no mark in a script that has none', async () => {
  const text = 'สะพานออร์ลา เปิด ใช้ ใน ปี 1931 และ ออกแบบ โดย วิศวกร จาก เมือง ปอร์โต ผู้ มี ชื่อเสียง';
  const asked = { question: 'สะพานออร์ลา เปิด ใช้ ใน ปี ใด', answer: '1931' };
  const { address } = await scriptedWriter({ question: () => asked, answer: () => '1931' });
  const { kept } = await drafted(workspace, { model: address, documents: folderOf({ 'bridge.txt': text }), count: 1 });
  expect(kept).toMatchObject([asked]);
});

test('the time limit ends a call that never returns', async () => {
  const { address } = await mockServer((body) => (taskOf(body) ? new Promise(() => {}) : 'Hello'));
  expect(await drafted(workspace, { model: address, documents, maxMinutes: 0.005 })).toMatchObject({
    ending: 'budget',
    entries: [],
  });
});

describe('difficulty', () => {
  const onlyGreedy = {
    answer: ({ question, seed }) => (/lies on|born/.test(question) && seed !== undefined ? 'no idea' : undefined),
  };
  test.each([
    [{ maxSolved: 0.5 }, 0.25, 'too-easy'],
    [{ minSolved: 0.5 }, 1, 'too-hard'],
  ])('%o keeps those solved %d of the time', async (band, solved, reason) => {
    const { address } = await scriptedWriter(onlyGreedy);
    const { entries, kept } = await drafted(workspace, { model: address, documents, count: 5, ...band });
    expect(new Set(kept.map((entry) => entry.solved))).toEqual(new Set([solved]));
    expect(entries.map(({ rejected }) => rejected)).toContain(reason);
  });
});

test('robustness is measured on the padded context, and a context that is refused costs only its row', async () => {
  const { address, requests } = await mockServer((body, response) => {
    const isLong = taskOf(body) === 'answer' && body.messages.at(-1).content.length > 1200;
    return isLong ? refuse(response, 400, 'the request exceeds the context size') : (writerReply(body) ?? 'Hello.');
  });
  const { entries, kept } = await drafted(workspace, { model: address, documents, count: 6, length: [200, 1000] });
  const read = requests.map(({ body }) => body.messages.at(-1).content);
  for (const { context, answer } of kept) {
    expect(read.some((prompt) => prompt.includes(context))).toBe(true);
    expect(context.length).toBeGreaterThan(300);
    expect(context.split(answer)).toHaveLength(2);
  }
  expect(entries.map(({ rejected }) => rejected)).toContain('too-long');
});

test('a verifier that says yes to everything passes no wrong answer', async () => {
  const { address } = await scriptedWriter({ same: () => ({ verdict: 'yes' }), answer: () => 'Lisbon' });
  const { kept, ending } = await drafted(workspace, { model: address, documents, tries: 1, skip: ['grounding'] });
  expect([kept, ending]).toEqual([[], 'weak']);
});
