import { expect, test } from 'vitest';
import { digestOf, Ledger, numberOf } from '../../../../electron/lab/datasets/ledger.ts';
import { promptDigest } from '../../../../electron/lab/datasets/repeats.ts';
import { jsonLines, scratchFile } from '../../../support/scratch.ts';
import { assistant, read, user } from './reading.ts';

const table = (rows) => `prompt,answer\n${rows.join('\n')}\n`;

test('duplicates, conflicts and held-out prompts are each listed with the line that they repeat', async () => {
  const heldOut = scratchFile('test.jsonl', jsonLines(['z', 'C'].map((prompt) => ({ prompt, answer: 'other' }))));
  const report = await read('a.csv', table(['a b,x', 'c,x', ' A  b,x', 'a b,y', 'a b,y']), { heldOut });
  expect(report).toMatchObject({
    usable: 5,
    duplicates: {
      count: 2,
      lines: [
        { line: 4, sameAs: 2 },
        { line: 6, sameAs: 5 },
      ],
    },
    conflicts: { count: 1, lines: [{ line: 5, sameAs: 2 }] },
    overlap: { count: 1, lines: [{ line: 3, sameAs: 2 }] },
  });
});

test('a held-out file without a usable row is a failure, not an absence of overlap', () =>
  expect(read('a.csv', table(['a,b']), { heldOut: scratchFile('test.csv', table(['a,'])) })).rejects.toThrow(
    'test.csv has no usable row',
  ));

test('all repeats are counted, and the first hundred listed', async () => {
  const { duplicates, answers } = await read(
    'a.csv',
    table(Array.from({ length: 3000 }, (_, row) => `q${row % 1200},a${row % 1200}`)),
  );
  expect([duplicates.count, answers.distinct, answers.commonest.length]).toEqual([1800, 1000, 50]);
  expect(duplicates.lines).toEqual(Array.from({ length: 100 }, (_, row) => ({ line: row + 1202, sameAs: row + 2 })));
});

test("a prompt's identity is every turn before the last reply", () => {
  const digest = (...messages) => promptDigest({ line: 1, messages });
  expect(digest(user('Café  now'), assistant('A'))).toBe(digest(user('cafe\u0301\nnow '), assistant('B')));
  expect(digest(user('a'), assistant('b'), user('c'), assistant('d'))).not.toBe(
    digest(user('a'), assistant('x'), user('c'), assistant('d')),
  );
});

test('entries that went to disk come back in order, each with its equals', () => {
  using ledger = new Ledger();
  const digests = ['a', 'b', 'c'].map(digestOf);
  const entries = Array.from({ length: 5000 }, (_, line) => ({ key: numberOf(digests[line % 3]), line, value: -line }));
  for (const { line, value } of entries) ledger.add(digests[line % 3], line, value);
  const shelves = ledger.shelves().map((shelf) => [...shelf]);
  for (const key of digests.map(numberOf)) expect(shelves).toContainEqual(entries.filter((entry) => entry.key === key));
});

test('answers are summarised, with their fields if nearly all are objects', async () => {
  expect((await read('a.csv', table(['a,x', 'b,yyyy', 'c,yyyy']))).answers).toEqual({
    distinct: 2,
    commonest: [
      { text: 'yyyy', count: 2 },
      { text: 'x', count: 1 },
    ],
    meanLength: 3,
    fields: [],
  });
  const fieldsOf = async (objects) => {
    const answers = [...Array(objects).fill({ city: null, size: 1 }), 'none'];
    return (await read('a.jsonl', jsonLines(answers.map((answer) => ({ prompt: 'Q', answer }))))).answers.fields;
  };
  expect([await fieldsOf(19), await fieldsOf(2)]).toEqual([['city', 'size'], []]);
});
