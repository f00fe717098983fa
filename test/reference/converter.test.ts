import path from 'node:path';
import { expect, test } from 'vitest';
import { ChatFormat } from '../../electron/lab/chat/chat-format.ts';
import { Vocabulary } from '../../electron/lab/chat/vocabulary.ts';
import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { readWhole } from '../../native/ggml/tensor-source.ts';
import { succeed } from '../support/command.js';
import { scratchFolder } from '../support/scratch.ts';
import { tinyGguf, writeTinyFolder } from '../support/tiny-models.ts';
import { askPeer, llamaCppSources, python, realFolder } from './peers.js';

/** Descriptions from the model card, and keys that say what llama.cpp assumes without them. */
const IGNORED = /^(general\.(?!architecture|file_type)|kv_count)|add_space_prefix/;

const tiny = (options) => () => writeTinyFolder({ realTokenizer: true, type: 'bf16', ...options });

test.each([
  ['the real model', 'q8_0', realFolder],
  ['qwen2, sharded and tied', 'f16', tiny({ architecture: 'qwen2', shards: 3 })],
  ['qwen3 with its own head', 'q8_0', tiny({ architecture: 'qwen3', tiedHead: false })],
  ['llama with its own head', 'f32', tiny({ architecture: 'llama', tiedHead: false })],
])("%s in %s has the tensors and settings that llama.cpp's converter gives it", async (_, quant, makeFolder) => {
  const [folder, file] = [await makeFolder(), path.join(scratchFolder(), 'theirs.gguf')];
  await succeed(await python(), ['convert_hf_to_gguf.py', folder, '--outtype', quant, '--outfile', file], {
    cwd: await llamaCppSources(),
  });
  const [ours, theirs] = [await readGguf(await tinyGguf({ folder, quant })), await readGguf(file)];

  expect([...ours.tensors.keys()].sort()).toEqual([...theirs.tensors.keys()].sort());
  for (const [name, expected] of theirs.tensors) {
    const actual = ours.tensors.get(name);
    expect([actual.type, actual.shape, Buffer.compare(readWhole(actual), readWhole(expected))], name).toEqual([
      expected.type,
      expected.shape,
      0,
    ]);
  }
  const text = (value) => (Array.isArray(value) ? value.join('\0') : value);
  const differing = Object.keys(theirs.metadata).filter(
    (key) => !IGNORED.test(key) && text(ours.metadata[key]) !== text(theirs.metadata[key]),
  );
  expect(differing).toEqual([]);
});

const user = (content) => ({ role: 'user', content });
const assistant = (content, more = {}) => ({ role: 'assistant', content, ...more });
const PLAIN = [
  { messages: [user('Größe: 12345 cm,  漢字 😀\n\n\tok?'), assistant("It's 1,234.5\n- a\n- b")] },
  {
    messages: [
      { role: 'system', content: 'Be brief.' },
      user('a'),
      assistant('b'),
      user('c'),
      user('d'),
      assistant('e'),
    ],
  },
];
const WITH_TOOLS = {
  tools: [
    {
      type: 'function',
      function: { name: 'find', description: 'Finds "it" <here> & é', parameters: { type: 'object', properties: {} } },
    },
  ],
  messages: [
    user('Where?'),
    assistant('', {
      reasoning_content: 'Look.',
      tool_calls: [{ type: 'function', function: { name: 'find', arguments: { q: 'é', n: [1, true, null] } } }],
    }),
    { role: 'tool', content: '{"at": 3}' },
    assistant('    at = 3', { reasoning_content: 'Found.' }),
  ],
};

test.each([
  ['the real model', realFolder, PLAIN, 'off'],
  ['Qwen3', tiny({}), [...PLAIN, WITH_TOOLS], 'on'],
])("%s is trained on the tokens that transformers' template gives", async (_, makeFolder, conversations, thinking) => {
  const folder = await makeFolder();
  await using vocabulary = await Vocabulary.open(await tinyGguf({ folder, quant: 'q8_0' }), { useGpu: false });
  const ours = conversations.map((conversation) => [
    ...new ChatFormat(vocabulary, { thinking }).sequences(conversation).at(-1).tokens,
  ]);
  // Theirs go on with the line break after the last turn, which a model never writes.
  expect(ours).toEqual(
    (await askPeer('template_tokens', { folder, conversations })).map((tokens) => tokens.slice(0, -1)),
  );
});
