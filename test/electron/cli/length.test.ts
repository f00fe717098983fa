import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { readRope } from '../../../native/model/retuned-rope.ts';
import { whetstoneIn } from '../../support/command.js';
import { dataFile, prose } from '../../support/lessons.ts';
import { scratchFile, scratchFolder } from '../../support/scratch.ts';
import { finished, withoutTimings } from '../../support/service.ts';
import { PLAIN_TEMPLATE, tinyGguf } from '../../support/tiny-models.ts';

const home = scratchFolder();
const { api } = createService({ workspace: { root: home } });
const tiny = (settings) => tinyGguf({ template: PLAIN_TEMPLATE, sizes: { contextLength: 64, ...settings } });
const model = await tiny();
const TEXT = prose(300, 1);

/** The template takes 20 tokens, the answer 2, and each character one. */
const rowOf = (tokens, index) => ({ prompt: TEXT.replace(/\s/g, '_').substr(index * 9, tokens - 22), answer: 'ok' });
const data = dataFile([30, 40, 60, 64, 100, 128, 200, 250, 256].map(rowOf));
const train = (request) =>
  finished(api.runs.train({ model, data, batch: 4, lr: 0.01, rank: 2, device: 'cpu', ...request }));
const adapterOf = ({ folder }, step) => path.join(folder, 'checkpoints', `step-${step}`, 'adapter.gguf');
const ropeOf = async (run, step) => readRope((await readGguf(adapterOf(run, step))).metadata);

const staged = await train({
  stages: '64,128:5e4,256:2e5',
  steps: 9,
  validation: 0.1,
  validateEvery: 1,
  patience: 1,
  lr: 0.003,
  seed: 2,
});

test('each stage leaves a checkpoint with its own base and length, and only the last can be the result', async () => {
  expect(await Promise.all([3, 6, staged.resultStep].map((step) => ropeOf(staged, step)))).toEqual([
    undefined,
    { base: 5e4, trainedLength: 128 },
    { base: 2e5, trainedLength: 256 },
  ]);
  expect(staged.resultStep).toBeGreaterThan(6);
});

test('a run that goes on from the middle of its stages takes the very same steps', async () => {
  const copy = await finished(api.runs.duplicate({ from: `${staged.run}@6` }));
  expect(withoutTimings(copy.metrics)).toEqual(withoutTimings(staged.metrics));
  expect(readFileSync(adapterOf(copy, copy.steps))).toEqual(readFileSync(adapterOf(staged, staged.steps)));
  await expect(finished(api.runs.duplicate({ from: `${staged.run}@6`, steps: 30 }))).rejects.toThrow('move the stages');
});

test('--rope-base trains as a model with that base of its own does', async () => {
  const given = await train({ ropeBase: 2e5, maxLength: 256, steps: 2 });
  const own = await train({ model: await tiny({ ropeBase: 2e5, contextLength: 256 }), steps: 2 });
  expect(withoutTimings(given.metrics)).toEqual(withoutTimings(own.metrics));
  expect([await ropeOf(given, 2), await ropeOf(own, 2)]).toEqual([{ base: 2e5, trainedLength: 256 }, undefined]);
});

test('validation, evaluation and a continued run all read long rows with the trained base', async () => {
  const { validated } = JSON.parse(readFileSync(path.join(adapterOf(staged, staged.resultStep), '../state.json')));
  const scored = await finished(api.evaluate({ model: staged.run, data, maxNewTokens: 1, device: 'cpu' }));
  expect(scored.rows).toHaveLength(9);
  expect(scored.rows[validated[0].line - 1].loss).toBeCloseTo(validated[0].value, 4);
  const continued = await train({ model: staged.run, steps: 1, batch: 9 });
  expect(continued.metrics[0].loss).toBeCloseTo(scored.loss, 4);
  expect(await ropeOf(continued, 1)).toEqual({ base: 2e5, trainedLength: 256 });
});

test('rows from "data long" have the length that training counts, and train by the reward for order', async () => {
  const out = path.join(scratchFolder(), 'long.jsonl');
  const { tokens } = await whetstoneIn(home).json(
    ...['data', 'long', scratchFile('book.txt', TEXT), '--model', model, '--tokens', 768, '--rows', 4],
    ...['--tasks', 'reorder', '--out', out],
  );
  const run = await train({
    data: out,
    method: 'grpo',
    reward: 'order',
    group: 2,
    sftSteps: 1,
    steps: 1,
    ropeBase: 1e5,
    maxLength: 768,
  });
  expect(run.metrics[0].tokens).toBe(tokens.total);
  expect(run.metrics[1]).toMatchObject({ componentRewards: { order: expect.any(Number) } });
  expect(await ropeOf(run, 2)).toEqual({ base: 1e5, trainedLength: 768 });
});
