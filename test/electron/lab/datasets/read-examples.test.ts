import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonLines } from '../../../support/scratch.ts';
import { assistant, pairs, read, user } from './reading.ts';

const messagesOf = async (row) => (await read('a.jsonl', jsonLines([row]))).examples[0]?.messages;
const problemOf = async (row) => (await read('a.jsonl', jsonLines([row]))).problems[0]?.message;

describe('shapes of row', () => {
  test.each([
    [{ messages: [user('Q'), assistant('A')] }, 'Q'],
    [{ prompt: 'Q', completion: 'A' }, 'Q'],
    [{ Prompt: 'Q', ANSWER: 'A', id: 3 }, 'Q'],
    [{ question: 'Q', answer: 'A', context: 'C' }, 'C\n\nQ'],
    [{ question: 'Q', answer: 'A', context: null }, 'Q'],
    [{ instruction: 'Q', input: 'I', output: 'A' }, 'Q\n\nI'],
    [{ instruction: 'Q', input: '', output: 'A' }, 'Q'],
    [
      {
        conversations: [
          { from: 'human', value: 'Q' },
          { from: 'gpt', value: 'A' },
        ],
      },
      'Q',
    ],
    [{ prompt: [user('Q')], completion: [assistant('A')] }, 'Q'],
    [{ messages: null, prompt: 'Q', answer: 'A' }, 'Q'],
    [{ messages: [user('Q'), assistant('A'), user('unanswered')] }, 'Q'],
  ])('%j', async (row, prompt) => expect(await messagesOf(row)).toEqual([user(prompt), assistant('A')]));

  test('a system prompt, a task and tools come along', async () => {
    const row = { system: 'S', prompt: 'Q', answer: 42, task: 'sums', tools: '[{"name": "f"}]' };
    expect((await read('a.jsonl', jsonLines([row]))).examples).toEqual([
      {
        messages: [{ role: 'system', content: 'S' }, user('Q'), assistant('42')],
        tools: [{ name: 'f' }],
        task: 'sums',
        line: 1,
      },
    ]);
  });

  test('plain text keeps its white space', async () => {
    const text = '  first\n\n\tsecond \n';
    expect((await read('a.jsonl', jsonLines([{ text }]))).examples).toEqual([{ text, line: 1 }]);
    expect((await read('a.txt', text)).examples).toEqual([{ text, line: 1 }]);
  });

  test('repeated turns are accepted, and text parts are joined', async () => {
    const parts = [
      { type: 'text', text: 'a' },
      { type: 'text', text: 'b' },
    ];
    expect(await messagesOf({ messages: [user('1'), { role: 'Human', content: parts }, assistant(parts)] })).toEqual([
      user('1'),
      user('ab'),
      assistant('ab'),
    ]);
  });

  test('tool arguments are parsed once, and a result that is not text is written as JSON', async () => {
    const call = (values) => ({ type: 'function', function: { name: 'f', arguments: values } });
    const messages = [
      user('Q'),
      assistant(null, { tool_calls: [call('{"a": 1}')] }),
      { role: 'tool', content: [{ type: 'row', id: 1 }] },
      assistant('A'),
    ];
    expect(await messagesOf({ messages })).toEqual([
      user('Q'),
      assistant('', { tool_calls: [call({ a: 1 })] }),
      { role: 'tool', content: '[{"type":"row","id":1}]' },
      assistant('A'),
    ]);
  });

  test.each(['<think>\nR\n</think>\n\nA', 'R</think>A'])('the reasoning in %j is recognised', async (answer) => {
    expect(await messagesOf({ prompt: 'Q', answer })).toEqual([user('Q'), assistant('A', { reasoning_content: 'R' })]);
  });

  test.each([
    [{ prompt: 'Q', answer: null }, 'the "answer" cell is empty'],
    [{ title: 'Q', team: 'A' }, 'it has "title", "team", but no prompt'],
    [{ messages: [user('Q')] }, 'no reply'],
    [{ messages: [assistant('A')] }, 'no message from the user'],
    [{ messages: [user('Q'), assistant('<think>only</think>')] }, 'a reply is empty'],
    [{ messages: [{ role: 'constructor', content: 'Q' }] }, 'the role "constructor"'],
    [{ messages: [user([{ type: 'image_url' }]), assistant('A')] }, 'a part of type "image_url"'],
    [
      { messages: [user('Q'), assistant('', { tool_calls: [{ name: 'f', arguments: '{' }] })] },
      '"arguments" of "f" is not valid JSON',
    ],
  ])('%j is a problem', async (row, message) => expect(await problemOf(row)).toContain(message));

  test('no JSON value makes the reader fail', async () => {
    const keys = fc.constantFrom('messages', 'conversations', 'prompt', 'answer', 'text', 'tools', 'system');
    const message = fc.dictionary(
      fc.constantFrom('role', 'content', 'tool_calls'),
      fc.oneof(fc.constantFrom('user', 'assistant', 'tool'), fc.jsonValue()),
    );
    const rows = fc.sample(
      fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.array(message)))),
      1000,
    );
    const { usable, unusable } = await read('a.jsonl', jsonLines(rows));
    expect(usable + unusable).toBe(1000);
  });
});

describe('JSONL', () => {
  test('lines end at LF alone, and bad ones are named by their true number', async () => {
    const good = JSON.stringify({ prompt: 'a\u2028b', answer: 'c' });
    const report = await read('a.jsonl', `\uFEFF${good}\r\n\r\n{"prompt": \r\n${'['.repeat(1e5)}\n${good}`);
    expect(report.examples.map(({ line, messages }) => [line, messages[0].content])).toEqual([
      [1, 'a\u2028b'],
      [5, 'a\u2028b'],
    ]);
    expect(report.problems.map(({ line }) => line)).toEqual([3, 4]);
  });

  test('line endings and characters survive the edges of reads', async () => {
    const row = `${JSON.stringify({ prompt: 'é漢😀', answer: 'xy' })}\r\n`;
    expect(await read('a.jsonl', row.repeat(20_000))).toMatchObject({ usable: 20_000, problems: [] });
  });

  test('deep nesting and endless lines are refused', async () => {
    const deep = `{"prompt": "Q", "answer": ${'['.repeat(5000)}${']'.repeat(5000)}}`;
    expect((await read('a.jsonl', deep)).problems[0].message).toContain('64 levels');
    await expect(read('a.jsonl', `{}\n${'x'.repeat(17e6)}`)).rejects.toThrow('line 2 begins a row of over 16 MB');
  });
});

describe('CSV', () => {
  const CLEAN = [
    ['Two\nlines, "quoted"', '007'],
    ['Zoë', '1.50'],
  ];
  const written = (separator, end = '\n') =>
    ['prompt,answer', '"Two\nlines, ""quoted""",007', 'Zoë,1.50', '']
      .join('\n')
      .replace(/,(?! )/g, separator)
      .replaceAll('\n', end);

  test.each([
    ['clean', written(',')],
    ['a byte order mark and CRLF', `\uFEFF${written(',', '\r\n')}`],
    ['semicolons', written(';')],
    ['a space after each comma', written(', ')],
    ['tabs in UTF-16', Buffer.from(`\uFEFF${written('\t', '\r\n')}`, 'utf16le')],
    [
      'a title, empty rows and loose headers',
      `Export of 2026\n\n${written(',').replace('prompt,answer', ' Prompt ,ANSWER')},\n\n`,
    ],
  ])('%s: cells stay the text that they are', async (_, content) =>
    expect(await pairs('a.csv', content)).toEqual(CLEAN),
  );

  test('any cell comes back as it was written', async () => {
    const cell = fc
      .string({ unit: fc.constantFrom('a', 'é', ' ', ',', ';', '\t', '"', '\n', '|'), minLength: 1 })
      .map((text) => `x${text}`);
    const property = fc.asyncProperty(
      fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 5 }),
      fc.constantFrom(',', ';', '\t'),
      async (rows, separator) => {
        const lines = [['prompt', 'answer'], ...rows].map((row) =>
          row.map((text) => `"${text.replaceAll('"', '""')}"`).join(separator),
        );
        expect(await pairs('a.csv', lines.join('\n'))).toEqual(rows);
      },
    );
    await fc.assert(property);
  });

  test('bad rows are listed by the line on which they begin, and the rest kept', async () => {
    const report = await read('a.csv', 'prompt,answer\r\n"a\r\nb",c\r\nd,\r\ne,f,g\r\nh,i\r\n"j,k\r\nl,m\r\n');
    expect(report.examples.map(({ line }) => line)).toEqual([2, 6, 8]);
    expect(report.problems).toEqual([
      { line: 4, message: 'the "answer" cell is empty. Fill it in or remove the row.' },
      { line: 5, message: expect.stringContaining('3 cells under 2 headers') },
      { line: 7, message: expect.stringContaining('a quote opens here') },
    ]);
  });

  test('columns can be named, and a prompt built from several', async () => {
    const content = 'Subject,Body,Team\n{Team},$& b,c\n';
    expect(await pairs('a.csv', content, { promptColumn: 'body', answerColumn: 'team' })).toEqual([['$& b', 'c']]);
    expect(await pairs('a.csv', content, { promptTemplate: '{{{subject}}}: {Body}', answerColumn: 'Team' })).toEqual([
      ['{{Team}}: $& b', 'c'],
    ]);
  });

  test.each([
    ['\uFEFFSubject;Team\na;b\n', 'has the columns "Subject", "Team"; say which'],
    ['prompt,answer,Answer\na,b,c\n', 'two columns named "answer"'],
    [Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), 'is not a text file'],
    ['%PDF-1.7', 'is a PDF document'],
    ['', 'has no rows'],
    ['prompt,answer\n', 'has no rows'],
  ])('%j is refused with the cause', (content, message) => expect(read('a.csv', content)).rejects.toThrow(message));
});
