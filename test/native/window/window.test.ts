import { open, stat, truncate } from 'node:fs/promises';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { Model } from '../../../native/model/model.ts';
import { randomWeights } from '../../../native/model/random-model.ts';
import { restoreWindow, saveWindow } from '../../../native/window/saved-cache.ts';
import { Window } from '../../../native/window/window.ts';
import { refusedNodes } from '../../support/device-rules.ts';
import { openCpu, randomBatch, runtime, tinyConfig } from '../../support/engine.ts';
import { plainScores } from '../../support/plain-transformer.ts';
import { scratchFolder } from '../../support/scratch.ts';

const config = tinyConfig('llama', { headSize: 32 });
const weights = randomWeights(runtime.ggml, config);
const textOf = (length) => [...randomBatch([length])[0].tokens];
const worstGap = (a, b) => Math.max(...a.map((value, index) => Math.abs(value - b[index])));

async function inWindow(settings, use, { model: source = weights, ...options } = {}) {
  using device = openCpu(options);
  using model = new Model(device, source, { transposedCopies: false });
  using window = new Window(model, { capacity: 1024, cacheType: 'f32', ...settings });
  return await use(window);
}

const scoresOf = (text, settings, options) => inWindow(settings, (window) => window.score(text, 1), options);

/** Straight from the table of the method. */
const distanceUnder = (size, local) => (i, j) => {
  const period = size - local;
  const back = Math.floor(i / period) - Math.floor(j / period);
  return [i % period, Math.min((i % period) + period, size), size][Math.min(back, 2)] - (j % period);
};

const sparsity = (keys) => ({
  ...{ block: 16, forcedColumns: 4, forcedDistances: 8, recall: 1, from: 64, batch: () => 128 },
  ...{ least: { columns: keys, distances: keys }, most: () => 2 * keys },
});
const dualChunk = { size: 224, local: 32, originalLength: 256 };
const small = { spanTokens: 64, tileScores: 2 ** 12 };

describe('a window', () => {
  const short = textOf(90);

  it.each([
    ['without chunks', undefined],
    ['in the chunks of the report', { size: 7, local: 2 }],
    ['in chunks, with a temperature', { size: 36, local: 4, originalLength: 12 }],
  ])('equals one plain softmax %s', async (_, rule) => {
    const factor = rule?.originalLength ? 0.1 * Math.log(90 / 12) + 1 : 1;
    const expected = plainScores(
      config,
      weights,
      short,
      rule && { distance: distanceUnder(rule.size, rule.local), factor },
    );
    for (const portable of [false, true]) {
      const settings = { dualChunk: rule, spanTokens: 23, tileScores: 2 ** 10 };
      expect(worstGap(await scoresOf(short, settings, { portable }), expected)).toBeLessThan(2e-4);
    }
  });

  it.each([
    ['Qwen2', tinyConfig('qwen2')],
    ['Qwen3 under YaRN', tinyConfig('qwen3', { ropeStretch: 4, yarnFrom: 64 })],
  ])('keeps plain distances for the first S tokens of %s, and not after', async (_, other) => {
    const model = randomWeights(runtime.ggml, other);
    const plain = await scoresOf(short, {}, { model });
    const chunked = await scoresOf(short, { dualChunk: { size: 48, local: 16 } }, { model });
    expect(worstGap(chunked.slice(0, 49), plain)).toBeLessThan(2e-4);
    expect(worstGap(chunked, plain)).toBeGreaterThan(0.05);
  });

  it('decodes what it would have prefilled, across a boundary', async () => {
    const settings = { dualChunk: { size: 36, local: 4 } };
    await inWindow(settings, async (window) => {
      const text = short.slice(0, 60);
      const drawn = [];
      while (text.length < 70) {
        await window.read(text);
        const { token, logProbability } = (await window.next()).likeliest();
        text.push(token);
        drawn.push(logProbability);
      }
      expect(worstGap(drawn, (await scoresOf(text, settings)).slice(59))).toBeLessThan(2e-4);
    });
  });

  it.each([
    ['f16', 0.01],
    ['q8_0', 0.05],
    ['q4_0', 0.6],
  ])('stays close with a cache of %s, by operations that every GPU has', async (cacheType, limit) => {
    const text = textOf(500);
    const settings = { dualChunk, ...small, sparsity: sparsity(512) };
    const expected = await scoresOf(text, settings);
    const refused = [];
    const onGraph = (nodes) => refused.push(...refusedNodes(nodes));
    for (const options of [{}, { portable: true, onGraph }]) {
      const gaps = (await scoresOf(text, { ...settings, cacheType }, options)).map((x, i) => Math.abs(x - expected[i]));
      expect(gaps.reduce((a, b) => a + b) / gaps.length).toBeLessThan(limit);
    }
    await scoresOf(text, { ...settings, cacheType, sparsity: sparsity(32) }, { portable: true, onGraph });
    expect(refused).toEqual([]);
  });

  it('refuses more than it holds, and is unchanged by a batch that was stopped', async () => {
    await inWindow({ capacity: 90, spanTokens: 32 }, async (window) => {
      await expect(window.read(textOf(91))).rejects.toThrow(/91 tokens and the window holds 90/);
      const stop = new AbortController();
      const onProgress = (tokens) => tokens > 32 && stop.abort();
      await expect(window.read(short, { signal: stop.signal, onProgress })).rejects.toThrow();
      expect(window.tokens).toHaveLength(32);
      expect(await window.score(short, 40)).toEqual((await scoresOf(short, { spanTokens: 32 })).slice(39));
    });
  });
});

describe('sparse prefill', () => {
  const text = textOf(700);

  it.each([
    ['alone', undefined],
    ['with dual chunk attention', dualChunk],
  ])('equals dense with a full budget, %s', async (_, rule) => {
    const dense = await scoresOf(text, { dualChunk: rule });
    expect(worstGap(await scoresOf(text, { dualChunk: rule, ...small, sparsity: sparsity(700) }), dense)).toBeLessThan(
      2e-4,
    );
  });

  it('skips the work, the same on every path, and keeps its budgets', async () => {
    const run = (settings, options) =>
      inWindow(
        { dualChunk, ...small, ...settings },
        async (window) => ({ scored: await window.score(text, 1), work: window.scores, budgets: window.budgets }),
        options,
      );
    const [dense, first] = [await run({}), await run({ sparsity: sparsity(32) })];
    expect(Object.keys(first.budgets)).toEqual(['64', '128', '256', '512']);
    const again = await run({ sparsity: sparsity(32), budgets: first.budgets });
    expect(again.scored).toEqual(first.scored);
    expect(again.work).toBeLessThan(Math.min(first.work, 0.6 * dense.work));
    const portable = await run({ sparsity: sparsity(32) }, { portable: true });
    expect(worstGap(portable.scored, first.scored)).toBeLessThan(2e-4);
  });
});

describe('a saved window', () => {
  const text = textOf(600);
  const settings = { dualChunk, ...small, sparsity: sparsity(32), cacheType: 'q8_0' };

  /** Saves after every batch up to 384 tokens. */
  async function savedFile() {
    const file = path.join(await scratchFolder(), 'window');
    await inWindow(settings, async (window) => {
      while (window.tokens.length < 384) {
        await window.readBatch(text);
        await saveWindow(window, file);
      }
    });
    return file;
  }
  const heldOf = (file, wanted = text, changes = {}) =>
    inWindow({ ...settings, ...changes }, async (window) => {
      await restoreWindow(window, file, wanted);
      return window.tokens.length;
    });

  it('resumes to exactly the same result', async () => {
    const file = await savedFile();
    const resumed = await inWindow(settings, async (window) => {
      await restoreWindow(window, file, text);
      expect(window.tokens).toHaveLength(384);
      return window.score(text, 400);
    });
    expect(resumed).toEqual((await scoresOf(text, settings)).slice(399));
  });

  it('gives only what it surely holds', async () => {
    const file = await savedFile();
    expect(await heldOf(file, text.with(100, text[100] ^ 1))).toBe(100);
    expect(await heldOf(file, text, { cacheType: 'f16' })).toBe(0);
    expect(await heldOf(`${file} missing`)).toBe(0);
    await truncate(file, (await stat(file)).size - 1);
    expect(await heldOf(file)).toBe(320);
    const handle = await open(file, 'r+');
    await handle.write(Buffer.alloc(4, 255), 0, 4, 36);
    await handle.close();
    expect(await heldOf(file)).toBe(0);
  });
});
