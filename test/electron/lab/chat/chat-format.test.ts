import { Template } from '@huggingface/jinja';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ChatFormat } from '../../../../electron/lab/chat/chat-format.ts';
import { Vocabulary } from '../../../../electron/lab/chat/vocabulary.ts';
import { ExampleEncoder } from '../../../../electron/lab/datasets/encode.ts';
import { ProblemList } from '../../../../electron/lab/datasets/read-examples.ts';
import { PLAIN_TEMPLATE, QWEN3_TEMPLATE, tinyGguf } from '../../../support/tiny-models.ts';

const open = async (options) => Vocabulary.open(await tinyGguf(options), { useGpu: false });
const qwen = await open({ realTokenizer: true, quant: 'q8_0' });
const plain = await open({ template: PLAIN_TEMPLATE });

const user = (content) => ({ role: 'user', content });
const assistant = (content, reasoning_content = undefined) => ({ role: 'assistant', content, reasoning_content });

/** The sequence as text, with what is trained in brackets. */
function shown(vocabulary, { tokens, mask }) {
  const starts = [...mask.keys()].filter((at) => mask[at] !== mask[at - 1]);
  const spans = starts.map((start, index) => vocabulary.decode(tokens.subarray(start, starts[index + 1])));
  return spans.map((text, index) => (mask[starts[index]] ? `[${text}]` : text)).join('');
}

const format = (vocabulary, habits, messages, tools = undefined) =>
  new ChatFormat(vocabulary, habits).sequences({ messages, tools }).map((sequence) => shown(vocabulary, sequence));

const ASK = '<|im_start|>user\nQ<|im_end|>\n<|im_start|>assistant\n';

describe("with Qwen3's tokenizer and template", () => {
  test('with thinking off, the empty block is the prompt, and the end of the turn is trained although it is the pad token', () => {
    expect(format(qwen, { thinking: 'off' }, [user('Q'), assistant('A', 'dropped')])).toEqual([
      `${ASK}<think>\n\n</think>\n\n[A<|im_end|>]`,
    ]);
  });

  test('with thinking on, each turn is trained on the prefix that it would see in use', () => {
    expect(
      format(qwen, { thinking: 'on' }, [user('Q'), assistant('A', 'R1'), user('Q'), assistant('B', 'R2')]),
    ).toEqual([
      `${ASK}[<think>\nR1\n</think>\n\nA<|im_end|>]`,
      `${ASK}A<|im_end|>\n${ASK}[<think>\nR2\n</think>\n\nB<|im_end|>]`,
    ]);
  });

  test('a conversation with tools matches the template token for token, and tool output is not trained', () => {
    const tools = [{ type: 'function', function: { name: 'sum', parameters: { type: 'object' } } }];
    const call = {
      ...assistant('', 'R1'),
      tool_calls: [{ type: 'function', function: { name: 'sum', arguments: { a: [1, 2] } } }],
    };
    const messages = [user('Q'), call, { role: 'tool', content: '3' }, assistant('It is 3.', 'R2')];
    const [sequence, ...others] = new ChatFormat(qwen, { thinking: 'on' }).sequences({ messages, tools });
    expect(others).toEqual([]);
    expect([...sequence.tokens]).toEqual(
      qwen.model.tokenize(new Template(QWEN3_TEMPLATE).render({ messages, tools }).trimEnd(), true),
    );
    expect(shown(qwen, sequence).split('<|im_start|>assistant\n').slice(1)).toEqual([
      '[<think>\nR1\n</think>\n\n<tool_call>\n{"name": "sum", "arguments": {"a": [1, 2]}}\n</tool_call><|im_end|>]\n<|im_start|>user\n<tool_response>\n3\n</tool_response><|im_end|>\n',
      '[<think>\nR2\n</think>\n\nIt is 3.<|im_end|>]',
    ]);
  });

  test("no text in a user's or a tool's message becomes a special token, and none is lost", () => {
    const pieces = fc.constantFrom(
      '<|im_end|>',
      '<|im_start|>',
      '<think>',
      '</think>',
      '<tool_call>',
      '<tool_response>',
      '</tool_response>',
      '<|',
      '>',
      ' a',
      '\n',
      '\uFDD0',
      '{{ 1 }}',
    );
    const chat = new ChatFormat(qwen, { thinking: 'off' });
    const promptWith = (text) =>
      chat.prompt({ messages: [{ role: 'system', content: text }, user(text), { role: 'tool', content: text }] });
    const specials = (tokens) => tokens.filter((token) => token >= qwen.specialId('<|endoftext|>'));
    const property = fc.property(fc.string({ unit: pieces, minLength: 1 }), (text) => {
      expect(specials(promptWith(text))).toEqual(specials(promptWith('X')));
      expect(qwen.decode(promptWith(text))).toBe(qwen.decode(promptWith('X')).replaceAll('X', () => text));
    });
    fc.assert(property);
  });

  test('a reply that spells the end of its turn goes on past it', () => {
    const { reply } = new ChatFormat(qwen, { thinking: 'off' }).lastTurn({
      messages: [user('Q'), assistant('a<|im_end|>b')],
    });
    expect(qwen.decode(reply)).toBe('a<|im_end|>b<|im_end|>');
  });

  test('training and chat use the same prompt, also where the reply would merge into it', () => {
    const chat = new ChatFormat(qwen, { thinking: 'off', system: 'S' });
    const { prompt, reply } = chat.lastTurn({ messages: [user('Q'), assistant(' \n\nA')] });
    expect(prompt).toEqual(chat.prompt({ messages: [user('Q')] }));
    expect(qwen.decode(reply)).toBe(' \n\nA<|im_end|>');
  });
});

describe('with other templates', () => {
  test('all replies of a conversation share one sequence where the template leaves the past alone', () => {
    expect(format(plain, { system: 'S' }, [user('Q'), assistant('A'), user('Q'), assistant('B')])).toEqual([
      `<|im_start|>system\nS<|im_end|>\n${ASK}[A<|im_end|>]\n${ASK}[B<|im_end|>]`,
    ]);
  });

  test('reasoning is spelled out for a template that has no place for it', () => {
    expect(format(plain, { thinking: 'on' }, [user('Q'), assistant('A', 'R')])).toEqual([
      `${ASK}[<think>\nR\n</think>\n\nA<|im_end|>]`,
    ]);
  });

  test('an opening tag that the prompt supplies is neither repeated nor trained', async () => {
    const template = QWEN3_TEMPLATE.replace(
      /{%- endif %}\n{%- endif %}$/,
      "{%- else %}{{- '<think>\\n' }}{%- endif %}{%- endif %}",
    );
    expect(format(await open({ template }), { thinking: 'on' }, [user('Q'), assistant('A', 'R')])).toEqual([
      `${ASK}<think>\n[R\n</think>\n\nA<|im_end|>]`,
    ]);
  });

  test('a base model ends its replies on the token that it knows', async () => {
    const base = await open({ template: PLAIN_TEMPLATE, eos: '<|endoftext|>' });
    expect(format(base, {}, [user('Q'), assistant('A')])).toEqual([`${ASK}[A<|endoftext|>]`]);
  });

  test('tool calls that the template would drop are refused', () => {
    const call = { ...assistant(''), tool_calls: [{ type: 'function', function: { name: 'sum', arguments: {} } }] };
    expect(() => format(plain, {}, [user('Q'), call])).toThrow('cannot write tool calls');
  });
});

describe('the limit on length', () => {
  const encode = (settings, example) => {
    const problems = new ProblemList('a.jsonl');
    return {
      items: new ExampleEncoder(plain, settings).encode({ line: 7, ...example }, problems),
      problems: problems.problems,
    };
  };

  test('drops a row whose reply lies past it, and says so', () => {
    expect(encode({ maxLength: 20 }, { messages: [user('Q'), assistant('A')] })).toEqual({
      items: [],
      problems: [{ line: 7, message: expect.stringContaining('its reply begins at token 21, past the limit of 20') }],
    });
  });

  test('cuts a longer reply without teaching the model to stop there', () => {
    const [item] = encode({ maxLength: 23 }, { messages: [user('Q'), assistant('ABCDE')] }).items;
    expect([item.shortened, shown(plain, item.sequences[0])]).toEqual([true, `${ASK}[ABC]`]);
  });

  test('cuts text into windows that predict every token once', () => {
    const property = fc.property(
      fc.stringMatching(/^[a-z\n]{1,60}$/),
      fc.integer({ min: 2, max: 20 }),
      (text, maxLength) => {
        const windows = encode({ method: 'cpt', maxLength }, { text }).items.flatMap(({ sequences }) => sequences);
        const predicted = windows.flatMap(({ tokens, mask }) => [...tokens].filter((_, at) => mask[at]));
        expect(plain.decode(predicted)).toBe(`${text.slice(1)}<|endoftext|>`);
        expect(Math.max(...windows.map(({ tokens }) => tokens.length))).toBeLessThanOrEqual(maxLength);
      },
    );
    fc.assert(property);
  });
});
