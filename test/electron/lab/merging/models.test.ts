import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Vocabulary } from '../../../../electron/lab/chat/vocabulary.ts';
import { exportPeft } from '../../../../electron/lab/export/peft-task.ts';
import { parseConfig } from '../../../../electron/lab/merging/config-file.ts';
import { surveyMerge } from '../../../../electron/lab/merging/merge-task.ts';
import { settleMerge } from '../../../../electron/lab/merging/settle.ts';
import { roundingNoise } from '../../../../electron/lab/merging/survey.ts';
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { bytesOf, dequantise, quantise } from '../../../../native/ggml/quantise.ts';
import { tensorInMemory } from '../../../../native/ggml/tensor-source.ts';
import { readConfig } from '../../../../native/model/config.ts';
import { dot } from '../../../../native/numbers.ts';
import { seededRandom } from '../../../../native/random.ts';
import { relativeError, runtime } from '../../../support/engine.ts';
import {
  adapterFile,
  editJson,
  largestGap,
  merged,
  mergedWeights,
  tunedFolder,
  weighted,
  weightsIn,
  withToken,
} from '../../../support/merges.ts';
import { mockHub } from '../../../support/mock-hub.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';
import { PLAIN_TEMPLATE, tinyGguf, writeTinyFolder } from '../../../support/tiny-models.ts';

const [EMBEDDING, HEAD] = ['model.embed_tokens.weight', 'lm_head.weight'];
const [base, a, b] = [writeTinyFolder(), tunedFolder(1), tunedFolder(2)];
const jsonIn = (folder, name) => JSON.parse(readFileSync(path.join(folder, name), 'utf8'));
const mean = (...models) => ({ merge_method: 'linear', models: weighted(...models.map((model) => [model, 1])) });
const ties = (base_model, ...models) => ({ ...mean(...models), merge_method: 'ties', base_model });
const combined = (tensors, combine) =>
  new Map(
    [...tensors[0]].map(([name, values]) => [
      name,
      values.map((_, i) => combine(...tensors.map((one) => one.get(name)[i]))),
    ]),
  );

describe.each(['llama', 'qwen2', 'qwen3'])('%s', (architecture) => {
  const scaling = { rope_scaling: { rope_type: 'llama3', factor: 8, original_max_position_embeddings: 8192 } };
  const options = { architecture, settings: architecture === 'llama' ? scaling : {} };
  const folders = [writeTinyFolder(options), tunedFolder(1, { ...options, shards: 2 }), tunedFolder(2, options)];

  test('folders and GGUF files mix, and give the same in either form', async () => {
    const [w0, w1, w2] = await Promise.all(folders.map(weightsIn));
    const expected = combined([w0, w1, w2], (x, y, z) => x + 0.5 * (y - x) - 2 * (z - x));
    const files = await Promise.all(folders.map((folder) => tinyGguf({ folder })));
    for (const [base_model, one, other] of [
      [folders[0], files[1], folders[2]],
      [files[0], folders[1], files[2]],
    ]) {
      const config = { merge_method: 'task_arithmetic', base_model, models: weighted([one, 0.5], [other, -2]) };
      const { out: folder, notices } = await merged(config);
      expect(largestGap(await weightsIn(folder), expected)).toBeLessThan(1e-6);
      expect(notices).toEqual([]);
      const [{ out: file }, converted] = [await merged(config, { format: 'gguf' }), await tinyGguf({ folder })];
      expect(largestGap(await weightsIn(file), await weightsIn(converted))).toBe(0);
      expect(readConfig(await readGguf(file))).toEqual(readConfig(await readGguf(converted)));
      const recorded = [
        readFileSync(path.join(folder, 'mergekit_config.yml'), 'utf8'),
        (await readGguf(file)).metadata['whetstone.merge'],
      ];
      for (const yaml of recorded) expect(parseConfig(yaml, 'recorded')).toEqual(config);
    }
  });

  test('adapters of different ranks merge into an adapter that equals the whole merge', async () => {
    const adapters = [{ rank: 2, alpha: 6 }, { rank: 4 }, { rank: 3, alpha: 0 }].map(
      (sizes, seed) => `${folders[0]}+${adapterFile(seed, { architecture, ...sizes })}`,
    );
    const models = weighted([adapters[1], [0, 1.5]], [adapters[2], -0.7]);
    const config = { merge_method: 'task_arithmetic', base_model: adapters[0], models, parameters: { lambda: 0.9 } };
    const whole = await mergedWeights(config);
    expect(largestGap(whole, await weightsIn(folders[0]))).toBeGreaterThan(0.01);
    for (const format of ['lora-gguf', 'peft']) {
      const { out } = await merged(config, { format });
      expect(largestGap(await mergedWeights(mean(`${folders[0]}+${out}`)), whole)).toBeLessThan(1e-6);
    }
  });
});

describe('adapters', async () => {
  const file = await tinyGguf();
  async function peftFolder(changes) {
    const out = path.join(scratchFolder(), 'peft');
    await exportPeft({ model: { file, source: 'tiny', adapterFile: adapterFile(1), habits: {} }, out });
    return editJson(out, 'adapter_config.json', (settings) => ({ ...settings, ...changes }));
  }

  test('one rsLoRA adapter at weight 1 comes out as itself, scaled once', async () => {
    const config = {
      merge_method: 'task_arithmetic',
      models: weighted([`${base}+${await peftFolder({ use_rslora: true })}`, 1]),
    };
    // alpha / sqrt(4) is twice alpha / 4.
    const expected = await mergedWeights(mean(`${base}+${adapterFile(1, { alpha: 16 })}`));
    const { out } = await merged(config, { format: 'peft' });
    expect(largestGap(await mergedWeights(config), expected)).toBeLessThan(1e-6);
    expect(largestGap(await mergedWeights(mean(`${base}+${out}`)), expected)).toBeLessThan(1e-6);
  });

  test('DoRA is refused', async () => {
    await expect(merged(mean(`${base}+${await peftFolder({ use_dora: true })}`))).rejects.toThrow(/DoRA/);
  });

  test('what is no adapter is not written as one', async () => {
    const [one, other] = [1, 2].map((seed) => `${base}+${adapterFile(seed)}`);
    const asAdapter = (config) => merged(config, { format: 'lora-gguf' });
    await expect(asAdapter(ties(base, one, other))).rejects.toThrow(/ties is not linear/);
    await expect(asAdapter(mean(one, a))).rejects.toThrow(/not all adapters of one base/);
    await expect(asAdapter({ ...mean(one, other), parameters: { normalize: false } })).rejects.toThrow(
      /do not add up to 1/,
    );
  });

  test('a model and an adapter are fetched from the Hub, unquantised and once', async () => {
    const filesOf = (folder, names) =>
      Object.fromEntries(names.map((name) => [name, readFileSync(path.join(folder, name))]));
    using hub = await mockHub({
      'owner/base': filesOf(base, ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors']),
      'owner/lora': filesOf(await peftFolder({}), ['adapter_config.json', 'adapter_model.safetensors']),
    });
    vi.stubEnv('HF_ENDPOINT', hub.url);
    onTestFinished(() => vi.unstubAllEnvs());
    const options = { workspace: { root: scratchFolder() }, quant: 'f32' };
    const fetched = await mergedWeights(mean('owner/base+owner/lora'), options);
    expect(largestGap(fetched, await mergedWeights(mean(`${base}+${adapterFile(1)}`)))).toBeLessThan(1e-4);
    hub.requests.length = 0;
    await merged(mean('owner/base+owner/lora'), options);
    expect(hub.requests).toEqual([]);
  });

  test('a change of under half a step survives on a Q8_0 grid', async () => {
    const rounded = await tinyGguf({ quant: 'q8_0' });
    const config = { merge_method: 'task_arithmetic', models: weighted([`${rounded}+${adapterFile(1)}`, 0.03]) };
    const name = 'blk.0.ffn_up.weight';
    const before = (await weightsIn(rounded)).get(name);
    const changeIn = async (quant) =>
      (await mergedWeights(config, { format: 'gguf', quant })).get(name).map((value, i) => value - before[i]);
    const [exact, kept] = [await changeIn('f32'), await changeIn('q8_0')];
    expect(dot(kept, exact) / dot(exact, exact)).toBeCloseTo(1, 0.7);
  });
});

test('slices stack layers, with the embedding of the first and the norm of the last', async () => {
  const slices = [
    { sources: [{ model: a, layer_range: [0, 2] }] },
    { sources: [{ model: b, layer_range: [1, 2], parameters: { scale: [{ filter: 'down_proj', value: 0.5 }] } }] },
  ];
  const { out } = await merged({ merge_method: 'passthrough', slices });
  const [got, first, last] = await Promise.all([out, a, b].map(weightsIn));
  const down = (layer) => `model.layers.${layer}.mlp.down_proj.weight`;
  expect(got.get(down(1))).toEqual(first.get(down(1)));
  expect(got.get(down(2))).toEqual(last.get(down(1)).map((value) => value / 2));
  expect(got.get(EMBEDDING)).toEqual(first.get(EMBEDDING));
  expect(got.get('model.norm.weight')).toEqual(last.get('model.norm.weight'));
  expect(jsonIn(out, 'config.json').num_hidden_layers).toBe(3);
});

test('a tied head stands in for a missing one, and tied models stay tied', async () => {
  const untied = tunedFolder(3, { tiedHead: false });
  const { out } = await merged(mean(a, untied));
  const [got, one, other] = await Promise.all([out, a, untied].map(weightsIn));
  expect(
    relativeError(
      got.get(HEAD),
      one.get(EMBEDDING).map((value, i) => (value + other.get(HEAD)[i]) / 2),
    ),
  ).toBeLessThan(1e-6);
  expect(jsonIn(out, 'config.json').tie_word_embeddings).toBe(false);
  expect((await mergedWeights(mean(a, b))).has(HEAD)).toBe(false);
});

test('the type is the one asked for, then the dtype, then that of the inputs', async () => {
  const half = tunedFolder(1, { type: 'bf16' });
  const dtypeOf = async (more, options) =>
    jsonIn((await merged({ ...mean(half, b), ...more }, options)).out, 'config.json').dtype;
  expect(await dtypeOf({})).toBe('bfloat16');
  expect(await dtypeOf({ dtype: 'float32', out_dtype: 'float16' })).toBe('float16');
  expect(await dtypeOf({ dtype: 'float16' }, { quant: 'f32' })).toBe('float32');
  const exact = await mergedWeights(mean(a, b), { format: 'gguf' });
  const { out } = await merged(mean(a, b), { format: 'gguf', quant: 'q4_0' });
  expect((await readGguf(out)).tensors.get('blk.0.attn_q.weight').type).toBe('q4_0');
  expect(largestGap(await weightsIn(out), exact)).toBeLessThan(0.04);
});

test('DARE repeats with its seed, and only then', async () => {
  const dare = (random_seed) =>
    mergedWeights({ ...ties(base, a, b), merge_method: 'dare_ties', parameters: { density: 0.5 }, random_seed });
  expect(largestGap(await dare(1), await dare(1))).toBe(0);
  expect(largestGap(await dare(1), await dare(2))).toBeGreaterThan(0.01);
});

describe('tokenizers', () => {
  const [left, right] = [withToken(tunedFolder(1), '<|left|>'), withToken(tunedFolder(2), '<|right|>')];
  const id = jsonIn(left, 'tokenizer.json').added_tokens.at(-1).id;
  const rowOf = async (folder, row) => [...(await weightsIn(folder)).get(EMBEDDING).subarray(64 * row, 64 * (row + 1))];

  test('that differ are refused, by the first token that does', async () => {
    await expect(merged(mean(left, right))).rejects.toThrow(
      /differ, first at "<\|left\|>" \(id 283\); add "tokenizer_source/,
    );
  });

  test('a union keeps each added token with its own row', async () => {
    const config = { ...ties(base, left, await tinyGguf({ folder: right })), tokenizer_source: 'union' };
    const { out } = await merged(config);
    expect([await rowOf(out, id), await rowOf(out, id + 1)]).toEqual([await rowOf(left, id), await rowOf(right, id)]);
    for (const file of [await tinyGguf({ folder: out }), (await merged(config, { format: 'gguf' })).out]) {
      await using vocabulary = await Vocabulary.open(file, { useGpu: false });
      expect(vocabulary.encode('<|right|><|left|>')).toEqual([id + 1, id]);
    }
  });

  test('a model that lacks a token borrows the base’s row', async () => {
    const config = { merge_method: 'task_arithmetic', base_model: left, models: weighted([right, 1]) };
    const { out } = await merged({ ...config, tokenizer: { source: 'base' } });
    expect(await rowOf(out, id)).toEqual(await rowOf(left, id));
  });

  test('padding may differ', async () => {
    const { out } = await merged(mean(tunedFolder(1, { sizes: { vocabulary: 320 } }), b), { format: 'gguf' });
    const weights = await readGguf(out);
    expect([readConfig(weights).vocabulary, weights.metadata['tokenizer.ggml.tokens'].length]).toEqual([288, 288]);
  });

  test('a base that cannot chat leaves the template and the end of a reply to a model that can', async () => {
    const bare = writeTinyFolder({ template: null, eos: '<|endoftext|>' });
    const { out, notices } = await merged(ties(bare, tunedFolder(1, { template: PLAIN_TEMPLATE })));
    expect(jsonIn(out, 'tokenizer_config.json')).toMatchObject({
      eos_token: '<|im_end|>',
      chat_template: PLAIN_TEMPLATE,
    });
    expect(notices).toEqual([expect.stringMatching(/has no chat template/)]);
  });

  test('folders that have none still merge', async () => {
    const folders = [1, 2].map((seed) => tunedFolder(seed));
    for (const folder of folders)
      for (const name of ['tokenizer.json', 'tokenizer_config.json']) rmSync(path.join(folder, name));
    expect(largestGap(await mergedWeights(mean(...folders)), await mergedWeights(mean(a, b)))).toBe(0);
  });
});

describe('refuses', () => {
  const spoil = (tensor) =>
    tensor.name === 'model.norm.weight' ? tensorInMemory(tensor, bytesOf(new Float32Array(64).fill(NaN))) : tensor;
  const slice = (...ranges) => ({
    slices: [{ sources: ranges.map((layer_range, index) => ({ model: [a, b][index], layer_range })) }],
    merge_method: 'linear',
    parameters: { weight: 1 },
  });
  test.each([
    [
      'another architecture',
      () => mean(a, writeTinyFolder({ architecture: 'llama' })),
      /architecture is qwen3 in .* and llama in/,
    ],
    [
      'another size',
      () => mean(a, writeTinyFolder({ sizes: { mlpWidth: 128 } })),
      /intermediate size is 96 in .* and 128/,
    ],
    ['another depth', () => mean(a, writeTinyFolder({ sizes: { layers: 3 } })), /2 layers and .* has 3; .*"slices"/],
    ['layers that are not there', () => slice([1, 3]), /Slice 1 takes layers \[1, 3\] .* within \[0, 2\]/],
    ['uneven ranges', () => slice([0, 2], [0, 1]), /ranges of 2 and 1 layers/],
    ['three for slerp', () => ({ ...ties(base, a, b), merge_method: 'slerp' }), /exactly two models/],
    ['no base', () => ties(undefined, a, b), /ties needs a "base_model"/],
    ['only a base', () => ties(base, base), /has only the base/],
    ['a revision', () => mean('owner/model@abc'), /names a revision/],
    [
      'damaged weights',
      () => ties(base, a, writeTinyFolder({ change: spoil })),
      /tiny-qwen3 has values that are not numbers in model.norm/,
    ],
    [
      'an overflow',
      () => ({ ...mean(a), models: weighted([a, 1e5]), parameters: { normalize: false }, dtype: 'float16' }),
      /too large for f16/,
    ],
  ])('%s', async (_, config, message) => {
    await expect(merged(config())).rejects.toThrow(message);
  });
});

describe('warnings', () => {
  test('of quantisation noise, only where it rivals the change', async () => {
    const noticesFor = async (size) =>
      (await merged(ties(base, await tinyGguf({ folder: tunedFolder(1, { size }), quant: 'q4_0' })))).notices;
    expect(await noticesFor(0.003)).toEqual([expect.stringMatching(/^Quantisation noise/)]);
    expect(await noticesFor(0.05)).toEqual([]);
  });

  test.each(['q8_0', 'q6_k', 'q5_k', 'q5_0', 'q4_k', 'q4_0', 'q3_k', 'q2_k'])(
    'the noise of %s is known within 20%%',
    (type) => {
      const random = seededRandom(1);
      const values = Float32Array.from(
        { length: 2 ** 14 },
        () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()),
      );
      const error = relativeError(dequantise(runtime.ggml, type, quantise(runtime.ggml, type, values, 256)), values);
      expect(Math.abs(roundingNoise(type) / error - 1)).toBeLessThan(0.2);
    },
  );

  test('of SCE’s equal weights, only where it used them', async () => {
    const sce = (size) =>
      merged({
        merge_method: 'sce',
        base_model: base,
        models: [1, 2].map((seed) => ({ model: tunedFolder(seed, { size }) })),
      });
    expect((await sce(1e-4)).notices).toEqual([
      expect.stringMatching(/^SCE gave the models equal weights in 24 tensors/),
    ]);
    expect((await sce(0.03)).notices).toEqual([]);
  });
});

test('the survey gives the size of each change, and tells agreement from independence and opposition', async () => {
  async function surveyWith(other) {
    const context = recordingContext();
    return surveyMerge(await settleMerge({ root: scratchFolder() }, ties(base, a, other), context), context);
  }
  const { movements, conflict } = await surveyWith(tunedFolder(1, { size: 0.06 }));
  // Weights are uniform within sqrt(3 / width), and the widths are 64 to 128.
  expect(movements[0].byLayer).toEqual([expect.closeTo(0.15, 1), expect.closeTo(0.15, 1)]);
  expect(movements[1].byLayer[0] / movements[0].byLayer[0]).toBeCloseTo(2, 3);
  expect(conflict).toEqual([0, 0]);
  expect((await surveyWith(b)).conflict[0]).toBeCloseTo(0.5, 1);
  expect((await surveyWith(tunedFolder(1, { size: -0.03 }))).conflict).toEqual([1, 1]);
});
