import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { exportModel } from '../../../../electron/lab/export/export.ts';
import { exportGguf, exportOllama } from '../../../../electron/lab/export/gguf-task.ts';
import { exportSafetensors } from '../../../../electron/lab/export/safetensors-task.ts';
import { resolveModel } from '../../../../electron/lab/models/resolve.ts';
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { ropeMetadata } from '../../../../native/model/retuned-rope.ts';
import { adapterFile, merged, weighted } from '../../../support/merges.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf, writeTinyFolder } from '../../../support/tiny-models.ts';

const workspace = { root: scratchFolder() };
const DUAL_CHUNK = { chunk_size: 3072, local_size: 256, original_max_position_embeddings: 4096 };
const folder = writeTinyFolder({ settings: { dual_chunk_attention_config: DUAL_CHUNK } });
const file = await tinyGguf({ folder });
const ROPE = { base: 5e5, trainedLength: 8192 };
const tuned = (seed, rope, base = file) => `${base}+${adapterFile(seed, { metadata: ropeMetadata(rope) })}`;
const resolved = (text) => resolveModel(workspace, text, recordingContext());

const KEYS = {
  'qwen3.rope.freq_base': 5e5,
  'qwen3.context_length': 8192,
  'whetstone.trained_length': 8192,
  'whetstone.dual_chunk.size': 3072,
  'whetstone.dual_chunk.local': 256,
  'whetstone.dual_chunk.original_length': 4096,
};
const keysOf = async (gguf) => (await readGguf(gguf)).metadata;

async function expectInFolder(out) {
  const json = (name) => JSON.parse(readFileSync(path.join(out, name), 'utf8'));
  expect(json('config.json')).toMatchObject({
    rope_theta: 5e5,
    max_position_embeddings: 8192,
    dual_chunk_attention_config: DUAL_CHUNK,
  });
  expect(json('tokenizer_config.json').model_max_length).toBe(8192);
  expect(await keysOf(await tinyGguf({ folder: out }))).toMatchObject(KEYS);
}

test('a whole export has the trained base and length as its own, and keeps dual chunk attention', async () => {
  const model = await resolved(tuned(1, ROPE));
  const written = async (write) => {
    const out = path.join(scratchFolder(), 'out');
    await write({ model, quant: 'f32', out }, recordingContext());
    return out;
  };
  expect(await keysOf(await written(exportGguf))).toMatchObject(KEYS);
  expect(await keysOf(path.join(await written(exportOllama), 'model.gguf'))).toMatchObject(KEYS);
  await expectInFolder(await written(exportSafetensors));
});

test('llama.cpp answers alike from the adapter and from the fused file', async () => {
  const request = { model: tuned(1, ROPE), format: 'gguf', quant: 'f32', out: scratchFolder(), device: 'cpu' };
  const { check, ropeAdvice } = await exportModel(workspace, request, recordingContext());
  expect([check.verdict, ropeAdvice]).toEqual(['same', undefined]);
});

test.each([
  ['lora-gguf', '--rope-freq-base 500000'],
  ['peft', 'rope_theta 500000'],
])('a %s adapter brings them back, and says what other programs need', async (format, advice) => {
  const request = { model: tuned(1, ROPE), format, out: scratchFolder(), verify: false };
  const result = await exportModel(workspace, request, recordingContext());
  expect(result.ropeAdvice).toContain(advice);
  expect((await resolved(`${file}+${result.path}`)).rope).toEqual(ROPE);
});

const mergeOf = (base, ropes, format) =>
  merged(
    {
      merge_method: 'task_arithmetic',
      base_model: base,
      models: weighted(...ropes.map((rope, seed) => [tuned(seed, rope, base), 0.5])),
    },
    { format },
  );

test('a merge of models with one trained base has it, and the least of their lengths', async () => {
  const ropes = [{ ...ROPE, trainedLength: 16_384 }, ROPE];
  for (const base of [file, folder]) {
    const { out, notices } = await mergeOf(base, ropes, 'gguf');
    expect(await keysOf(out)).toMatchObject(KEYS);
    expect(notices).toEqual([]);
    await expectInFolder((await mergeOf(base, ropes, 'safetensors')).out);
  }
  for (const format of ['lora-gguf', 'peft'])
    expect((await resolved(`${file}+${(await mergeOf(file, ropes, format)).out}`)).rope).toEqual(ROPE);
});

test.each([
  [[ROPE, { ...ROPE, base: 1e6 }], 'other RoPE settings'],
  [[ROPE, undefined], 'other RoPE settings'],
  [[{ ...ROPE, base: 10_000 }, undefined], 'was not trained for length'],
])("a merge of models that disagree keeps its base's positions, and says so: %j", async (ropes, notice) => {
  const { out, notices } = await mergeOf(file, ropes, 'gguf');
  expect(notices.join()).toContain(notice);
  expect(await keysOf(out)).toMatchObject({ 'qwen3.rope.freq_base': 10_000, 'qwen3.context_length': 4096 });
});

test('settings for dual chunk attention that cannot work are refused', async () => {
  const settings = { dual_chunk_attention_config: { chunk_size: 64, local_size: 64 } };
  await expect(tinyGguf({ settings })).rejects.toThrow('unsupported "dual_chunk_attention_config"');
});
