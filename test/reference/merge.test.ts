import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { exportPeft } from '../../electron/lab/export/peft-task.ts';
import { dot } from '../../native/numbers.ts';
import { adapterFile, largestGap, merged, tunedFolder, weighted, weightsIn, withToken } from '../support/merges.ts';
import { scratchFolder } from '../support/scratch.ts';
import { writeTinyFolder } from '../support/tiny-models.ts';
import { record } from './parity.ts';
import { askPeer, llamaServer } from './peers.js';

const sizes = { layers: 5 };
const familyOf = (options) => [writeTinyFolder(options), ...[1, 2, 3].map((seed) => tunedFolder(seed, options))];
const [base, a, b, c] = familyOf({ architecture: 'qwen2', sizes });
const llamas = familyOf({ architecture: 'llama', tiedHead: false, sizes });
const qwens = familyOf({ architecture: 'qwen3', sizes });
const untied = tunedFolder(4, { architecture: 'qwen2', tiedHead: false, sizes });

async function withPeft(folder, seed) {
  const [adapter, out] = [adapterFile(seed, { architecture: 'llama', sizes }), path.join(scratchFolder(), 'peft')];
  await exportPeft({ model: { file: folder, source: folder, adapterFile: adapter, habits: {} }, out });
  return `${folder}+${out}`;
}

const filtered = [
  { filter: 'self_attn', value: [0, 0.5, 0.3, 0.7, 1] },
  { filter: 'mlp', value: [1, 0.2] },
  { value: 0.4 },
];
const three = weighted([a, filtered, { density: [0.9, 0.3] }], [b, 0.6, { density: 0.5 }], [c, [-0.3, 0.8]]);
const plain = (...models) => models.map((model) => ({ model }));
const source = (model, from, to, parameters) => ({ model, layer_range: [from, to], parameters });

const stacked = ([, first, second]) => ({
  merge_method: 'passthrough',
  slices: [
    { sources: [source(first, 0, 4)] },
    { sources: [source(second, 2, 5, { scale: [{ filter: 'o_proj', value: 0.5 }, { value: 1 }] })] },
  ],
});

const EXACT = {
  linear: { merge_method: 'linear', models: weighted([a, filtered], [b, [2, 0.5]], [c, 1]) },
  'linear, not normalised': { merge_method: 'linear', models: three, parameters: { normalize: false } },
  'linear, tied with untied': { merge_method: 'linear', models: weighted([untied, 1], [a, 3]) },
  slerp: { merge_method: 'slerp', base_model: b, models: plain(a, b), parameters: { t: filtered } },
  'slerp of slices': {
    merge_method: 'slerp',
    base_model: llamas[1],
    slices: [
      { sources: [source(llamas[1], 0, 3), source(llamas[2], 1, 4)], parameters: { t: [0.2, 0.9] } },
      { sources: [source(llamas[2], 4, 5), source(llamas[1], 2, 3)] },
    ],
    parameters: { t: filtered },
  },
  task_arithmetic: { merge_method: 'task_arithmetic', base_model: base, models: three, parameters: { lambda: 0.7 } },
  'task_arithmetic, normalised': {
    merge_method: 'task_arithmetic',
    base_model: base,
    models: three,
    parameters: { normalize: true },
  },
  'task_arithmetic of adapters': {
    merge_method: 'task_arithmetic',
    base_model: llamas[0],
    models: weighted([await withPeft(llamas[0], 1), 1], [await withPeft(llamas[1], 2), -0.5]),
  },
  ties: {
    merge_method: 'ties',
    base_model: base,
    models: weighted([a, filtered, { density: [0.9, 0.3] }], [b, 0.6, { density: 0.5 }], [c, [0.3, 0.8]]),
  },
  'ties, rescaled, with a negative weight': {
    merge_method: 'ties',
    base_model: base,
    models: three,
    parameters: { rescale: true, normalize: false, lambda: 1.2 },
  },
  'ties of slices': {
    merge_method: 'ties',
    base_model: qwens[0],
    slices: [
      { sources: [source(qwens[0], 0, 3), source(qwens[1], 0, 3, { weight: [1, 0.2] }), source(qwens[2], 0, 3)] },
      {
        sources: [source(qwens[0], 3, 5), source(qwens[3], 3, 5), source(qwens[2], 3, 5)],
        parameters: { density: 0.3 },
      },
    ],
    parameters: { weight: 0.5, density: 0.7 },
  },
  'dare_ties at full density': {
    merge_method: 'dare_ties',
    base_model: base,
    models: weighted([a, filtered], [b, 0.6]),
  },
  sce: { merge_method: 'sce', base_model: llamas[0], models: plain(...llamas.slice(1)) },
  'sce with selection': {
    merge_method: 'sce',
    base_model: base,
    models: plain(a, b, c),
    parameters: { select_topk: [0.8, 0.2] },
  },
  passthrough: stacked(llamas),
};

const RANDOM = Object.fromEntries(
  ['dare_linear', 'dare_ties'].map((merge_method) => [
    merge_method,
    { merge_method, base_model: base, models: weighted([a, 1, { density: 0.3 }], [b, 0.5, { density: 0.6 }]) },
  ]),
);

const union = {
  merge_method: 'task_arithmetic',
  base_model: qwens[0],
  models: weighted(
    ...['<|left|>', '<|right|>'].map((token, seed) => [withToken(tunedFolder(seed, { sizes }), token), 0.7]),
  ),
  tokenizer: { source: 'union' },
};

const ALL = Object.entries({ ...EXACT, ...RANDOM, union }).map(([name, config]) => ({
  name,
  config: { ...config, dtype: 'float32' },
  out: path.join(scratchFolder(), 'theirs'),
}));
await askPeer('merges', {
  jobs: ALL.map(({ config, out }) => ({ config: stringify(config, { aliasDuplicateObjects: false }), out })),
});

async function bothOf(name) {
  const { config, out: theirs } = ALL.find((one) => one.name === name);
  return [(await merged(config)).out, theirs];
}

test.each(Object.keys(EXACT))('%s equals mergekit’s', async (name) => {
  const [ours, theirs] = await Promise.all((await bothOf(name)).map(weightsIn));
  expect(record(name, largestGap(ours, theirs))).toBeLessThan(1e-5);
});

test.each(Object.keys(RANDOM))('%s has the statistics of mergekit’s', async (name) => {
  const flat = async (folder) => {
    const weights = await weightsIn(folder);
    return Float32Array.from([...weights.keys()].sort().flatMap((key) => [...weights.get(key)]));
  };
  const start = await flat(base);
  const changeOf = async (folder) => (await flat(folder)).map((value, index) => value - start[index]);
  const parents = [await changeOf(a), await changeOf(b)];
  const statistics = (change) => [
    change.filter((value) => value === 0).length / change.length,
    dot(change, change),
    ...parents.map((parent) => dot(change, parent)),
  ];
  const [ours, theirs] = (await Promise.all((await bothOf(name)).map(changeOf))).map(statistics);
  const gaps = ours.map((value, index) => Math.abs(value / theirs[index] - 1));
  expect(record(name, Math.max(...gaps))).toBeLessThan(0.03);
});

test('a union gives each token the row that mergekit’s does', async () => {
  async function rowsByToken(folder) {
    const { added_tokens: added, model } = JSON.parse(readFileSync(path.join(folder, 'tokenizer.json'), 'utf8'));
    const embedding = (await weightsIn(folder)).get('model.embed_tokens.weight');
    const ids = [...Object.entries(model.vocab), ...added.map(({ content, id }) => [content, id])];
    return new Map(ids.map(([text, id]) => [text, embedding.subarray(64 * id, 64 * (id + 1))]));
  }
  const [ours, theirs] = await Promise.all((await bothOf('union')).map(rowsByToken));
  expect(ours.has('<|right|>')).toBe(true);
  expect(record('union', largestGap(ours, theirs))).toBeLessThan(1e-5);
});

describe.each([
  // mergekit cannot change the depth of a Qwen, whose settings list every layer.
  ['stacked Qwen layers', stacked(qwens)],
  ...['slerp of slices', 'linear, tied with untied'].map((name) => [name, EXACT[name]]),
  ['a union', union],
])('%s', (_, config) => {
  test('loads in transformers and in llama.cpp, which continue a text alike', async () => {
    const text = 'Merged<|right|><|im_end|> models';
    const { prompt, tokens, problems } = await askPeer('continuation', { folder: (await merged(config)).out, text });
    expect(problems).toEqual([]);
    const server = await llamaServer((await merged(config, { format: 'gguf' })).out);
    onTestFinished(server.stop);
    expect((await server.post('/tokenize', { content: text })).tokens).toEqual(prompt);
    // A random model's own choice may be half a character, which the server cannot send.
    const request = { prompt, n_predict: 1, n_probs: tokens.length, grammar: 'root ::= "a"' };
    const [{ top_logprobs: likeliest }] = (await server.post('/completion', request)).completion_probabilities;
    expect(likeliest.map(({ id }) => id)).toEqual(tokens);
  });
});
