import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonSplitter } from '../../../../electron/lab/datasets/json-splitter.ts';
import { jsonLines } from '../../../support/scratch.ts';
import { assistant, contentsOf, linesOf, pairs, read, user } from './reading.ts';

const ROWS = [
  { prompt: 'a "}] \\', answer: 'b' },
  { prompt: 'c', answer: 'd' },
];
const pretty = (value) => JSON.stringify(value, null, 2);

test.each([
  ['a list', pretty(ROWS), [2, 6]],
  ['a list on one line', JSON.stringify(ROWS), [1, 1]],
  ['a list with a row a line', `[\n${ROWS.map((row) => JSON.stringify(row)).join(',\n')},\n]`, [2, 3]],
  ['a list under a key', pretty({ tags: ['x'], authors: [{ id: 1 }], result: { rows: ROWS } }), [12, 16]],
  ['objects one after another', ROWS.map(pretty).join('\n'), [1, 5]],
  ['lines that end in commas', jsonLines(ROWS).replaceAll('\n', ',\n'), [1, 2]],
  ['a fence around a list under a key', `\`\`\`json\n${pretty({ rows: ROWS })}\n\`\`\``, [4, 8]],
  ['a comment before lines', `// "exported\n${jsonLines(ROWS)}`, [2, 3]],
  ['UTF-16 with CRLF', Buffer.from(`\uFEFF${pretty(ROWS).replaceAll('\n', '\r\n')}`, 'utf16le'), [2, 6]],
])('%s is read under either extension, with true lines', async (_, content, lines) => {
  for (const name of ['a.json', 'a.jsonl']) {
    const report = await read(name, content);
    expect([contentsOf(report), linesOf(report.examples), report.problems]).toEqual([
      ROWS.map(Object.values),
      lines,
      [],
    ]);
  }
});

test('the lists inside a single row are not taken for rows', async () => {
  const messages = [user('Q'), assistant('A')];
  const rows = [
    { tools: [{ name: 'f' }], messages },
    { prompt: 'Q', answer: 'A', sources: [{ id: 1 }] },
  ];
  for (const row of rows) expect(await pairs('a.json', pretty(row))).toEqual([['Q', 'A']]);
});

test('a line may be a bare list of messages', async () =>
  expect((await read('a.jsonl', jsonLines(Array(2).fill([user('Q'), assistant('A')])))).usable).toBe(2));

test('of several lists one is read, and --sheet chooses another', async () => {
  const content = pretty({ train: ROWS, test: [{ prompt: 'e', answer: 'f' }] });
  expect(await read('a.json', content)).toMatchObject({ usable: 2, sheet: 'train', sheets: ['train', 'test'] });
  expect(await pairs('a.json', content, { sheet: 'test' })).toEqual([['e', 'f']]);
  await expect(read('a.json', content, { sheet: 'dev' })).rejects.toThrow('has no list "dev"');
});

test.each([
  ['a missing comma', '"x",', '"x"'],
  ['a missing quote', '"x"', '"x'],
  ['a missing brace', '"y"\n  }', '"y"\n   '],
  ['a missing bracket', '"y"', '["y"'],
])('%s costs one row of a list', async (_, right, wrong) => {
  const report = await read('a.json', pretty([ROWS[0], { prompt: 'x', answer: 'y' }, ROWS[1]]).replace(right, wrong));
  expect([linesOf(report.examples), linesOf(report.problems)]).toEqual([[2, 10], [6]]);
});

test('where rows share a line a bad one is named by its place, and a list that was cut short says so', async () => {
  const { usable, problems } = await read('a.json', JSON.stringify([ROWS[0], 7, ROWS[1]]).slice(0, -1));
  expect([usable, ...problems.map(({ message }) => message)]).toEqual([
    2,
    expect.stringContaining('in item 2 of the list, it is not a JSON object'),
    expect.stringContaining('the file ends before its list does'),
  ]);
});

test('a long whole number keeps its digits', async () =>
  expect(await pairs('a.jsonl', '{"prompt": "\\" 12345678901234567891", "answer": 12345678901234567891}')).toEqual([
    ['" 12345678901234567891', '12345678901234567891'],
  ]));

test('a table saved by columns is refused, not trained as one row', () =>
  expect(read('a.json', '{"prompt": {"0": "a", "1": "b"}, "answer": {"0": "c", "1": "d"}}')).rejects.toThrow(
    'holds columns, not rows',
  ));

test('any list is split into its items, wherever the pieces end', () => {
  const layout = fc.record({ indent: fc.nat(2), size: fc.integer({ min: 1, max: 9 }), isWrapped: fc.boolean() });
  const property = fc.property(fc.array(fc.jsonValue()), layout, (list, { indent, size, isWrapped }) => {
    const text = JSON.stringify(isWrapped ? { note: '[{"', rows: list } : list, null, indent);
    const splitter = new JsonSplitter(isWrapped);
    const items = text.match(new RegExp(`[^]{1,${size}}`, 'g')).flatMap((piece) => splitter.push(piece));
    expect(JSON.stringify(items.map((item) => JSON.parse(item.text)))).toBe(JSON.stringify(list));
    for (const item of items) {
      expect(item.path).toBe(isWrapped ? 'rows' : '');
      expect(text.split('\n')[item.line - 1]).toContain(item.text.split('\n')[0]);
    }
    expect(splitter.isClosed).toBe(true);
  });
  fc.assert(property);
});
