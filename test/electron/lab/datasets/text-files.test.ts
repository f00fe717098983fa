import { truncateSync } from 'node:fs';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { ProblemList, readExamples } from '../../../../electron/lab/datasets/read-examples.ts';
import { recordingContext, scratchFile } from '../../../support/scratch.ts';
import { check, contentsOf, linesOf, pairs, read } from './reading.ts';

describe('encodings', () => {
  const table = (text) => `prompt,answer\r\n${text},A\r\n`;

  test.each([
    ['windows-1252', 'My café order of 5 € didn’t come'],
    ['windows-1250', 'Proszę o zwrot płatności za zamówienie'],
    ['windows-1251', 'Где мой заказ'],
    ['cp932', '注文した商品がまだ届いていません'],
    ['gb18030', '我的订单在哪里'],
    ['utf-16le', 'Zoë'],
    ['utf-16be', 'plain'],
  ])('%s is detected without a mark', async (encoding, text) => {
    const report = await read('a.csv', iconv.encode(table(text), encoding));
    expect([report.encoding, contentsOf(report)]).toEqual([encoding, [[text, 'A']]]);
  });

  test('a code page that shows only late in the file is found, and training is told of it', async () => {
    const data = scratchFile('a.csv', iconv.encode(`${table('Q')}${'Q,A\n'.repeat(20_000)}It cost £5,A\n`, 'cp1252'));
    const [problems, context] = [new ProblemList(data), recordingContext()];
    let last;
    for await (last of readExamples({ data }, problems));
    problems.conclude(1, context);
    expect([last.messages[0].content, context.events[0].message]).toEqual([
      'It cost £5',
      expect.stringContaining('a.csv is read as windows-1252'),
    ]);
  });

  test('--encoding overrules detection', async () => {
    const bytes = iconv.encode(table('é'), 'cp850');
    expect(await pairs('a.csv', bytes, { encoding: 'CP850' })).toEqual([['é', 'A']]);
    await expect(read('a.csv', bytes, { encoding: 'elvish' })).rejects.toThrow('"elvish" is not an encoding');
  });

  test('a damaged byte in UTF-8 costs its row alone, and a true replacement character costs nothing', async () => {
    const damaged = Buffer.concat([Buffer.from(table('café für zwei')), Buffer.from('Zoë,A\nQ,A\n', 'latin1')]);
    const report = await read('a.csv', damaged);
    expect([contentsOf(report)[0][0], linesOf(report.examples), report.problems]).toEqual([
      'café für zwei',
      [2, 4],
      [{ line: 3, message: expect.stringContaining('bytes that are not utf-8') }],
    ]);
    expect(await pairs('a.csv', table('\uFFFD'))).toEqual([['\uFFFD', 'A']]);
  });
});

describe('tables', () => {
  test.each([
    ['a.csv', 'sep=;\r\nprompt;answer\r\na, b;c\r\n', 3],
    ['a.csv', 'prompt^answer\na, b^c\n', 2],
    ['a.csv', 'prompt\x1fanswer\na, b\x1fc\n', 2],
    ['a.txt', 'prompt\tanswer\na, b\tc\n', 2],
    ['a.csv', 'Messages,\nExported:,May\n,\nprompt,answer\n"a, b",c\n', 5],
    ['a.csv', `${'\n'.repeat(30)},prompt,answer\n0,"a, b",c\n,prompt,answer\n`, 32],
    ['a.csv', 'Exported,May\ntext,label\n"a, b",c\n', 3],
    ['a.csv', 'conversation,question,answer\n17,"a, b",c\n', 2],
    ['a.csv', 'user,text,label,note,Note\nu1,"a, b",c,,\n', 2],
  ])('%s holding %j has one pair', async (name, content, line) => {
    const report = await read(name, content);
    expect([contentsOf(report), linesOf(report.examples), report.problems]).toEqual([[['a, b', 'c']], [line], []]);
  });

  test.each(['\n', '\r\n'])('a stray quote costs its own row, not those up to the next quote (%j)', async (end) => {
    const lines = ['prompt,answer', '"a,1', 'b,2', '"c",3', '"""d', 'e""",4', '"f,5', 'g,6', ''];
    const report = await read('a.csv', lines.join(end));
    expect([contentsOf(report).map(([prompt]) => prompt), linesOf(report.examples), linesOf(report.problems)]).toEqual([
      ['b', 'c', '"d\ne"', 'g'],
      [3, 4, 5, 8],
      [2, 7],
    ]);
  });

  test('a row that holds a known word is not taken for the header', () =>
    expect(read('a.csv', 'Body,Channel\nHello there,email\nGood day,text\nBye now,email\n')).rejects.toThrow(
      'has the columns "Body", "Channel"',
    ));
});

describe('documents', () => {
  test.each(['a.txt', 'a.md'])('%s with commas is prose', async (name) => {
    const text = '[1] First, a question, answer it.\n\tThen, a second, and so on.\n';
    expect((await read(name, text)).examples).toEqual([{ text, line: 1 }]);
  });

  test('lines that end in CR alone are lines', async () =>
    expect((await read('a.txt', 'a\r\rb\r')).examples[0].text).toBe('a\n\nb\n'));

  test('a long one is divided between paragraphs, and loses nothing', async () => {
    const text = `${'word '.repeat(199)}end\n\n`.repeat(2500);
    const { examples } = await read('a.txt', text.replaceAll('\n', '\r\n'));
    expect(examples.map((part) => part.text).join('') === text).toBe(true);
    expect(examples.map((part) => part.text.slice(-5))).toEqual(['end\n\n', 'end\n\n', 'end\n\n']);
    expect(examples[1].line).toBe(examples[0].text.split('\n').length);
  });
});

test('a file past the limit is refused unread', async () => {
  const data = scratchFile('a.csv', 'prompt,answer\n');
  truncateSync(data, 2e9 + 1);
  await expect(check({ data })).rejects.toThrow('is over the limit of 2.0 GB');
});
