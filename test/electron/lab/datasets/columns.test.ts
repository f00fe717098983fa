import { Command } from 'commander';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withColumns } from '../../../../electron/cli/options.ts';
import { jsonLines } from '../../../support/scratch.ts';
import { assistant, contentsOf, linesOf, pairs, read, user } from './reading.ts';

test('several answer columns become one object, in the order given, with null for a blank', async () => {
  const content = 'Message,City,2024,Note\nQ,"a ""b"" </think>",007, \n';
  expect(await pairs('a.csv', content, { answerColumns: ['note', 'City', '2024'] })).toEqual([
    ['Q', '{"note":null,"City":"a \\"b\\" </think>","2024":"007"}'],
  ]);
});

test('on the command line they are parted by commas, except inside quotes', () => {
  const command = withColumns(new Command()).parse(['--answer-columns', 'a, "b, ""c""" ,5" disk,'], { from: 'user' });
  expect(command.opts()).toEqual({ answerColumns: ['a', 'b, "c"', '5" disk'] });
});

test('any name can stand in a template', async () => {
  const name = fc.string({ unit: fc.constantFrom(...'{}aA_ $\\.'), minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(name, async (header) => {
    const options = { promptTemplate: `<{${header}}> {{x}}`, answerColumn: 'reply' };
    expect(await pairs('a.jsonl', jsonLines([{ [header]: 'Q', reply: 'A' }]), options)).toEqual([['<Q> {x}', 'A']]);
  });
  await fc.assert(property, { numRuns: 50 });
});

test('so can a header that is blank, repeated or on two lines', async () => {
  const options = { promptTemplate: '{Column 1} {Note} {note (2)} {Unit price}', answerColumn: 'Team' };
  expect(await pairs('a.csv', ',Note,Note,"Unit\nprice",Team\na,b,c,d,e\n', options)).toEqual([['a b c d', 'e']]);
});

test.each([
  [{ promptColumn: 'Title' }, 'has the columns "Body", "Team", but no "Title"'],
  [{ answerColumn: 'Team', answerColumns: ['Team'] }, 'not both'],
  [{ answerColumns: ['Team', 'Team'] }, 'names "Team" twice'],
  [{ answerColumn: 'Team', roleColumn: 'Body' }, 'not both'],
  [{ promptTemplate: 'Sort this' }, 'names no column'],
])('%j is refused', (options, message) => expect(read('a.csv', 'Body,Team\na,b\n', options)).rejects.toThrow(message));

describe('one message a row', () => {
  test('rows are gathered by conversation, however they are mixed', async () => {
    const property = fc.asyncProperty(fc.array(fc.nat(5), { minLength: 1, maxLength: 30 }), async (ids) => {
      const said = new Map();
      const rows = [...ids, ...ids].map((id, row) => {
        const earlier = said.get(id) ?? [];
        said.set(id, [...earlier, `m${row}`]);
        return `${id},${earlier.length % 2 ? 'Agent:' : 'Customer'},m${row}\n`;
      });
      const found = await pairs('a.csv', `Conversation ID,Speaker,Text\n${rows.join('')}`);
      expect(found.sort()).toEqual([...said.values()].sort());
    });
    await fc.assert(property, { numRuns: 20 });
  });

  test('other columns and roles can be named', async () => {
    const content = 'Case,Who,Said\n1,system,S\n1,u17,Q\n1,Help Desk,A\n';
    const options = { conversationColumn: 'Case', roleColumn: 'Who', contentColumn: 'Said' };
    expect((await read('a.csv', content, options)).problems[0].message).toContain('"u17" is not known');
    expect((await read('a.csv', content, { ...options, assistantRole: 'help desk' })).examples).toEqual([
      { messages: [{ role: 'system', content: 'S' }, user('Q'), assistant('A')], line: 2 },
    ]);
  });

  test('an export with the newest first is put in order', async () => {
    const rows = [
      { chat_id: 1, role: 'assistant', content: 'A', created_at: '2026-01-02T00:00:00Z' },
      { chat_id: 1, role: 'user', content: 'Q', created_at: '2026-01-01T23:59:00Z' },
    ];
    expect(await pairs('a.json', JSON.stringify({ messages: rows }))).toEqual([['Q', 'A']]);
  });

  test('a bad message costs its conversation, and is named by its own line', async () => {
    const content = 'thread,role,content\n1,user,a\n2,user,b\n1,bot,\n,user,c\n3,user,d\n2,bot,e\n1,bot,f\n';
    const report = await read('a.csv', content);
    expect([contentsOf(report), linesOf(report.problems)]).toEqual([[['b', 'e']], [4, 5, 6]]);
  });

  test('tickets with a sender and a label stay pairs', async () =>
    expect(await pairs('a.csv', 'ticket id,sender,text,label\n1,u1,Q,A\n')).toEqual([['Q', 'A']]));
});
