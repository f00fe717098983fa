// Both engines by every route, on tiny models with random weights.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { LlamaContextSequence } from 'node-llama-cpp';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openEngine } from '../../../../electron/lab/context/open-engine.ts';
import { traitsOf } from '../../../../electron/lab/context/traits.ts';
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { whetstoneIn } from '../../../support/command.js';
import { randomBatch } from '../../../support/engine.ts';
import { scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { tinyHybrid } from '../../../support/tiny-hybrid.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

const [file, hybrid] = [await tinyGguf({ sizes: { contextLength: 1024 } }), await tinyHybrid()];
const textOf = (length, seed) => [...randomBatch([length], { vocabulary: 256, seed })[0].tokens];
const meanGap = (a, b) => a.reduce((total, value, index) => total + Math.abs(value - b[index]), 0) / a.length;
afterEach(() => vi.restoreAllMocks());

const open = (route, model = {}, workspace = { root: scratchFolder() }) =>
  openEngine(
    workspace,
    { name: 'tiny', file, ...model },
    { useGpu: false },
    { capacity: 2048, extend: 'none', sparse: false, kvType: 'f16', ...route },
  );

const turn = { prompt: textOf(1500), reply: textOf(16, 2) };
async function scores(route, model) {
  await using engine = await open(route, model);
  return await engine.logProbabilities(turn);
}

test.each([
  ['YaRN by a whole factor', { extend: 'yarn', yarnFactor: 2 }, {}],
  ["an adapter's RoPE base", {}, { rope: { base: 500_000, trainedLength: 2048 } }],
])('%s changes the logits, and alike in both engines', async (_, route, model) => {
  const changed = await scores(route, model);
  expect(meanGap(changed, await scores())).toBeGreaterThan(0.03);
  expect(meanGap(changed, await scores({ ...route, sparse: true }, model))).toBeLessThan(0.003);
});

test("llama.cpp's quantised caches are smaller, and stay close", async () => {
  const exact = await scores();
  const [fine, coarse] = [await scores({ kvType: 'q8_0' }), await scores({ kvType: 'q4_0' })];
  expect(meanGap(fine, exact)).toBeLessThan(0.01);
  expect(meanGap(coarse, exact)).toBeGreaterThan(3 * meanGap(fine, exact));
  expect(meanGap(coarse, exact)).toBeLessThan(0.1);
});

describe.each([
  ['llama.cpp', { extend: 'yarn', yarnFactor: 2, kvType: 'q8_0' }, { file }],
  ['a hybrid model', { extend: 'yarn', yarnFactor: 1.25, kvType: 'q8_0' }, { file: hybrid }],
  ['our engine', { extend: 'dca', kvType: 'q8_0' }, { file }],
])('%s', (_, route, model) => {
  test('resumes from its saved state, and answers one question after another without the text', async () => {
    const [text, state] = [textOf(1200), path.join(scratchFolder(), 'state')];
    const ask = (engine, seed, before = text) =>
      engine.logProbabilities({ prompt: [...before, ...textOf(30, seed)], reply: textOf(8, 9) });
    await using first = await open(route, model);
    await first.restore(text, 1300);
    const saved = await first.readOn(text);
    await first.save(state);
    while ((await first.readOn(text)) < text.length);
    const expected = await ask(first, 3);

    await using second = await open(route, model);
    expect(await second.restore(text, 1300, state)).toBe(saved);
    while ((await second.readOn(text)) < text.length);
    await second.save(state);

    await using third = await open(route, model);
    const evaluating = vi.spyOn(LlamaContextSequence.prototype, 'evaluateWithoutGeneratingNewTokens');
    expect(await third.restore(text, 1300, state)).toBe(1200);
    await ask(third, 4);
    expect(await third.restore(text, 1300)).toBe(1200);
    expect(meanGap(await ask(third, 3), expected)).toBeLessThan(1e-4);
    expect(evaluating.mock.calls.flatMap(([tokens]) => tokens).length).toBeLessThan(60);
    expect(meanGap(await ask(third, 3, textOf(1200, 7)), expected)).toBeGreaterThan(0.01);
  });

  test('shows its progress through a long prompt, stops on request, and samples by the seed', async () => {
    await using engine = await open(route, model);
    const [stop, seen] = [new AbortController(), []];
    const reply = (options) =>
      engine
        .speaking({ thinking: 'off' })
        .reply({ messages: [{ role: 'user', content: 'long '.repeat(340) }] }, { maxNewTokens: 8, ...options });
    const onRead = (done) => seen.push(done) && done >= 500 && stop.abort();
    await expect(reply({ signal: stop.signal, onRead })).rejects.toThrow(/abort/);
    expect(seen.at(-1)).toBe(512);
    const sampled = async (seed) => (await reply({ temperature: 2, seed })).text;
    expect(await sampled(1)).toBe(await sampled(1));
    expect(await sampled(1)).not.toBe(await sampled(2));
  });
});

test("a hybrid model's cache counts only its full layers", async () => {
  const traits = traitsOf(await readGguf(hybrid));
  expect(traits).toMatchObject({ attendingLayers: 1, runsNatively: false, stateBytes: 3 * 4 * (64 * 32 + 3 * 128) });
});

test('ask and chat go past the trained length, and keep the state and the budgets', async () => {
  const home = scratchFolder();
  const whetstone = whetstoneIn(home);
  const text = scratchFile('long.txt', Array.from({ length: 250 }, (_, day) => `It rained on day ${day}.`).join('\n'));
  const ask = (...flags) =>
    whetstone.run('ask', 'When?', text, '--model', file, '--mode', 'whole', '--max-new-tokens', 4, ...flags);
  const first = await ask('--sparse');
  expect(first).toMatchObject({ code: 0, stderr: expect.stringMatching(/dual chunk attention, sparse prefill, F16/) });
  expect(readdirSync(path.join(home, 'cache', 'budgets'))).toHaveLength(1);
  const planned = (...flags) => whetstone.json('ask', 'When?', text, '--model', file, '--plan', ...flags);
  expect((await planned('--sparse')).reason).toMatch(/read all the text before/);
  expect((await planned('--sparse', '--kv-type', 'q8_0')).mode).toBe('search');

  const chat = (env) => whetstoneIn(home, env).run('chat', 'word '.repeat(400), '--model', file, '--max-new-tokens', 2);
  expect(await chat()).toMatchObject({ code: 0, stderr: expect.stringMatching(/YaRN x2/) });
  expect(await chat({ WHETSTONE_MEMORY_GB: '0.1', TMPDIR: scratchFolder() })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/too long.*100 MB may be used.*sweep or memory/),
  });
});
