import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cacheBytes, llamaBatch, pacingOf, readingWork, withSpare } from '../../../../electron/lab/context/costs.ts';
import { planReply, planWindow } from '../../../../electron/lab/context/plan-window.ts';
import { describeRoute, isNative } from '../../../../electron/lab/context/route.ts';
import { traitsOf } from '../../../../electron/lab/context/traits.ts';
import { CATALOGUE, readingEntry } from '../../../../electron/lab/models/catalogue.ts';
import { mac } from '../../../../electron/lab/models/machine-fit.ts';
import { longestWindow } from '../../../../electron/lab/models/offers.ts';
import { parseHubName } from '../../../../electron/lab/models/pull.ts';
import { formatBytes } from '../../../../electron/lab/wording.ts';
import { randomWeights } from '../../../../native/model/random-model.ts';
import { runtime, tinyConfig } from '../../../support/engine.ts';

const MILLION = 2 ** 20;

function traitsFor(architecture, changes, metadata = {}) {
  const weights = randomWeights(runtime.ggml, tinyConfig(architecture, changes));
  return traitsOf({ ...weights, metadata: { ...weights.metadata, ...metadata } });
}

const rates = { reading: 100, readingNatively: 100 };
const plan = (traits, tokens, options = {}, budgetBytes = 1e12) =>
  planWindow({ name: 'It', traits, rates, onGpu: true, budgetBytes }, options, tokens);
const routeOf = (...given) => describeRoute(plan(...given).route);
const [qwen1m, hybrid] = ['qwen2.5-7b-1m', 'qwen3.5-4b'].map((name) => readingEntry(name).traits);
const qwen3 = traitsFor('qwen3', { contextLength: 40_960 });
const llama = traitsFor('llama', { contextLength: 8192, headSize: 32 });

describe("a model's file", () => {
  test.each([
    ['qwen2', { contextLength: 1_010_000, ropeBase: 1e7 }, 262_144],
    ['qwen2', { contextLength: 131_072, ropeBase: 1e6 }, 32_768],
    ['qwen2', { contextLength: 131_072, ropeBase: 1e6, ropeStretch: 4, yarnFrom: 32_768 }, 131_072],
    ['qwen3', { contextLength: 40_960 }, 32_768],
    ['qwen3', { contextLength: 262_144 }, 262_144],
    ['llama', { contextLength: 131_072 }, 131_072],
  ])('of %s with %j was trained to %i', (architecture, changes, trainedLength) => {
    expect(traitsFor(architecture, changes).trainedLength).toBe(trainedLength);
  });

  test('gives dual chunk attention its own settings, those of Qwen2.5-1M, or some from its trained length', () => {
    const rule = (traits) => pacingOf(traits, { extend: 'dca' }).dualChunk;
    const stock = traitsFor('qwen2', { contextLength: 1_010_000, ropeBase: 1e7 });
    expect(rule(stock)).toEqual({ size: 262_144, local: 8192, originalLength: 262_144 });
    expect(rule(llama)).toEqual({ size: 6144, local: 512, originalLength: 8192 });
    const own = (local) => ({ 'whetstone.dual_chunk.size': 512, 'whetstone.dual_chunk.local': local });
    expect(rule(traitsFor('llama', {}, own(64)))).toEqual({ size: 512, local: 64 });
    expect(rule(traitsFor('llama', {}, own(512))).size).toBe(3072);
  });
});

test.each([
  ['qwen2.5-7b-1m', 57_344, 30_464, 16_128],
  ['qwen2.5-14b-1m', 196_608, 104_448, 55_296],
  ['qwen3-30b-a3b', 98_304, 52_224, 27_648],
  ['qwen3.5-2b', 12_288, 6528, 3456],
  ['qwen3.5-9b', 32_768, 17_408, 9216],
])("a token's cache in %s is as the method gives it", (name, ...bytes) => {
  expect(['f16', 'q8_0', 'q4_0'].map((type) => cacheBytes(readingEntry(name).traits, type, 1))).toEqual(bytes);
});

describe('the planner', () => {
  test('leaves positions alone within the trained length, and takes the smallest step past it', () => {
    expect([32_768, 32_769, 65_536, 131_072, 131_073].map((tokens) => routeOf(qwen3, tokens))).toEqual([
      'plain positions, F16 cache',
      'YaRN x1.25, F16 cache',
      'YaRN x2, F16 cache',
      'YaRN x4, F16 cache',
      'dual chunk attention, sparse prefill, F16 cache',
    ]);
    expect(routeOf(qwen3, 1000, { extend: 'yarn' })).toMatch(/^plain/);
    expect(routeOf(qwen1m, 262_145)).toBe('dual chunk attention, sparse prefill, F16 cache');
    expect(routeOf(hybrid, MILLION)).toBe('YaRN x4, F16 cache');
    expect(routeOf(llama, 16_000)).toBe('dual chunk attention, sparse prefill, F16 cache');
    expect(routeOf(llama, 16_000, { sparse: false })).toBe('dual chunk attention, F16 cache');
  });

  test('quantises the cache only as far as it must, and then refuses', () => {
    expect([80e9, 50e9, 30e9].map((budget) => plan(qwen1m, MILLION, {}, budget).route.kvType)).toEqual([
      'f16',
      'q8_0',
      'q4_0',
    ]);
    expect(plan(qwen1m, MILLION, {}, 20e9).refusal).toMatch(/takes 2\d\.\d GB .* Q4_0 .* 20.0 GB .* sweep or memory/);
    expect(plan(qwen1m, MILLION, { kvType: 'f16' }, 50e9).refusal).toMatch(/leave out --kv-type/);
  });

  test('obeys what can be done, with a warning, and says why the rest cannot', () => {
    expect(plan(llama, 16_000, { extend: 'none' }).warning).toMatch(/trained to 8,192 tokens.*nonsense/);
    expect(plan(llama, 16_000).warning).toMatch(/may miss things/);
    expect(plan(qwen1m, MILLION).warning).toBeUndefined();
    expect(routeOf(llama, 5000, { sparse: true, kvType: 'q8_0' })).toBe('plain positions, sparse prefill, Q8_0 cache');
    expect(plan(hybrid, 1000, { extend: 'dca' }).refusal).toMatch(/not a dense/);
    expect(plan(hybrid, MILLION + 1).refusal).toMatch(/reaches 1,048,576 tokens at most/);
    expect(plan(traitsFor('llama', {}), 1000, { kvType: 'q8_0' }).refusal).toMatch(/16 wide/);
    expect(plan({ ...hybrid, isStretched: true }, MILLION, { extend: 'yarn' }).refusal).toMatch(/already/);
    expect(plan({ ...hybrid, keyHeads: 8 }, MILLION).refusal).toMatch(/larger than llama.cpp can index/);
  });

  test("cuts a reply short sooner than it alters a short prompt's positions", () => {
    const capacity = (prompt) => planReply((tokens) => plan(qwen3, tokens), 32_768, prompt, 4096).route.capacity;
    expect([100, 32_000, 32_700].map(capacity)).toEqual([4196, 32_768, 36_796]);
  });

  test('never passes the budget or a 32-bit index, and never lets a longer text fit where a shorter did not', () => {
    const length = fc.integer({ min: 1, max: 3 * MILLION });
    const given = [
      fc.constantFrom(...CATALOGUE.reading),
      length,
      length,
      fc.integer({ min: 1, max: 200 }),
      fc.boolean(),
    ];
    const property = fc.property(...given, ({ traits }, one, other, gigabytes, onGpu) => {
      const circumstances = { name: 'It', traits, rates, onGpu, budgetBytes: 1e9 * gigabytes };
      const [short, long] = [one, other].sort((a, b) => a - b).map((tokens) => planWindow(circumstances, {}, tokens));
      if (!long.route) return;
      expect(long.bytes).toBeLessThanOrEqual(1e9 * gigabytes);
      // Our engine needs less room to work in than llama.cpp on the CPU.
      if (onGpu) expect(short.refusal).toBeUndefined();
      const size = withSpare(long.tokens);
      if (!isNative(long.route))
        expect(size * llamaBatch(traits.heads, false, size) * traits.heads).toBeLessThan(2 ** 31);
    });
    fc.assert(property, { seed: 8 });
  });

  test('counts the work that sparse prefill skips', () => {
    const work = (sparse, tokens) => readingWork(qwen1m, { extend: 'dca', sparse }, tokens);
    expect(work(true, 2000) / work(false, 2000)).toBeCloseTo(1, 2);
    expect(work(false, MILLION) / work(true, MILLION)).toBeGreaterThan(5);
  });
});

test('a reading model is pulled in its own quantisation, unless another is named', () => {
  expect(parseHubName('Qwen3.5-4B')).toEqual({ repositories: ['unsloth/Qwen3.5-4B-GGUF'], usualQuant: 'q4_k_m' });
  expect(parseHubName('qwen3.5-4b:Q8_0').quant).toBe('Q8_0');
});

test("the manual's table of Macs is the planner's", () => {
  const rows = readFileSync('docs/long-context.md', 'utf8')
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim().replaceAll('`', '')))
    .filter(([, name]) => name && readingEntry(name));
  const cell = ({ tokens, route, bytes }) =>
    `${tokens < MILLION ? `${tokens / 1024}K` : '1M'} ${route.kvType.toUpperCase()}, ${formatBytes(bytes)}`;
  const computed = CATALOGUE.reading.map((entry) => [
    entry.name,
    `${formatBytes(entry.traits.weightBytes)} ${entry.quant.toUpperCase()}`,
    ...[16, 32, 64, 128].map((size) => longestWindow(entry, mac(size))).map((window) => (window ? cell(window) : 'no')),
  ]);
  expect(rows.map((row) => row.slice(1, -1))).toEqual(computed);
});
