import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hfOutputOrder } from '../../../../electron/lab/models/convert/hf-names.ts';
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { readConfig } from '../../../../native/model/config.ts';
import { tinyConfig } from '../../../support/engine.ts';
import { QWEN3_TEMPLATE, tinyGguf, writeTinyFolder } from '../../../support/tiny-models.ts';

test("Llama's query and key rows are interleaved, and Qwen's are not", () => {
  const order = (headSize) =>
    [...Array(8).keys()].map(hfOutputOrder({ architecture: 'llama', headSize }, 'blk.0.attn_k.weight'));
  expect([order(8), order(4)]).toEqual([
    [0, 4, 1, 5, 2, 6, 3, 7],
    [0, 2, 1, 3, 4, 6, 5, 7],
  ]);
  expect(hfOutputOrder({ architecture: 'qwen2', headSize: 8 }, 'blk.0.attn_k.weight')).toBeUndefined();
});

test.each(['llama', 'qwen2', 'qwen3'])(
  '%s keeps its settings, template and head, sharded or not',
  async (architecture) => {
    const [whole, sharded] = [
      await tinyGguf({ architecture, tiedHead: false }),
      await tinyGguf({ architecture, tiedHead: false, shards: 3 }),
    ];
    expect(readFileSync(sharded).equals(readFileSync(whole))).toBe(true);
    const weights = await readGguf(whole);
    expect(readConfig(weights)).toEqual({ ...tinyConfig(architecture), normEpsilon: Math.fround(1e-6) });
    expect([weights.metadata['tokenizer.chat_template'], weights.tensors.has('output.weight')]).toEqual([
      QWEN3_TEMPLATE,
      true,
    ]);
  },
);

test("a mixture comes from llama.cpp's quantiser", async () => {
  const { tensors } = await readGguf(await tinyGguf({ quant: 'q4_k_m', sizes: { width: 256, mlpWidth: 256 } }));
  expect([...new Set([...tensors.values()].map(({ type }) => type))]).toEqual(
    expect.arrayContaining(['f32', 'q4_k', 'q6_k']),
  );
});

const notNumbers = (tensor) => ({
  ...tensor,
  readRows: (range) => new Uint8Array(tensor.readRows(range).length).fill(0xff),
});

test.each([
  ['a cut-off file', {}, (file) => truncateSync(file('model.safetensors'), 50_000), 'is cut off'],
  [
    'a pointer of git',
    {},
    (file) => writeFileSync(file('model.safetensors'), 'version https://git-lfs.github.com/spec/v1'),
    'git lfs pull',
  ],
  [
    'a missing shard',
    { shards: 2 },
    (file) => rmSync(file('model-00002-of-00002.safetensors')),
    'lacks model-00002-of-00002.safetensors',
  ],
  ['no tokenizer', {}, (file) => rmSync(file('tokenizer.json')), 'has no tokenizer.json'],
  ['broken settings', {}, (file) => writeFileSync(file('config.json'), '{'), 'config.json is not valid JSON'],
  [
    'another width',
    { settings: { intermediate_size: 128 } },
    () => undefined,
    'lacks model.layers.0.mlp.gate_proj.weight in the shape',
  ],
  ['no head', { settings: { tie_word_embeddings: false } }, () => undefined, 'lacks lm_head.weight'],
  [
    'quantised weights',
    { settings: { quantization_config: {} } },
    () => undefined,
    'unsupported "quantization_config"',
  ],
  ['weights that are not numbers', { change: notNumbers }, () => undefined, 'not numbers in model.embed_tokens.weight'],
])('a folder with %s is refused', async (_, options, damage, message) => {
  const folder = writeTinyFolder(options);
  damage((name) => path.join(folder, name));
  await expect(tinyGguf({ folder })).rejects.toThrow(message);
});
