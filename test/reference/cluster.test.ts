// Exported jobs under `accelerate launch`, on tiny random models and a real one, and the way back.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createService } from '../../electron/api/service.ts';
import { stepSettings } from '../../electron/lab/training/method.ts';
import { measuresOf } from '../../electron/lab/training/rl/batch-measures.ts';
import { gradeGroups } from '../../electron/lab/training/rl/grading.ts';
import { updatePolicy } from '../../electron/lab/training/rl/update.ts';
import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { decodeAdapter } from '../../native/model/adapter-gguf.ts';
import { Model } from '../../native/model/model.ts';
import { Trainer } from '../../native/train/trainer.ts';
import { readLinesIn } from '../support/cluster-jobs.ts';
import { ROOT, start } from '../support/command.js';
import { openCpu, plan, relativeError, runtime } from '../support/engine.ts';
import { dataFile, louderHead, prose, remainders } from '../support/lessons.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { finished, withoutTimings } from '../support/service.ts';
import { tinyGguf, writeTinyFolder } from '../support/tiny-models.ts';
import { record } from './parity.ts';
import { freePort, python, realFolder, realGguf } from './peers.js';

const { api } = createService({ workspace: { root: scratchFolder() } });
const PROBE = path.join(import.meta.dirname, 'job_probe.py');

async function tinyModel(options) {
  const weights = writeTinyFolder({ tiedHead: false, change: louderHead, ...options });
  return { weights, model: await tinyGguf({ folder: weights }) };
}

const { weights, model } = await tinyModel({});
const data = dataFile(remainders(30).map((row, n) => ({ ...row, task: n % 3 ? 'most' : 'some' })));
const train = (recipe) => finished(api.runs.train({ device: 'cpu', ...recipe }));
const warm = await train({ model, data, steps: 30, lr: 4e-3, rank: 4, validation: 0 });

const exported = async (request) =>
  (await finished(api.cluster.export({ weights, out: scratchFolder(), ...request }))).path;
const imported = (folder) => finished(api.cluster.import({ folder, device: 'cpu' }));

async function launching(folder, processes, words) {
  const accelerate = path.join(path.dirname(await python()), 'accelerate');
  const launch = ['launch', '--config_file', 'accelerate.yaml', '--main_process_port', await freePort()];
  const env = { OMP_NUM_THREADS: '1', CUDA_VISIBLE_DEVICES: '', HF_HUB_OFFLINE: '1' };
  return start(accelerate, [...launch, '--num_processes', processes, ...words], { cwd: folder, env }).ended;
}

async function launch(folder, processes, ...words) {
  const { code, stdout, stderr } = await launching(folder, processes, words);
  expect(code, stdout + stderr.slice(0, 6000)).toBe(0);
  return stdout;
}

async function adapterOf({ folder, resultStep }) {
  const file = path.join(folder, 'checkpoints', `step-${resultStep}`, 'adapter.gguf');
  return decodeAdapter(runtime.ggml, await readGguf(file), await readGguf(model));
}

/** In an order that does not depend on the file's. */
const valuesOf = (adapter) =>
  Float32Array.from(
    adapter
      .factors()
      .sort((a, b) => a.target.name.localeCompare(b.target.name))
      .flatMap(({ down, up }) => [...down, ...up]),
  );

function expectClose(there, here, names, within) {
  for (const name of names) {
    const [got, wanted] = [there, here].map((metrics) => metrics.map((metric) => metric[name] ?? 0));
    const gap = Math.max(...got.map((value, index) => Math.abs(value - wanted[index]) / (1 + Math.abs(value))));
    expect(got).toHaveLength(wanted.length);
    expect(gap, `${name}: ${got} against ${wanted}`).toBeLessThan(within);
  }
}

function expectSameScores({ there, check }) {
  expect(record('Held-out loss, here less there', Math.abs(check.here.loss - there.loss))).toBeLessThan(1e-3);
  expect(check.here.score ?? -1).toBeCloseTo(there.score ?? -1, 9);
  expect(check).toMatchObject({ verdict: 'same', sameAnswers: check.answers });
}

test('an SFT job takes the steps of the run here, also when it is resumed by another number of processes', async () => {
  const recipe = { steps: 10, batch: 5, lr: 3e-3, schedule: 'cosine', warmup: 0.2, weightDecay: 0.1, clip: 0.5 };
  const held = { validation: 0.2, validateEvery: 4, checkpointEvery: 3, goal: 'categories', holdOut: 0.2 };
  const here = await train({ model: warm.run, data, system: 'Be brief.', ...recipe, ...held });
  const folder = await exported({ from: here.run });

  expect(await launch(folder, 1, 'train.py', '--stop-after', 2)).toContain('Saved at step 2');
  await expect(imported(folder)).rejects.toThrow('has reached step 2 of 10');
  // What a kill leaves: a step past the checkpoint, a torn line, and a checkpoint that was never finished.
  const metrics = path.join(folder, 'output', 'metrics.jsonl');
  writeFileSync(metrics, `${JSON.stringify({ ...here.metrics[2], loss: 99 })}\n{"step": 4, "lo`, { flag: 'a' });
  mkdirSync(path.join(folder, 'output', 'checkpoints', 'supervised', 'checkpoint-4'));
  expect(await launch(folder, 2, 'train.py', '--micro-batch', 1)).toMatch(/^Step 3 of 10/m);

  rmSync(path.join(folder, 'output', 'checkpoints'), { recursive: true });
  const back = await imported(folder);
  const there = await api.runs.show({ run: back.run });
  expectClose(there.metrics, here.metrics, ['loss', 'validationLoss', 'gradientNorm'], 2e-3);
  expectClose(there.metrics, here.metrics, ['learningRate', 'tokens', 'trainedTokens'], 1e-12);
  expect(there).toMatchObject({ resultStep: here.resultStep, device: '2 × CPU (TRL, fp32)' });
  expect(there.checkpoints).toEqual(expect.arrayContaining([3, 6, 9]));
  expect(there.startingLoss).toBeCloseTo(here.startingLoss, 3);
  const [theirs, ours] = [await adapterOf(there), await adapterOf(here)];
  expect(record('SFT adapter, relative error', relativeError(valuesOf(theirs), valuesOf(ours)))).toBeLessThan(2e-3);
  expect(back.check.answers).toBe(6);
  expectSameScores(back);
});

const REWARD = {
  kind: 'sum',
  of: ['exact', { kind: 'regex', pattern: '^r[01]', weight: 0.25 }],
};
const RL = { data, reward: REWARD, steps: 3, batch: 3, group: 5, maxNewTokens: 4, temperature: 0.9, lr: 1e-3 };

/** Our own updates, on the replies that the job sampled. */
async function replay(folder, recipe) {
  using device = openCpu();
  using network = new Model(device, await readGguf(model), plan());
  using trainer = new Trainer(network, await adapterOf(warm), plan());
  const metrics = [];
  for (const [index, noted] of readLinesIn(folder, 'groups.jsonl').entries()) {
    const groups = [];
    for (const { row, replies } of noted) {
      const calls = replies.map(({ tokens }) => ({
        tokens: Int32Array.from([...row.prompt, ...tokens]),
        mask: new Uint8Array(row.prompt.length + tokens.length).fill(1, row.prompt.length),
        entropies: tokens.map(() => 0),
      }));
      const scores = await trainer.logProbabilities(calls, { temperature: recipe.temperature });
      const rollouts = replies.map(({ reward, components, tokens, cut_off: cutOff }, place) => ({
        ...{ reward, components, cutOff, length: tokens.length },
        trajectory: [{ ...calls[place], logProbabilities: [...scores[place]] }],
      }));
      groups.push({ question: row, replies: rollouts });
    }
    const graded = gradeGroups(groups, 'open', recipe);
    const step = stepSettings(recipe, index + 1, recipe.steps);
    const update = await updatePolicy(trainer, graded, recipe, { step, measureKl: index + 1 === recipe.steps });
    metrics.push({ ...update, ...measuresOf(graded), learningRate: step.learningRate });
  }
  return { metrics, parameters: valuesOf(trainer.currentAdapter()) };
}

test.each([
  { method: 'grpo', kl: 0.1, aggregation: 'constant', cutOff: 'skip', advantage: 'unscaled' },
  { method: 'dapo', overlong: 2, clipLow: 0.02, clipHigh: 0.03 },
  { method: 'gspo', updates: 2, advantage: 'group' },
])('a $method job on two processes makes the updates that its replies would make here', async (settings) => {
  const folder = await exported({ model: warm.run, ...RL, validation: 0.2, ...settings });
  await launch(folder, 2, PROBE, folder, 'train', '--micro-batch', 2);
  const back = await imported(folder);
  const there = await api.runs.show({ run: back.run });
  const here = await replay(folder, there.recipe);

  expect(there.metrics.filter(({ gradientNorm }) => gradientNorm > 0).length).toBeGreaterThan(1);
  expectClose(there.metrics, here.metrics, ['loss', 'gradientNorm', 'kl'], 2e-3);
  const counted = ['reward', 'flatShare', 'cutOffShare', 'replyLength', 'tokens', 'trainedTokens', 'updates'];
  expectClose(there.metrics, here.metrics, [...counted, 'learningRate'], 1e-9);
  const before = valuesOf(await adapterOf(warm));
  const moved = (parameters) => parameters.map((value, index) => value - before[index]);
  const error = relativeError(moved(valuesOf(await adapterOf(there))), moved(here.parameters));
  expect(record(`${settings.method}, relative error of the adapter's change`, error)).toBeLessThan(0.02);
  expectSameScores(back);
});

test('an RL job with a warm-up, from a model that was never loaded here, resumes to the same bits', async () => {
  const llama = await tinyModel({ architecture: 'llama' });
  const request = { ...RL, method: 'dapo', updates: 2, sftSteps: 12, sftLr: 6e-3, validation: 0.2, validateEvery: 15 };
  const folder = await exported({ ...request, model: llama.weights, weights: undefined });
  const paused = scratchFolder();
  cpSync(folder, paused, { recursive: true });
  await launch(folder, 2, 'train.py');
  await launch(paused, 2, 'train.py', '--stop-after', 13);
  await launch(paused, 2, 'train.py');

  const metricsOf = (job) => withoutTimings(readLinesIn(job, 'output', 'metrics.jsonl'));
  const adapterIn = (job) => readFileSync(path.join(job, 'output', 'adapters', 'step-15', 'adapter_model.safetensors'));
  expect(metricsOf(paused)).toEqual(metricsOf(folder));
  expect(metricsOf(folder).map(({ phase }) => phase)).toEqual([...Array(12).fill(0), 1, 1, 1]);
  expect(metricsOf(folder).at(-1).updates).toBe(2);
  expect(adapterIn(paused).equals(adapterIn(folder))).toBe(true);
  const saved = readdirSync(path.join(paused, 'output', 'checkpoints', 'reinforcement'));
  expect(saved.filter((name) => name.startsWith('checkpoint'))).toEqual(['checkpoint-6']);
  expectSameScores(await finished(api.cluster.import({ folder: paused, model: llama.model, device: 'cpu' })));
});

test('on the real model, an SFT job and then an RL job score here what they scored there', async () => {
  const tickets = { data: path.join(ROOT, 'resources/samples/tickets-train.csv'), weights: await realFolder() };
  const common = { ...tickets, system: 'Name the team.', validation: 0.1 };
  let base = await realGguf('f32');
  for (const settings of [
    { steps: 12, batch: 4, lr: 1e-3 },
    { method: 'grpo', reward: 'exact', steps: 2, batch: 2, group: 4, maxNewTokens: 4, lr: 2e-4 },
  ]) {
    const folder = await exported({ model: base, ...common, ...settings });
    await launch(folder, 2, 'train.py');
    const back = await imported(folder);
    const { metrics } = await api.runs.show({ run: back.run });
    console.log(back.check.message);
    expect(metrics.some(({ gradientNorm }) => gradientNorm > 0)).toBe(true);
    expectSameScores(back);
    base = back.run;
  }
});

test('a job on plain text changes its RoPE base by stages, as here', async () => {
  const recipe = { method: 'cpt', stages: '48,96:40000', steps: 4, batch: 3, lr: 2e-3, validation: 0.1 };
  const here = await train({ model: warm.run, data: scratchFile('notes.txt', prose(60, 1)), ...recipe });
  const folder = await exported({ from: here.run });
  await launch(folder, 2, 'train.py');
  const back = await imported(folder);
  const there = await api.runs.show({ run: back.run });
  expectClose(there.metrics, here.metrics, ['loss', 'validationLoss', 'trainedTokens'], 2e-4);
  expect(there.positions).toEqual(here.positions);
  expectSameScores(back);
});

test('a job refuses another tokenizer, damaged data and the output of another job', async () => {
  const folder = await exported({ from: warm.run });
  const refusal = async (...words) => {
    const { code, stderr } = await start(await python(), ['train.py', ...words], { cwd: folder }).ended;
    expect([code, stderr.includes('Traceback')], stderr).toEqual([1, false]);
    return stderr;
  };
  const other = writeTinyFolder();
  const tokenizer = JSON.parse(readFileSync(path.join(other, 'tokenizer.json'), 'utf8'));
  const { vocab } = tokenizer.model;
  [vocab.n, vocab.z] = [vocab.z, vocab.n];
  writeFileSync(path.join(other, 'tokenizer.json'), JSON.stringify(tokenizer));
  expect(await refusal('--weights', other)).toMatch(/Token \d+ is 'n' in this job and 'z' in/);

  mkdirSync(path.join(folder, 'output'));
  writeFileSync(path.join(folder, 'output', 'outcome.json'), '{"job": "another"}');
  expect(await refusal()).toContain('is the output of another job');
  writeFileSync(path.join(folder, 'data', 'sequences.jsonl'), '');
  expect(await refusal()).toContain('sequences.jsonl is not as it was exported');
});
