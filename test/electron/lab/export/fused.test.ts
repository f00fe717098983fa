import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gguf } from '@huggingface/gguf';
import { expect, test } from 'vitest';
import { checkExport } from '../../../../electron/lab/export/check-task.ts';
import { exportGguf } from '../../../../electron/lab/export/gguf-task.ts';
import { exportSafetensors } from '../../../../electron/lab/export/safetensors-task.ts';
import { readEncodedMetadata, readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { encodeGguf } from '../../../../native/ggml/gguf-writer.ts';
import { readWhole } from '../../../../native/ggml/tensor-source.ts';
import { AWKWARD_SYSTEM, trainingPrompts, tunedModel, turns } from '../../../support/exports.ts';
import { louderHead } from '../../../support/lessons.ts';
import { bytesOfPieces, jsonLines, recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

const HABITS = { system: AWKWARD_SYSTEM, thinking: 'off' };
const file = await tinyGguf({ change: louderHead });
const tuned = await tunedModel(file, HABITS);
const untuned = (gguf) => ({ name: 'tiny', source: 'tiny', file: gguf, habits: {} });

async function exported(write, model, quant, more = {}, context = recordingContext()) {
  const out = path.join(scratchFolder(), 'out');
  await write({ model, quant, out, ...more }, context);
  return out;
}

async function rewritten(gguf, changes) {
  const tensors = [...(await readGguf(gguf)).tensors.values()];
  return scratchFile(
    'base.gguf',
    bytesOfPieces(encodeGguf({ ...(await readEncodedMetadata(gguf)), ...changes }, tensors)),
  );
}

const contentOf = async (gguf) =>
  [...(await readGguf(gguf)).tensors.values()].map((tensor) => [
    tensor.name,
    Buffer.from(readWhole(tensor)).toString('base64'),
  ]);

const rowsFile = scratchFile(
  'rows.jsonl',
  jsonLines([
    { messages: turns('sky', 'blue'), line: 1 },
    { text: 'Once upon', line: 2 },
    { messages: turns('long '.repeat(2000), 'skipped'), line: 3 },
  ]),
);
const check = (model, gguf) =>
  checkExport(
    { model, exported: untuned(gguf), rowsFile, compute: { useGpu: false }, remedy: 'Try F16.' },
    recordingContext(),
  );

test('a fused file, told nothing, reads the training prompt and answers as base and adapter do', async () => {
  const out = await exported(exportGguf, tuned, 'f32');
  expect(await trainingPrompts(untuned(out))).toEqual(await trainingPrompts(tuned));
  const result = await check(tuned, out);
  expect(result).toMatchObject({ verdict: 'same', rows: 2, sameAnswers: 2, prompts: 'run', tokenAgreement: 1 });
  expect(result.meanShift).toBeLessThan(0.005);
});

test.each([
  ['the adapter', () => exported(exportGguf, { ...tuned, habits: HABITS, adapterFile: undefined }, 'f32')],
  ['the system prompt', () => exported(exportGguf, { ...tuned, habits: { thinking: 'off' } }, 'f32')],
])('the check sees an export that has lost %s', async (_, make) => {
  expect(await check(tuned, await make())).toMatchObject({
    verdict: 'drifted',
    message: expect.stringContaining('Try F16.'),
  });
});

test.each(['q8_0', 'q4_k_m'])(
  "%s keeps every key of the base in its type, and adds the run's habits",
  async (quant) => {
    const odd = {
      'x.int8': { encoded: Uint8Array.of(1, 0, 0, 0, 0xff) },
      'x.uint64': { encoded: Uint8Array.of(10, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 0xff) },
      'x.float': { float: 4 },
      'x.words': ['\uFEFFmarked', ''],
      'x.none': new Int32Array(),
    };
    const base = await rewritten(file, odd);
    const out = await exported(exportGguf, { ...tuned, file: base }, quant);
    const [before, after] = [await readEncodedMetadata(base), await readEncodedMetadata(out)];
    const changed = Object.keys(before).filter((key) => !Buffer.from(before[key].encoded).equals(after[key].encoded));
    expect(changed.sort()).toEqual(['general.file_type', 'tokenizer.chat_template']);
    expect(readFileSync(out).includes('\uFEFFmarked')).toBe(true);
    expect((await gguf(out, { allowLocalFile: true, typedMetadata: true })).typedMetadata).toMatchObject({
      'x.int8': { type: 1, value: -1 },
      'x.float': { type: 6, value: 4 },
      'general.file_type': { value: quant === 'q8_0' ? 7 : 15 },
      'general.sampling.temp': { type: 6, value: 0 },
      'whetstone.system': { value: AWKWARD_SYSTEM },
      'whetstone.thinking': { value: 'off' },
    });
    expect(readdirSync(path.dirname(out))).toEqual(['out']);
  },
);

test('a split model without an adapter becomes one file, and is not rounded again to its own type', async () => {
  const whole = await tinyGguf({ quant: 'q4_0' });
  const [tensors, folder] = [[...(await readGguf(whole)).tensors.values()], scratchFolder()];
  const part = (index) => path.join(folder, `m-0000${index + 1}-of-00002.gguf`);
  const uint16 = (value) => ({ encoded: Uint8Array.of(2, 0, 0, 0, value, 0) });
  for (const [index, metadata] of [await readEncodedMetadata(whole), {}].entries()) {
    const split = { 'split.no': uint16(index), 'split.count': uint16(2) };
    const count = { 'split.tensors.count': { encoded: Uint8Array.of(5, 0, 0, 0, tensors.length, 0, 0, 0) } };
    const held = index === 0 ? tensors.slice(0, 5) : tensors.slice(5);
    writeFileSync(part(index), bytesOfPieces(encodeGguf({ ...metadata, ...split, ...count }, held)));
  }
  const out = await exported(exportGguf, untuned(part(0)), 'q4_0');
  expect(await contentOf(out)).toEqual(await contentOf(whole));
  expect(await readEncodedMetadata(out)).toEqual(await readEncodedMetadata(whole));
});

test('an adapter that is not numbers is refused, and a system prompt that spells a special token is pointed out', async () => {
  await expect(exported(exportGguf, await tunedModel(file, {}, NaN), 'q8_0')).rejects.toThrow('not numbers');
  const context = recordingContext();
  await exported(exportGguf, { ...tuned, habits: { system: 'Use <think> tags' } }, 'f16', {}, context);
  expect(context.events).toContainEqual({ kind: 'notice', message: expect.stringContaining('special token') });
});

const LLAMA3 = { rope_type: 'llama3', factor: 32, original_max_position_embeddings: 8192 };

test.each([
  ['llama', { tiedHead: false, settings: { rope_scaling: LLAMA3 } }],
  ['qwen2', { settings: { rope_scaling: { type: 'yarn', factor: 4, original_max_position_embeddings: 1024 } } }],
  ['qwen3', {}],
])('a sharded %s folder converts back to the GGUF export', async (architecture, options) => {
  const model = await tunedModel(await tinyGguf({ architecture, ...options }), HABITS);
  const folder = await exported(exportSafetensors, model, 'f32', { shardBytes: 150_000 });
  expect(
    readdirSync(folder).filter((name) => /^model-0000\d-of-0000\d\.safetensors$/.test(name)).length,
  ).toBeGreaterThan(2);
  const [back, direct] = [await tinyGguf({ folder }), await exported(exportGguf, model, 'f32')];
  expect(await contentOf(back)).toEqual(await contentOf(direct));
  const settings = async (gguf) =>
    Object.entries((await readGguf(gguf)).metadata).filter(([key]) => !/^(kv_count|general\.sampling)/.test(key));
  expect(Object.fromEntries(await settings(back))).toEqual(Object.fromEntries(await settings(direct)));
});

test('a tokenizer that cannot be rebuilt is refused with another format', async () => {
  const base = await rewritten(file, { 'tokenizer.ggml.pre': 'starcoder' });
  await expect(exported(exportSafetensors, untuned(base), 'f16')).rejects.toThrow(/kind of tokenizer.*as gguf/);
});
