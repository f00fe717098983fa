// A job's folder, and the run that comes of it. Running one takes Python: see test/reference/cluster.test.ts.
import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { checkScores } from '../../../electron/lab/cluster/score-check.ts';
import { finishJob, readJsonIn, readLinesIn } from '../../support/cluster-jobs.ts';
import { whetstoneIn } from '../../support/command.js';
import { dataFile, louderHead, remainders } from '../../support/lessons.ts';
import { mockHub } from '../../support/mock-hub.ts';
import { jsonLines, scratchFile, scratchFolder } from '../../support/scratch.ts';
import { finished } from '../../support/service.ts';
import { PLAIN_TEMPLATE, tinyGguf, writeTinyFolder } from '../../support/tiny-models.ts';

const home = scratchFolder();
const { api } = createService({ workspace: { root: home } });
const model = await tinyGguf({ tiedHead: false, change: louderHead });
const data = dataFile(remainders(14));
const settings = { model, data, system: 'Be brief.', steps: 4, batch: 5, rank: 2, lr: 5e-3, validation: 0.15 };
const run = await finished(api.runs.train({ ...settings, device: 'cpu' }));

const exported = (request) => finished(api.cluster.export({ out: scratchFolder(), ...request }));
const imported = (folder, more = {}) => finished(api.cluster.import({ folder, device: 'cpu', ...more }));
const { path: job } = await exported({ from: run.run, weights: 'maker/tiny' });
const scoring = { data: path.join(job, 'data', 'scored-rows.jsonl'), device: 'cpu' };
const { maxNewTokens } = readJsonIn(job, 'job.json').scoring;
const scored = await finished(api.evaluate({ model: run.run, ...scoring, maxNewTokens }));
await finishJob(job, model, run, scored);

test('a job has the batches, masks and rates that the run was trained with', () => {
  const sequences = readLinesIn(job, 'data', 'sequences.jsonl');
  const steps = readLinesIn(job, 'data', 'steps.jsonl').map(({ learningRate, sequences: places }) => {
    const labels = places.flatMap((place) => sequences[place].labels);
    return { learningRate, tokens: labels.length, trainedTokens: labels.filter((label) => label !== -100).length };
  });
  expect(run.metrics).toMatchObject(steps);
  const { texts } = readJsonIn(job, 'data', 'tokens.json');
  const spelled = (ids) => ids.map((id) => texts[id] ?? '').join('');
  expect(spelled(sequences[0].labels)).toMatch(/^r\d<\|im_end\|>$/);
  expect(spelled(sequences[0].input_ids)).toMatch(/systemĊBeĠbrief\..*<think>ĊĊ<\/think>ĊĊr\d/);
  expect(readdirSync(job)).toEqual(
    expect.arrayContaining(['.gitattributes', 'README.md', 'accelerate.yaml', 'train.py', 'whetstone_job']),
  );
});

test('a larger model costs only its settings, and no key goes into the folder', async () => {
  const folder = writeTinyFolder({ architecture: 'llama', template: PLAIN_TEMPLATE });
  const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name))]));
  using hub = await mockHub({ 'maker/large': files });
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('HF_TOKEN', 'hf_secret');
  const judged = { method: 'dapo', reward: 'hybrid', judge: `${hub.url}/v1?key=secret#judge`, sftSteps: 1 };
  const { path: out, ...result } = await exported({ from: run.run, model: 'maker/large', ...judged });

  expect(result).toMatchObject({ weights: 'maker/large', totalSteps: 5, rows: run.rows });
  expect(result.leftBehind.join()).toContain('asks a judge');
  expect(hub.requests.map(({ file }) => file)).not.toContain('model.safetensors');
  expect(Object.values(readJsonIn(out, 'data', 'tokens.json').texts)).not.toContain('<think>');
  const linesOf = (one) => readLinesIn(one, 'data', 'validation.jsonl').map(({ line }) => line);
  expect(linesOf(out)).toEqual(linesOf(job));
  const [warmUp, first] = readLinesIn(out, 'data', 'steps.jsonl');
  expect([warmUp.sequences.length, first.prompts.length, first.refills.length]).toEqual([5, 5, 3]);
  const written = readdirSync(out, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
  expect(written.filter((name) => readFileSync(path.join(out, name), 'utf8').includes('secret'))).toEqual([]);
});

test.each([
  ['a bare GGUF', () => ({ from: run.run }), 'name its original weights with --weights'],
  ['a checkpoint', () => ({ from: `${run.run}@4` }), 'starts a run from its beginning'],
  ['no data', () => ({ model }), 'nothing to export'],
  ['another rank for an adapter', () => ({ model: run.run, data, rank: 8 }), 'has rank 2'],
])('%s is refused, and leaves nothing', async (_, request, reason) => {
  const out = scratchFolder();
  await expect(exported({ ...request(), out })).rejects.toThrow(reason);
  expect(readdirSync(out)).toEqual([]);
});

test('the command exports a recipe that continues an adapter', async () => {
  const recipe = scratchFile('recipe.yaml', jsonLines([{ model: run.run, data, epochs: 9 }]));
  const words = ['export-job', recipe, '--steps', 2, '--weights', 'maker/tiny', '--out', scratchFolder()];
  const { path: out, totalSteps } = await whetstoneIn(home).json(...words);
  expect(totalSteps).toBe(2);
  expect(readJsonIn(out, 'start', 'adapter_config.json')).toMatchObject({
    r: 2,
    base_model_name_or_path: 'maker/tiny',
  });
  expect(readJsonIn(out, 'job.json').recipe.system).toBe('Be brief.');
});

test('an imported job is a run like the one trained here, with its system prompt', async () => {
  const { run: id, check } = await imported(job, { name: 'Back' });
  expect(check).toMatchObject({ verdict: 'same', answers: 2, sameAnswers: 2 });
  expect(check.here.loss).toBeCloseTo(scored.loss, 5);
  const { metrics, best, resultStep, rows } = run;
  expect(await api.runs.show({ run: id })).toMatchObject({
    ...{ name: 'Back', status: 'completed', metrics, best, resultStep, rows },
    cluster: { weights: 'maker/tiny', check },
  });
  const { sides } = await api.runs.compare({ runs: [id, run.run] });
  expect(sides[0].members[0].score).toBe(sides[1].members[0].score);
  await expect(finished(api.runs.duplicate({ from: `${id}@${resultStep}` }))).rejects.toThrow('left its optimiser');
  expect(await exported({ from: id })).toMatchObject({ weights: 'maker/tiny' });
});

const editing = (file, change) => (folder) =>
  writeFileSync(path.join(folder, file), JSON.stringify({ ...readJsonIn(folder, file), ...change }));
const removing = (file) => (folder) => rmSync(path.join(folder, file), { recursive: true });
const cutting = (file) => (folder) => truncateSync(path.join(folder, file), 400);
const ADAPTER = `output/adapters/step-${run.resultStep}`;

test.each([
  ['has no job.json', removing('job.json')],
  ['job.json is not valid JSON', cutting('job.json')],
  ['is from a newer Whetstone', editing('job.json', { format: 99 })],
  ['has not been run', removing('output')],
  ['has reached step 4 of 4 and is not finished', removing('output/outcome.json')],
  ['is the output of another job', editing('output/outcome.json', { job: 'other' })],
  ['does not hold steps 1 to 4', cutting('output/metrics.jsonl')],
  ['rows.jsonl is not as it was exported', cutting('data/rows.jsonl')],
  ['The adapter in .* is missing', removing('output/adapters')],
  ['has rank 8, so it is not of this job', editing(`${ADAPTER}/adapter_config.json`, { r: 8 })],
  ['adapter_model.safetensors is not as it was saved', cutting(`${ADAPTER}/adapter_model.safetensors`)],
  [
    'is gone; name a copy with --model',
    editing('job.json', { weights: '/w', base: { model: path.join(home, 'gone') } }),
  ],
])('a folder that "%s" makes no run', async (reason, damage) => {
  const folder = scratchFolder();
  cpSync(job, folder, { recursive: true });
  damage(folder);
  const before = readdirSync(path.join(home, 'runs'));
  await expect(imported(folder)).rejects.toThrow(new RegExp(reason));
  expect(readdirSync(path.join(home, 'runs'))).toEqual(before);
});

test('a job is not written into another', () =>
  expect(exported({ from: run.run, weights: 'maker/tiny', out: job })).rejects.toThrow('holds a job already'));

test.each([
  [2, 0.5, 'same'],
  [2.2, 0.55, 'close'],
  [2, 0.8, 'differs'],
  [3, 0.5, 'differs'],
])('a loss of %d and a score of %d, against 2 and 0.5, are "%s"', (loss, score, verdict) => {
  const rows = Array(20).fill({ output: '' });
  expect(checkScores({ loss: 2, score: 0.5, outputs: [] }, { loss, score, rows }).verdict).toBe(verdict);
});

test('a base of another shape is refused', async () => {
  const narrow = await tinyGguf({ sizes: { layers: 1 } });
  await expect(imported(job, { model: narrow })).rejects.toThrow('does not fit');
});
