import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { withinTime } from '../../../../electron/lab/time-limit.ts';
import { ProblemList, readExamples } from '../../../../electron/lab/datasets/read-examples.ts';
import { scratchFile } from '../../../support/scratch.ts';
import { assistant, contentsOf, pairs, read, user } from './reading.ts';

const parquet = (columnData, options = {}) => Buffer.from(parquetWriteBuffer({ columnData, ...options }));
const column = (name, data, type = 'STRING') => ({ name, data, type });

const text = (name) => ({ name, type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'OPTIONAL' });
const MESSAGES_SCHEMA = [
  { name: 'root', num_children: 2 },
  { name: 'messages', converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  { name: 'element', repetition_type: 'OPTIONAL', num_children: 2 },
  text('role'),
  text('content'),
  text('task'),
];

test.each(['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'BROTLI'])('%s is read, and a null is a row left out', async (codec) => {
  const columns = [column('Question', ['é', 'b', 'c']), column('answer', ['x', null, 'z'])];
  const compressors = { GZIP: gzipSync, BROTLI: brotliCompressSync };
  const report = await read('a.parquet', parquet(columns, { codec, compressors, rowGroupSize: 2 }));
  expect(contentsOf(report)).toEqual([
    ['é', 'x'],
    ['c', 'z'],
  ]);
  expect(report.problems).toEqual([{ line: 2, message: expect.stringContaining('"answer" cell is empty') }]);
});

test.each([
  ['INT64', 3n, '3'],
  ['INT64', 9_007_199_254_740_993n, '9007199254740993'],
  ['FLOAT', 0.1, '0.1'],
  ['BOOLEAN', false, 'false'],
  ['TIMESTAMP', new Date(Date.UTC(2024, 1, 29)), '2024-02-29T00:00:00.000Z'],
  ['BYTE_ARRAY', Buffer.from('é'), 'é'],
])('%s %s is the text %j', async (type, value, shown) =>
  expect(await pairs('a.parquet', parquet([column('prompt', ['Q']), column('answer', [value], type)]))).toEqual([
    ['Q', shown],
  ]),
);

test.each([
  [{ type: 'INT32', converted_type: 'DECIMAL', scale: 2, precision: 9 }, 1.5, '1.50'],
  [
    { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 9, converted_type: 'DECIMAL', scale: 2, precision: 20 },
    -0.05,
    '-0.05',
  ],
  [
    { type: 'INT64', logical_type: { type: 'TIME', unit: 'MICROS', isAdjustedToUTC: false } },
    34_200_000_000n,
    '09:30:00',
  ],
  [{ type: 'INT32', converted_type: 'DATE' }, new Date(Date.UTC(2024, 1, 29)), '2024-02-29'],
])('a value of %j is written as a person would', async (element, value, shown) => {
  const schema = [
    { name: 'root', num_children: 2 },
    text('prompt'),
    { name: 'answer', repetition_type: 'OPTIONAL', ...element },
  ];
  const columns = [
    { name: 'prompt', data: ['Q', 'R'] },
    { name: 'answer', data: [value, null] },
  ];
  expect(await pairs('a.parquet', parquet(columns, { schema }))).toEqual([['Q', shown]]);
});

test('nested messages come back whole, however pages and groups divide them', async () => {
  const word = fc.stringMatching(/^[a-z]{1,30}$/);
  const turns = fc.array(fc.tuple(word.map(user), word.map(assistant)), { maxLength: 4 }).map((all) => all.flat());
  const rows = fc.array(fc.tuple(fc.option(turns), fc.option(word)), { minLength: 1, maxLength: 40, size: 'max' });
  const sizes = fc.record({
    pageSize: fc.integer({ min: 8, max: 400 }),
    rowGroupSize: fc.integer({ min: 1, max: 40 }),
  });
  const property = fc.asyncProperty(rows, sizes, async (written, options) => {
    const columns = ['messages', 'task'].map((name, place) => ({ name, data: written.map((row) => row[place]) }));
    const data = scratchFile('a.parquet', parquet(columns, { schema: MESSAGES_SCHEMA, ...options }));
    const examples = [];
    for await (const example of readExamples({ data }, new ProblemList(data))) examples.push(example);
    const all = written.map(([messages, task], row) => ({ messages, task: task ?? undefined, line: row + 1 }));
    expect(examples).toEqual(all.filter(({ messages }) => messages?.length));
  });
  await fc.assert(property, { numRuns: 30 });
});

test('binary data is not trained as text, and a file that was cut short is refused', async () => {
  const bytes = parquet([column('prompt', [Uint8Array.of(0xff, 0xd8)], 'BYTE_ARRAY'), column('answer', ['A'])]);
  expect((await read('a.parquet', bytes)).problems[0].message).toContain('holds binary data');
  await expect(read('a.parquet', bytes.subarray(0, -5))).rejects.toThrow('is damaged, cut short');
});

test('decoding that never ends is ended', () => {
  const spin = () => {
    for (;;);
  };
  expect(() => withinTime(20, spin)).toThrow('timed out');
});
