import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AnswerReader } from '../../../../electron/lab/serving/answer-reader.ts';
import { FREE_FORM } from '../../../../electron/lab/serving/completion.ts';
import { answerForm } from '../../../../electron/lab/serving/grammar/answer-form.ts';

const QUICK = { seed: 11, numRuns: 300 };
const tools = [{ name: 'f', parameters: {}, strict: false, param: 'tools' }];
const MAY_CALL = answerForm({ tools, mustCall: false, severalCalls: true });

const cuts = fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1 });
function cut(text, lengths) {
  const [letters, pieces] = [[...text], []];
  while (letters.length > 0) pieces.push(letters.splice(0, lengths[pieces.length % lengths.length]).join(''));
  return pieces;
}

function read(pieces, { form = FREE_FORM, stops = [], cutOff = false } = {}) {
  const result = { content: '', calls: [], finish: undefined };
  const reader = new AnswerReader(form, stops, ({ part, text, finish }) => {
    if (part === 'content') result.content += text;
    if (part === 'call') result.calls.push({ name: text, arguments: '' });
    if (part === 'arguments') result.calls.at(-1).arguments += text;
    if (part === 'end') result.finish = finish;
  });
  for (const piece of pieces) reader.addAnswer(piece);
  reader.finish(cutOff);
  return { ...result, grammar: reader.grammar };
}

test('the words end before the first stop string, however they are cut into tokens', () => {
  const word = (limits) => fc.string({ unit: fc.constantFrom('a', 'b', '\n', '好'), ...limits });
  const stops = fc.array(word({ minLength: 1, maxLength: 4 }), { maxLength: 3 });
  fc.assert(
    fc.property(word({ maxLength: 30 }), stops, cuts, (text, stops, lengths) => {
      const heads = [...text].map((_, end) => text.slice(0, end + 1));
      const head = heads.find((start) => stops.some((stop) => start.endsWith(stop)));
      const longest = Math.max(...stops.filter((stop) => head?.endsWith(stop)).map(({ length }) => length));
      expect(read(cut(text, lengths), { stops, cutOff: true })).toMatchObject(
        head ? { content: head.slice(0, -longest), finish: 'stop' } : { content: text, finish: 'length' },
      );
    }),
    QUICK,
  );
});

test('calls come back with their names and arguments, whatever their strings spell', () => {
  const tricky = fc.constantFrom('}', '{', '\\', '"', '</tool_call>', '{"name": "g", "arguments": ', 'STOP', '😀');
  const given = fc.dictionary(tricky, fc.oneof(tricky, fc.jsonValue({ maxDepth: 2 })), { maxKeys: 3 });
  const call = fc.record({ name: fc.stringMatching(/^[\w.-]{1,8}$/), arguments: given.map((v) => JSON.stringify(v)) });
  fc.assert(
    fc.property(
      fc.constantFrom('', 'Let me <see>.'),
      fc.array(call, { minLength: 1, maxLength: 3 }),
      cuts,
      (words, calls, lengths) => {
        const written = calls.map(
          (one) => `\n<tool_call>\n{"name": "${one.name}", "arguments": ${one.arguments}}\n</tool_call>`,
        );
        const result = read(cut(words + written.join(''), lengths), { form: MAY_CALL, stops: ['STOP'] });
        expect(result).toMatchObject({ content: words, calls, finish: 'tool_calls' });
      },
    ),
    QUICK,
  );
});

test('the grammar of a call begins where the token that opened it left off', () => {
  const rootAfter = (...pieces) => read(pieces, { form: MAY_CALL }).grammar?.split('\n')[0];
  expect(rootAfter('Well', '<tool')).toBeUndefined();
  expect(rootAfter('<tool_call>')).toBe(String.raw`root ::= "\n"? "{\"name\": \"" call more`);
  expect(rootAfter('<tool_call', '>{"')).toBe(String.raw`root ::= "name\": \"" call more`);
  expect(read(['Write <tool_call', '>, then'], { form: MAY_CALL })).toMatchObject({
    content: 'Write <tool_call>, then',
  });
});

test('a tag is only text where there are no tools, and inside JSON', () => {
  const text = '{"a": "<tool_call>"}';
  const either = answerForm({ json: { schema: {}, param: 'format' }, tools, mustCall: false, severalCalls: true });
  for (const form of [FREE_FORM, either])
    expect(read(cut(text, [1]), { form })).toMatchObject({ content: text, calls: [], finish: 'stop' });
});
