import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LlamaEngine } from '../../../../electron/lab/chat/llama-engine.ts';
import { CATALOGUE, catalogueEntry } from '../../../../electron/lab/models/catalogue.ts';
import { plannedLayout } from '../../../../electron/lab/models/layout.ts';
import { describeLibrary, importFromDisk } from '../../../../electron/lab/models/library.ts';
import { canTrain, fitOf, mac } from '../../../../electron/lab/models/machine-fit.ts';
import { installedLayout, offersFor } from '../../../../electron/lab/models/offers.ts';
import { resolveModel } from '../../../../electron/lab/models/resolve.ts';
import { formatBytes } from '../../../../electron/lab/wording.ts';
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { ROOT } from '../../../support/command.js';
import { tinyConfig } from '../../../support/engine.ts';
import { editedGguf } from '../../../support/gguf-edits.ts';
import { recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

const offers = offersFor(mac(16)).models;

/** The cells of the manual's table whose heading row has this cell. */
function documented(heading) {
  const blocks = readFileSync(path.join(ROOT, 'docs', 'models.md'), 'utf8').split(/\r?\n\r?\n/);
  const rows = blocks.find((block) => block.startsWith('|') && block.includes(`| ${heading} `)).split('\n');
  return rows.slice(2).map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll('`', '')),
  );
}

test("the catalogue's dimensions add up to the published counts of parameters and sizes of files", () => {
  const byName = (field) => Object.fromEntries(offers.map((offer) => [offer.name, offer[field]]));
  expect(byName('parameters')).toEqual({
    'qwen3-0.6b': 596_049_920,
    'qwen3-1.7b': 1_720_574_976,
    'qwen3-4b': 4_022_468_096,
    'qwen3-8b': 8_190_735_360,
    'qwen2.5-0.5b': 494_032_768,
    'qwen2.5-1.5b': 1_543_714_304,
    'qwen2.5-3b': 3_085_938_688,
    'qwen2.5-7b': 7_615_616_512,
    'smollm2-135m': 134_515_008,
    'smollm2-360m': 361_821_120,
  });
  expect(byName('downloadBytes')['qwen3-0.6b'] / 2 ** 20).toBeCloseTo(604.15, 1);
});

test.each([
  ['qwen2', 256, false],
  ['qwen3', 64, true],
])(
  "a planned Q4_K_M %s of width %i has the types that llama.cpp's quantiser gives it",
  async (architecture, width, tiedHead) => {
    const sizes = { layers: 9, width, mlpWidth: 256, headSize: 64 };
    const { tensors } = await readGguf(await tinyGguf({ architecture, sizes, tiedHead, quant: 'q4_k_m' }));
    const types = (all) => Object.fromEntries([...all].map(({ name, type }) => [name, type]));
    expect(types(plannedLayout(tinyConfig(architecture, sizes), tiedHead, 'q4_k_m').tensors)).toEqual(
      types(tensors.values()),
    );
  },
);

test('more memory never makes a model fit worse, and every verdict occurs', () => {
  const order = ['too-large', 'chat-only', 'tight', 'trains'];
  const rankOn = ({ downloadBytes: bytes, ...entry }, machine) =>
    order.indexOf(fitOf({ bytes, layout: installedLayout(entry) }, machine));
  const size = fc.integer({ min: 1, max: 48 });
  fc.assert(
    fc.property(
      fc.constantFrom(...offers),
      fc.constantFrom('apple', 'none'),
      size,
      size,
      (offer, gpu, least, more) =>
        rankOn(offer, { ...mac(least), gpu }) <= rankOn(offer, { ...mac(least + more), gpu }),
    ),
    { numRuns: 40 },
  );
  const large = offers.find(({ name }) => name === 'qwen3-8b');
  expect([8, 13, 17, 24].map((gigabytes) => rankOn(large, mac(gigabytes)))).toEqual([0, 1, 2, 3]);
});

test('the recommendation grows with a GPU and its memory, and always trains there', () => {
  const machines = [{ ...mac(64), gpu: 'none' }, mac(8), mac(16), { ...mac(64), gpu: 'card' }, mac(64)];
  const chosen = machines
    .map(offersFor)
    .map(({ recommended, models }) => models.find(({ name }) => name === recommended));
  expect(chosen.map(({ name }) => name)).toEqual(['qwen3-0.6b', 'qwen3-0.6b', 'qwen3-1.7b', 'qwen3-1.7b', 'qwen3-4b']);
  expect(new Set(chosen.map(({ fit }) => fit))).toEqual(new Set(['trains']));
});

test("the manual's catalogue is the program's", () => {
  expect(documented('Role')).toEqual(
    offers.map(({ name, role, downloadBytes, macGigabytes }) => [
      name,
      formatBytes(downloadBytes),
      `${macGigabytes} GB`,
      role,
    ]),
  );
});

test("the manual's table of what trains in 8, 16 and 32 GB is the estimator's", () => {
  const longestRow = (name, quant, gigabytes) => {
    const layout = installedLayout(catalogueEntry(name), quant);
    const lengths = [32_768, 16_384, 8192, 4096, 2048, 1024, 512, 256];
    const fits = (length) => length <= layout.dimensions.contextLength && canTrain(layout, length, mac(gigabytes));
    return lengths.find(fits)?.toLocaleString('en') ?? 'no';
  };
  const row = ({ name }) => [
    name,
    ...[8, 16, 32].flatMap((size) => ['q8_0', 'q4_k_m'].map((quant) => longestRow(name, quant, size))),
  ];
  expect(documented('8 GB, Q8_0')).toEqual(CATALOGUE.models.map(row));
});

const llama = await tinyGguf({ architecture: 'llama' });
const { metadata } = await readGguf(llama);

/** Gemma has Llama's tensors. */
const asGemma = Object.fromEntries(
  Object.entries(metadata)
    .filter(([key]) => key.startsWith('llama.'))
    .map(([key, value]) => [key.replace('llama', 'gemma'), /epsilon|freq_base/.test(key) ? { float: value } : value]),
);

/** Two experts that are the same, and a router cut from the gate. */
function asExperts(tensor) {
  if (!/ffn_(gate|up|down)/.test(tensor.name)) return [tensor];
  const whole = tensor.readRows({ start: 0, length: tensor.shape[1] });
  const name = tensor.name.replace('.weight', '_exps.weight');
  const experts = { ...tensor, name, shape: [...tensor.shape, 2], readRows: () => Buffer.concat([whole, whole]) };
  const router = { ...tensor, name: name.replace('_exps', '_inp'), shape: [tensor.shape[0], 2] };
  return name.includes('gate') ? [experts, router] : [experts];
}

test.each([
  [
    { ...asGemma, 'general.architecture': 'gemma' },
    (tensor) => [tensor],
    'It has the architecture "gemma", which cannot be trained.',
  ],
  [
    { 'llama.expert_count': 2, 'llama.expert_used_count': 1 },
    asExperts,
    'It is a mixture of experts, which cannot be trained.',
  ],
])(
  'a model that cannot be trained is listed with the reason, and chats (case %#)',
  async (keys, change, whyNotTrainable) => {
    const [workspace, context] = [{ root: scratchFolder() }, recordingContext()];
    const file = scratchFile('other.gguf', await editedGguf(llama, keys, (tensors) => tensors.flatMap(change)));
    await importFromDisk(workspace, { path: file }, context);
    const { models } = await describeLibrary(workspace, mac(8));
    expect(models).toMatchObject([{ name: 'other', trainable: false, whyNotTrainable, fit: 'chat-only' }]);
    await using engine = await LlamaEngine.open(await resolveModel(workspace, 'other', context), { useGpu: false });
    const reply = await engine
      .speaking({})
      .reply({ messages: [{ role: 'user', content: 'Hello' }] }, { maxNewTokens: 3, temperature: 0 });
    expect(reply).toMatchObject({ tokens: 3, cutOff: true });
  },
);
