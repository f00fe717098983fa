import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jsonLines } from '../../../support/scratch.ts';
import { assistant, preview, read, user } from './reading.ts';

const sample = (name) => readFileSync(new URL(`../../../../resources/samples/${name}`, import.meta.url), 'utf8');

test('it shows the first rows under the header, with long cells shortened', async () => {
  const content = `Export\n Question ;LABEL\n${`${'x'.repeat(400)};a\n`.repeat(30)}`;
  const { rows, ...rest } = await preview('a.csv', content);
  expect([rows.length, rows[0]]).toEqual([20, { line: 3, cells: [`${'x'.repeat(299)}…`, 'a'] }]);
  expect(rest).toEqual({
    format: 'csv',
    bytes: content.length,
    encoding: 'utf-8',
    columns: ['Question', 'LABEL'],
    shape: 'pair',
    guess: { promptColumn: 'Question', answerColumn: 'LABEL' },
    promptColumns: ['Question'],
    answerColumn: 'LABEL',
  });
});

const pair = { question: 'Q', answer: 'A' };

test.each([
  ['a.csv', 'Instruction,Input,Output\nQ,I,A\nQ,,A\n', 'pair', ['Instruction', 'Input']],
  ['a.csv', 'question,context,answer,system\nQ,C,A,S\n', 'pair', ['context', 'question']],
  ['a.csv', 'Chat ID,Role,Text\n1,user,Q\n1,assistant,A\n', 'grouped', ['Text']],
  ['a.jsonl', jsonLines([pair, { messages: [user('R'), assistant('B')] }]), 'pair', ['question']],
  ['a.jsonl', jsonLines([{ messages: [user('Q'), assistant('A')] }]), 'messages', ['messages']],
  ['a.md', '# Notes\n', 'text', ['text']],
])('the guess for %s %j reads it as its names alone do', async (name, content, shape, promptColumns) => {
  const shown = await preview(name, content);
  expect(shown).toMatchObject({ shape, promptColumns });
  expect(await read(name, content, shown.guess)).toEqual(await read(name, content));
});

test('a context that first appears beyond the preview is not lost to the guess', async () => {
  const content = jsonLines([...Array(300).fill(pair), { ...pair, context: 'C' }]);
  const { guess } = await preview('a.jsonl', content);
  expect((await read('a.jsonl', content, guess)).duplicates.count).toBe(299);
});

test.each([
  ['tickets-train.csv', 'Body,Team', { promptColumn: 'Body', answerColumn: 'Team' }],
  ['replies.csv', 'Asked,Written', { promptColumn: 'Asked', answerColumn: 'Written' }],
  ['orders.csv', 'message,Product,Quantity,Town', { promptColumn: 'message', answerColumn: 'Town' }],
])('the cells of %s suggest its columns, which a check names and does not assume', async (name, header, guess) => {
  const content = sample(name).replace(/.*/, header);
  expect(await preview('a.csv', content)).toMatchObject({ shape: 'unknown', guess });
  await expect(read('a.csv', content)).rejects.toThrow(
    `perhaps --prompt-column "${guess.promptColumn}" --answer-column "${guess.answerColumn}"`,
  );
});

test('ids are not suggested as the prompt, and roles suggest conversations', async () => {
  const rows = [0, 1, 2, 3].map((row) => ({
    ref: `${row}`.repeat(36),
    case: row >> 1,
    who: row % 2 ? 'agent' : 'customer',
    said: `say ${row}`,
  }));
  expect((await preview('a.json', JSON.stringify(rows))).guess).toEqual({
    conversationColumn: 'case',
    roleColumn: 'who',
    contentColumn: 'said',
  });
});

test('mail under a caption is neither read from the caption nor taken for a chat', async () => {
  const content = 'Exported:,May,by,hand\nTicket,From,Body,Team\n1,u1,Hello there,sales\n';
  expect(await preview('a.csv', content)).toMatchObject({
    columns: ['Ticket', 'From', 'Body', 'Team'],
    shape: 'unknown',
  });
});

test('it stops before a fault late in the file', async () => {
  const content = `${jsonLines(Array(5000).fill(pair))}${'x'.repeat(17e6)}`;
  expect((await preview('a.jsonl', content)).rows).toHaveLength(20);
});

test.each([
  ['tickets-train.csv', {}, 120],
  ['orders.csv', { answerColumns: ['product', 'quantity', 'city'] }, 100],
  ['replies.csv', {}, 105],
])('the sample %s is clean', async (name, options, usable) =>
  expect(await read(name, sample(name), options)).toMatchObject({
    usable,
    problems: [],
    duplicates: { count: 0 },
    conflicts: { count: 0 },
  }),
);
