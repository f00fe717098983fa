import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { createService } from '../../../electron/api/service.ts';
import { commonAncestor } from '../../../electron/lab/merging/ancestry.ts';
import { resolveInput } from '../../../electron/lab/merging/inputs.ts';
import { whetstoneIn } from '../../support/command.js';
import { largestGap, mergedWeights, tunedFolder, weighted, weightsIn } from '../../support/merges.ts';
import { jsonLines, recordingContext, scratchFile, scratchFolder } from '../../support/scratch.ts';
import { finished } from '../../support/service.ts';
import { PLAIN_TEMPLATE, tinyGguf, writeTinyFolder } from '../../support/tiny-models.ts';

const yamlFile = (config) => scratchFile('merge.yaml', stringify(config));

describe('models large enough for threads', () => {
  const options = { architecture: 'llama', sizes: { width: 256, mlpWidth: 1024, layers: 6, headSize: 64 } };
  const [base_model, a, b] = [writeTinyFolder(options), tunedFolder(1, options), tunedFolder(2, options)];
  const config = {
    merge_method: 'dare_ties',
    base_model,
    models: weighted([a, 1], [b, 1]),
    parameters: { density: 0.5 },
  };
  const whetstone = whetstoneIn(scratchFolder(), { WHETSTONE_THREADS: '2' });

  test('two threads give what one does, and nothing is written over', async () => {
    const out = path.join(scratchFolder(), 'merged');
    expect(await whetstone.json('merge', yamlFile(config), '--out', out)).toMatchObject({ path: out, quant: 'f32' });
    expect(largestGap(await weightsIn(out), await mergedWeights(config))).toBe(0);
    const again = await whetstone.run('merge', yamlFile(config), '--out', out);
    expect([again.code, again.stderr]).toEqual([1, expect.stringMatching(/holds a model already/)]);
  });

  test('a killed merge leaves nothing that looks finished, and the next clears it away', async () => {
    const folder = scratchFolder();
    const words = ['merge', yamlFile(config), '--out', path.join(folder, 'merged.gguf')];
    const running = whetstone.start(...words);
    await running.printed(/Merging/);
    running.signalGroup('SIGKILL');
    await running.ended;
    expect(readdirSync(folder)).toEqual([expect.stringMatching(/^\..*\.partial$/)]);
    await whetstone.json(...words);
    expect(readdirSync(folder)).toEqual(['merged.gguf']);
  });

  test('a lacking option is wrong usage, and makes nothing', async () => {
    const out = path.join(scratchFolder(), 'merged');
    const { code, stdout } = await whetstone.run(
      'merge',
      yamlFile({ ...config, merge_method: 'della' }),
      '--out',
      out,
      '--json',
    );
    expect([code, JSON.parse(stdout).error.message, existsSync(out)]).toEqual([
      2,
      expect.stringMatching(/"della"/),
      false,
    ]);
  });
});

describe('runs', () => {
  const workspace = { root: scratchFolder() };
  const { api } = createService({ workspace });
  const whetstone = whetstoneIn(workspace.root);
  const rowsOf = (word, answer) =>
    scratchFile(
      `${word}.jsonl`,
      jsonLines(Array.from({ length: 8 }, (_, row) => ({ prompt: `${word} ${row}`, answer }))),
    );
  const data = { warm: rowsOf('warm', 'w'), left: rowsOf('left', 'l'), right: rowsOf('right', 'r') };
  const runs = {};
  let file;

  beforeAll(async () => {
    file = await tinyGguf({ template: PLAIN_TEMPLATE });
    const settings = { steps: 2, checkpointEvery: 1, lr: 0.01, validation: 0, samples: 0, device: 'cpu' };
    const train = async (model, name) =>
      (await finished(api.runs.train({ ...settings, model, data: data[name], rank: 2 }))).run;
    runs.warm = await train(file, 'warm');
    runs.left = await train(runs.warm, 'left');
    runs.right = await train(runs.warm, 'right');
    runs.fork = (await finished(api.runs.duplicate({ from: `${runs.left}@1`, lr: 0.02 }))).run;
  });

  const sumOf = (...models) => ({
    merge_method: 'task_arithmetic',
    models: weighted(...models.map((model) => [model, 1])),
  });
  const fused = (model) => mergedWeights({ merge_method: 'passthrough', models: [{ model }] }, { workspace });

  test('the base is the last state that they shared', async () => {
    async function ancestorOf(...names) {
      const inputs = await Promise.all(names.map((name) => resolveInput(workspace, name, recordingContext())));
      return (await commonAncestor(workspace, inputs)).label;
    }
    expect(await ancestorOf(runs.left, runs.right)).toBe(`${runs.warm}@2`);
    expect(await ancestorOf(runs.fork, runs.left)).toBe(`${runs.left}@1`);
    expect(await ancestorOf(runs.left, runs.fork, runs.right)).toBe(`${runs.warm}@2`);
    expect(await ancestorOf(runs.left, `${runs.warm}@1`)).toBe(`${runs.warm}@1`);
    expect(await ancestorOf(runs.left, file)).toBe(file);
  });

  test('a search uses one half of the rows, and parents and child are scored on the other', async () => {
    const flags = ['--data', data.left, '--search', 2, '--max-new-tokens', 2, '--device', 'cpu'];
    const { model, search, scores, config } = await whetstone.json(
      'merge',
      yamlFile(sumOf(runs.left, runs.right)),
      '--name',
      'Both',
      ...flags,
    );
    expect(model).toBe('both');
    expect(search.trials.map(({ values }) => values)).toEqual([
      [1, 1],
      [1.5, 1.5],
    ]);
    expect(config.models.map(({ parameters }) => parameters.weight)).toEqual(search.trials[search.best].values);
    expect(scores.parents.map((parent) => parent.model)).toEqual([runs.left, runs.right]);
    const half = (which) =>
      finished(api.evaluate({ model, data: data.left, half: which, maxNewTokens: 2, device: 'cpu' }));
    const [searched, reported] = [await half(1), await half(2)];
    expect(new Set([...searched.rows, ...reported.rows].map(({ line }) => line)).size).toBe(8);
    expect([scores.sets[0].rows, searched.rows.length]).toEqual([reported.rows.length, 8 - reported.rows.length]);
    expect(scores.child.scores[0].value).toBe(reported.score);
  });

  test('an input is never the output', async () => {
    const before = readFileSync(file);
    const request = { config: sumOf(runs.left, runs.right), out: file, overwrite: true };
    await expect(finished(api.merges.run(request))).rejects.toThrow(/is one of the models to merge/);
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  test('a shared warm-up counts once, even when its run is gone, and the result can be trained on', async () => {
    const [warm, left, right] = [await fused(runs.warm), await fused(runs.left), await fused(runs.right)];
    const expected = new Map(
      [...warm].map(([name, values]) => [
        name,
        values.map((value, i) => left.get(name)[i] + right.get(name)[i] - value),
      ]),
    );
    rmSync(path.join(workspace.root, 'runs', runs.warm), { recursive: true });
    const { model, config } = await finished(
      api.merges.run({ config: sumOf(runs.left, runs.right), format: 'lora-gguf' }),
    );
    expect(largestGap(await fused(model), expected)).toBeLessThan(1e-6);
    expect(largestGap(await mergedWeights(config, { workspace }), expected)).toBeLessThan(1e-6);
    const next = await finished(
      api.runs.train({ model, data: data.warm, steps: 1, validation: 0, samples: 0, device: 'cpu' }),
    );
    expect(next.status).toBe('completed');
  });
});
