import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { BIN, succeed } from '../../support/command.js';
import { COLOURS, dataFile, louderHead } from '../../support/lessons.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { finished } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const root = scratchFolder();
vi.stubEnv('TMPDIR', scratchFolder());
const service = createService({ workspace: { root } });
const { api } = service;
afterAll(() => service.close());

const model = await tinyGguf({ architecture: 'llama', tiedHead: false, change: louderHead });
const rows = Array.from({ length: 60 }, (_, n) => ({ ...COLOURS[n % 4], prompt: `${n} ${COLOURS[n % 4].prompt}` }));
const data = dataFile([...rows, ...rows.slice(0, 30)]);
const recipe = { model, data, device: 'cpu', lr: 0.01, validation: 0, system: "It's $HOME" };
const stored = (folder, name) =>
  readFileSync(path.join(folder, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const promptsIn = (...place) => stored(...place).map(({ messages }) => messages[0].content);

describe('a run with a goal', async () => {
  const asked = { ...recipe, goal: 'categories', holdOut: 0.3, steps: 90, validateEvery: 45, samples: 2 };
  const report = await finished(api.runs.train(asked));
  const { run, folder } = report;

  test('never trains on a prompt that it holds out, though the file repeats it', () => {
    const [held, trained] = [promptsIn(folder, 'held-out.jsonl'), new Set(promptsIn(folder, 'rows.jsonl'))];
    expect([held.length, trained.size, held.filter((prompt) => trained.has(prompt))]).toEqual([18, 42, []]);
  });

  test('ends with base and tuned compared on those rows, under one instruction', async () => {
    const result = await finished(api.runs.result({ run }));
    expect(report.hasResult).toBe(true);
    expect(result).toMatchObject({ improved: true, system: recipe.system, scores: { base: { value: 0 } } });
    expect(result.scores.tuned.value).toBeGreaterThan(0.8);
    expect(result.rows.map(({ line }) => rows[line - 1].prompt)).toEqual(promptsIn(folder, 'held-out.jsonl'));
    await api.runs.prefer({ run, preferences: { 0: 'tuned' } });
    expect(await finished(api.runs.result({ run }))).toEqual({ ...result, preferences: { 0: 'tuned' } });
  });

  test('keeps sample answers from before, during and after', () => {
    const { questions, steps } = report.samples;
    expect(steps.map(({ step }) => step)).toEqual([0, 45, 90]);
    expect(steps[0].answers).not.toEqual(steps[2].answers);
    expect(steps[2].answers).toEqual(questions.map(({ reference }) => reference));
  });

  test('is planned the same by its own command line, which trains nothing with --dry-run', async () => {
    const script = `whetstone() { "${process.execPath}" "${BIN}" "$@"; }; ${report.command} --dry-run --json`;
    const plan = JSON.parse(await succeed('sh', ['-c', script], { env: { WHETSTONE_HOME: root } }));
    expect(plan).toMatchObject({ rows: report.rows, heldOutRows: 18, totalSteps: 90 });
    expect(plan.estimate.memoryBytes / report.estimate.memoryBytes).toBeCloseTo(1, 0);
    const words = await succeed('sh', ['-c', `whetstone() { printf '%s\\n' "$@"; }; ${report.command}`]);
    expect(words).toContain(`--system\n${recipe.system}\n`);
    expect((await api.runs.list()).runs).toHaveLength(1);
  });

  test('is compared with its base under its instruction, with pass@k', async () => {
    const request = { models: [model, run], data, limit: 8, samples: 3, maxNewTokens: 8, device: 'cpu' };
    const [base, tuned] = (await finished(api.compare(request))).models;
    expect([base.system, base.difference, tuned.difference.verdict]).toEqual([recipe.system, undefined, 'better']);
    expect(tuned.passAt.map(({ k }) => k)).toEqual([1, 2, 3]);
    expect(tuned.passAt[0].score).toBeCloseTo(tuned.score);
    expect(tuned.rows.every(({ loss }, row) => loss < base.rows[row].loss)).toBe(true);
  });

  test('answers as its base at strength 0, and an idle chat makes way for a job that needs its memory', async () => {
    vi.stubEnv('WHETSTONE_MEMORY_GB', '0.5');
    const messages = [{ role: 'user', content: '1 grass' }];
    const ask = async (name, more) =>
      (await finished(api.chat({ model: name, messages, maxNewTokens: 8, device: 'cpu', ...more }))).text;
    const [full, none] = [await ask(run), await ask(run, { strength: 0 })];
    expect([full, none]).toEqual(['green', await ask(model, { system: recipe.system, thinking: 'off' })]);
    expect(none).not.toBe(full);
    expect((await api.memory()).claims).toHaveLength(1);
    expect(await ask(run)).toBe('green');
  });

  test('is renamed, exported as CSV and deleted', async () => {
    await api.runs.rename({ run, name: ' Colours ' });
    expect((await api.runs.list()).runs).toMatchObject([{ run, name: 'Colours', usable: true }]);
    const [head, first, ...rest] = (await api.runs.csv({ run })).trim().split('\n');
    expect([head.split(',').slice(0, 3), first.split(',').slice(0, 3), rest.length]).toEqual([
      ['step', 'loss', 'validationLoss'],
      ['1', String(report.metrics[0].loss), ''],
      89,
    ]);
    await api.runs.delete({ run });
    expect([existsSync(folder), (await api.runs.list()).runs]).toEqual([false, []]);
  });
});

test('a run cannot be deleted while it trains; it can be finished early, resumed, and is offered again after a quit', async () => {
  let run;
  const heldOut = dataFile(rows.slice(0, 3));
  const early = await finished(api.runs.train({ ...recipe, goal: 'replies', heldOut, steps: 1e5 }), async (event) => {
    if (event.kind === 'run') run = event.run;
    if (event.metric?.step !== 2) return;
    await expect(api.runs.delete({ run })).rejects.toThrow('still at work');
    await api.runs.finish({ run });
  });
  expect(early.notices).toEqual(['6 rows with a prompt that is held out too will not be trained on.']);
  expect(await api.runs.show({ run })).toMatchObject({ status: 'completed', endedBy: 'user' });

  const quitter = createService({ workspace: { root } });
  await finished(
    quitter.api.runs.resume({ run }),
    (event) => event.kind === 'step' && quitter.close({ quitting: true }),
  );
  expect((await api.runs.list()).runs).toMatchObject([{ run, status: 'stopped', cutShort: true }]);
  await expect(finished(api.runs.result({ run }))).rejects.toThrow('is not complete');
});

test('held-out rows that leave nothing to train on, or have no goal, are refused', async () => {
  await expect(finished(api.runs.train({ ...recipe, goal: 'replies', heldOut: data }))).rejects.toThrow(
    'Every prompt of',
  );
  await expect(finished(api.runs.train({ ...recipe, heldOut: data }))).rejects.toThrow('add --goal');
});

test('a supervised run is judged by a reward of its own, but only with the goal for that', async () => {
  const asked = { ...recipe, steps: 1, heldOut: dataFile(rows.slice(0, 3)) };
  const anything = { kind: 'regex', pattern: '^', weight: 0.25 };
  const { run } = await finished(api.runs.train({ ...asked, goal: 'reward', reward: anything }));
  const { scores } = await finished(api.runs.result({ run }));
  expect([scores.base.value, scores.tuned.value]).toEqual([0.25, 0.25]);
  await expect(finished(api.runs.train({ ...asked, goal: 'replies', reward: anything }))).rejects.toThrow(
    '--reward is for reinforcement learning',
  );
});

test('conversations are kept, the latest first, and a damaged one is listed with its reason', async () => {
  const conversation = (id) => ({
    id,
    title: id,
    sides: [{ model, strength: 0.5 }],
    settings: { system: 'Be brief.' },
    turns: [{ prompt: '<b>\u2028', answers: [{ model, text: 'a', reasoning: 'b' }] }],
  });
  for (const id of ['older', 'newer', 'gone']) await api.conversations.save(conversation(id));
  await api.conversations.delete({ id: 'gone' });
  writeFileSync(path.join(root, 'conversations', 'torn.json'), '{');
  expect(await api.conversations.list()).toMatchObject([
    { id: 'newer' },
    { id: 'older' },
    { id: 'torn', error: expect.stringContaining('not valid JSON') },
  ]);
  expect(await api.conversations.open({ id: 'older' })).toEqual(conversation('older'));
  await expect(api.conversations.delete({ id: '../devices' })).rejects.toThrow('--id');
});
