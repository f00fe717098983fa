import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { describeLibrary, importFromDisk } from '../../../../electron/lab/models/library.ts';
import { floatsOf } from '../../../../electron/lab/models/peft.ts';
import { removeModel } from '../../../../electron/lab/models/remove.ts';
import { resolveModel } from '../../../../electron/lab/models/resolve.ts';
import { encodeSafetensors } from '../../../../electron/lab/models/safetensors.ts';
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { bytesOf, dequantise } from '../../../../native/ggml/quantise.ts';
import { tensorInMemory } from '../../../../native/ggml/tensor-source.ts';
import { decodeAdapter, encodeAdapter } from '../../../../native/model/adapter-gguf.ts';
import { randomAdapter } from '../../../../native/model/random-model.ts';
import { runtime, tinyConfig } from '../../../support/engine.ts';
import { editedGguf } from '../../../support/gguf-edits.ts';
import { bytesOfPieces, recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

const base = await tinyGguf({ architecture: 'llama' });
const [QUERY, DOWN] = ['model.layers.0.self_attn.q_proj', 'model.layers.1.mlp.down_proj'];
const SHAPES = { [QUERY]: [64, 64], [DOWN]: [96, 64] };

const matrix = (name, shape, valueOfRow) =>
  tensorInMemory(
    { name, type: 'f32', shape },
    bytesOf(Float32Array.from({ length: shape[0] * shape[1] }, (_, index) => valueOfRow(Math.floor(index / shape[0])))),
  );

/** A is all ones, and each of B's rows holds its number from 1. */
function peftFolder(settings = {}, { ranks = {}, shapes = SHAPES, more = [], folder = scratchFolder() } = {}) {
  const all = { peft_type: 'LORA', r: 4, lora_alpha: 8, bias: 'none', use_dora: false, loftq_config: {}, ...settings };
  const tensors = Object.entries(shapes).flatMap(([module, [inputs, outputs]]) => [
    matrix(`base_model.model.${module}.lora_A.weight`, [inputs, ranks[module] ?? all.r], () => 1),
    matrix(`base_model.model.${module}.lora_B.weight`, [ranks[module] ?? all.r, outputs], (row) => row + 1),
  ]);
  writeFileSync(path.join(folder, 'adapter_config.json'), JSON.stringify(all));
  writeFileSync(
    path.join(folder, 'adapter_model.safetensors'),
    bytesOfPieces(encodeSafetensors([...tensors, ...more])),
  );
  return folder;
}

let workspace;
beforeEach(() => {
  workspace = { root: scratchFolder() };
});
const resolve = (name) => resolveModel(workspace, name, recordingContext());
const take = (from, more) => importFromDisk(workspace, { path: from, ...more }, recordingContext());

/** For each adapted matrix, what its first outputs are multiplied by. */
async function gainsOf(folder) {
  const { adapterFile } = await resolve(`${base}+${folder}`);
  const adapter = decodeAdapter(runtime.ggml, await readGguf(adapterFile), await readGguf(base));
  const gains = ({ target, up }) => [
    target.name,
    [...up.subarray(0, 4)].map((value) => value * adapter.scaleOf(target)),
  ];
  return Object.fromEntries(adapter.factors().map(gains));
}

test("a PEFT folder's matrices get their GGUF names, and a Llama's queries its order of rows", async () => {
  expect(await gainsOf(peftFolder())).toEqual({
    'blk.0.attn_q.weight': [2, 18, 4, 20],
    'blk.1.ffn_down.weight': [2, 4, 6, 8],
  });
});

test('each matrix is scaled as PEFT scales it, whatever the patterns, with rsLoRA or without', () => {
  const [rank, alpha] = [fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 64 })];
  const pattern = fc.constantFrom('down_proj', 'mlp.down_proj', String.raw`^model.layers.\d+.mlp.*`, DOWN);
  return fc.assert(
    fc.asyncProperty(rank, alpha, rank, alpha, fc.boolean(), pattern, async (r, lora_alpha, r2, alpha2, rs, key) => {
      const patterns = { rank_pattern: { proj: 77, [key]: r2 }, alpha_pattern: { [key]: alpha2, down_proj$: 99 } };
      const gains = await gainsOf(
        peftFolder({ r, lora_alpha, use_rslora: rs, ...patterns }, { ranks: { [DOWN]: r2 } }),
      );
      expect(gains['blk.0.attn_q.weight'][0]).toBeCloseTo(lora_alpha / r ** (rs ? 0.5 : 1), 4);
      expect(gains['blk.1.ffn_down.weight'][0]).toBeCloseTo(alpha2 / r2 ** (rs ? 0.5 : 1), 4);
    }),
    { numRuns: 15 },
  );
});

test.each(['f16', 'bf16'])('every %s value is read as ggml reads it', (type) => {
  const bytes = bytesOf(Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits));
  const ours = floatsOf(type, bytes);
  const theirs = dequantise(runtime.ggml, type, bytes);
  expect(theirs.findIndex((value, index) => !Object.is(value, ours[index]))).toBe(-1);
});

const stray = (name, value = 0) => ({ more: [matrix(`base_model.model.${name}`, [64, 4], () => value)] });

test.each([
  [{ use_dora: true }, {}, 'uses DoRA (use_dora: true)'],
  [{ modules_to_save: ['lm_head'] }, {}, 'modules_to_save: ["lm_head"]'],
  [{ bias: 'all' }, {}, 'trained biases (bias: "all")'],
  [{ lora_bias: true }, {}, 'trained biases (lora_bias: true)'],
  [{ init_lora_weights: 'pissa' }, {}, 'a changed base (init_lora_weights: "pissa")'],
  [{ peft_type: 'IA3' }, {}, 'peft_type: "IA3"'],
  [{ use_next_idea: { size: 1 } }, {}, 'more than plain LoRA (use_next_idea'],
  [{ rank_pattern: { '(': 2 } }, {}, 'has a pattern, "(", that cannot be read'],
  [{ lora_alpha: 'high' }, {}, 'unsupported "lora_alpha"'],
  [{}, { ranks: { [DOWN]: 2 } }, `has ${DOWN} in another rank than the 4`],
  [{}, stray('lm_head.lora_A.weight'), 'changes base_model.model.lm_head.lora_A.weight'],
  [{}, stray('model.layers.1.self_attn.q_proj.lora_A.weight'), 'holds only half of blk.1.attn_q'],
  [{}, { shapes: { [QUERY]: [32, 64] } }, 'blk.0.attn_q.weight differs in shape'],
  [{}, { shapes: { 'model.layers.2.mlp.up_proj': [64, 96] } }, 'it has no model.layers.2.mlp.up_proj'],
  [{}, stray(`${QUERY}.lora_A.weight`, NaN), 'values that are not numbers'],
  [{}, { shapes: {} }, 'has no weights in adapter_model.safetensors'],
])('an adapter that cannot be applied exactly is refused by name (%j, case %#)', async (settings, options, message) => {
  await expect(take(peftFolder(settings, options), { base })).rejects.toThrow(message);
  expect((await describeLibrary(workspace)).models).toEqual([]);
});

test('a PEFT folder is converted once, and again when it has changed, with the habits of its export', async () => {
  const folder = peftFolder();
  const first = await resolve(`${base}+${folder}`);
  const { ino } = statSync(first.adapterFile);
  expect([await resolve(`${base}+${folder}`), statSync(first.adapterFile).ino]).toEqual([first, ino]);
  writeFileSync(
    path.join(folder, 'whetstone.json'),
    JSON.stringify({ format: 1, system: 'Be brief.', thinking: 'off' }),
  );
  const { habits, adapterFile } = await resolve(`${base}+${folder}`);
  expect(habits).toEqual({ system: 'Be brief.', thinking: 'off' });
  expect(readdirSync(path.dirname(adapterFile)).filter((name) => name.endsWith('.gguf'))).toHaveLength(1);
});

test('an imported adapter is a model that outlives its folder, on the base that it names', async () => {
  const folder = peftFolder({ base_model_name_or_path: base });
  writeFileSync(path.join(folder, 'config.json'), '{"model_type": "llama"}');
  const converted = readFileSync((await resolve(folder)).adapterFile);
  const model = await take(folder);
  expect(model).toMatchObject({
    base,
    architecture: 'llama',
    trainable: true,
    inPlace: false,
    bytes: converted.length,
  });
  expect(await take(folder)).toEqual(model);
  rmSync(folder, { recursive: true });
  expect(await resolve(model.name)).toMatchObject({ file: base, adapterFile: model.path });
  expect(readFileSync(model.path).equals(converted)).toBe(true);
});

test('a GGUF adapter needs --base unless it names one, and says so when that base is gone', async () => {
  const keys = { 'whetstone.system': 'Be brief.' };
  const file = scratchFile('Tuned.gguf', bytesOfPieces(encodeAdapter(randomAdapter(tinyConfig('llama'), 2), keys)));
  await expect(take(file)).rejects.toThrow(/does not say which model it was trained on.*--base MODEL/);
  await expect(take(file, { base, quant: 'f16' })).rejects.toThrow('leave out --quant');
  await expect(take(base, { base })).rejects.toThrow('is not an adapter; leave out --base');

  const copy = await take(base, { quant: 'q8_0' });
  expect(await take(file, { base: copy.name })).toMatchObject({ name: 'tuned', base: copy.name, quant: 'q8_0' });
  expect(await resolve('tuned')).toMatchObject({ name: copy.name, file: copy.path, habits: { system: 'Be brief.' } });
  await expect(take(file, { base: 'tuned' })).rejects.toThrow('already has an adapter');
  expect(await removeModel(workspace, copy.name)).toMatchObject({
    dependentModels: ['tuned'],
    models: [{ name: 'tuned', present: false }],
  });
  await expect(resolve('tuned')).rejects.toThrow(/^The base of tuned, .* is gone; .* MODEL\+tuned/);
  expect((await resolve(`${base}+tuned`)).file).toBe(base);
});

test('a base that cannot be had, such as the adapter itself, is named', async () => {
  await expect(take(peftFolder({ base_model_name_or_path: '/gone/model' }))).rejects.toThrow(
    /was trained on \/gone\/model, which cannot be used .*--base MODEL/,
  );
  const folder = scratchFolder();
  for (const named of [folder, `${folder}+${folder}`]) {
    await expect(take(peftFolder({ base_model_name_or_path: named }, { folder }))).rejects.toThrow('an adapter itself');
  }
});

test('a fused model has the habits in its header, and an adapter with habits of its own overrides them', async () => {
  const fused = scratchFile(
    'f.gguf',
    await editedGguf(base, { 'whetstone.system': 'Sort.', 'whetstone.thinking': 'off' }),
  );
  expect((await resolve(fused)).habits).toEqual({ system: 'Sort.', thinking: 'off' });
  const folder = peftFolder();
  writeFileSync(path.join(folder, 'whetstone.json'), JSON.stringify({ format: 1, system: 'Reply.' }));
  expect((await resolve(`${fused}+${folder}`)).habits).toEqual({ system: 'Reply.', thinking: 'off' });
});
