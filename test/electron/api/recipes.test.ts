import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { whetstoneIn } from '../../support/command.js';
import { writeKnownCorpus } from '../../support/known-facts.ts';
import { COLOURS, dataFile } from '../../support/lessons.ts';
import { mockServer } from '../../support/mock-server.ts';
import { jsonLines, scratchFile, scratchFolder } from '../../support/scratch.ts';
import { writerReply } from '../../support/scripted-writer.ts';
import { finished } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const root = scratchFolder();
const activities = [];
const service = createService({ workspace: { root }, onActivity: (activity) => activities.push(activity) });
const { api } = service;
const whetstone = whetstoneIn(root);
afterAll(() => service.close());

const model = await tinyGguf({ sizes: { layers: 1 } });
const recipeFile = (stages, inputs = {}) => scratchFile('mine.yaml', JSON.stringify({ inputs, stages }));
const run = (source, inputs, onEvent?) => finished(api.recipes.run({ source, inputs, device: 'cpu' }), onEvent);
const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
const madeAnew = ({ stages }) => stages.filter(({ status }) => status !== 'reused').map(({ name }) => name);
const stageOf = ({ stages }, wanted) => stages.find(({ name }) => name === wanted);

test('only what has changed, or is gone, is made again', async () => {
  const [data, out] = [dataFile(COLOURS), path.join(scratchFolder(), 'tuned.gguf')];
  const members = [{ model: '$first' }, { model: '$second' }];
  const source = recipeFile(
    [
      { filter: 'rows', data: '$data' },
      { train: 'first', model, data: '$rows', steps: 1 },
      { train: 'second', model: '$first', data: '$rows', steps: '$steps' },
      { merge: 'both', config: { merge_method: 'sce', base_model: '$first.start', models: members } },
      { export: 'shared', model: '$second', format: 'lora-gguf', out, verify: false },
    ],
    { data, steps: 1 },
  );
  const first = await run(source);
  expect(madeAnew(first)).toEqual(['rows', 'first', 'second', 'both', 'shared']);
  expect(first).toMatchObject({ status: 'completed', model: 'mine-both' });
  expect(stageOf(first, 'both').dependsOn).toEqual(['first', 'second']);
  expect(activities.at(-1)).toEqual({
    active: 0,
    recipe: { recipe: first.recipe, title: 'mine', status: 'completed' },
  });

  expect(madeAnew(await run(source, { data: dataFile(COLOURS) }))).toEqual([]);
  // The same rows, written otherwise.
  writeFileSync(data, `\n${jsonLines(COLOURS)}`);
  expect(madeAnew(await run(source))).toEqual(['rows']);
  rmSync(out);
  expect(madeAnew(await run(source))).toEqual(['shared']);

  const exported = readFileSync(out);
  const longer = await run(source, { steps: 2 });
  expect(madeAnew(longer)).toEqual(['second', 'both', 'shared']);
  expect(readFileSync(out)).not.toEqual(exported);
  await api.runs.delete({ run: stageOf(longer, 'second').run });
  const again = await finished(api.recipes.resume({ recipe: longer.recipe, device: 'cpu' }));
  expect(madeAnew(again)[0]).toBe('second');
  expect(stageOf(again, 'second').run).not.toBe(stageOf(longer, 'second').run);

  await api.recipes.delete({ recipe: first.recipe });
  expect(existsSync(stageOf(again, 'rows').path)).toBe(true);
  for (const { recipe } of (await api.recipes.list()).recipes) await api.recipes.delete({ recipe });
  expect(readdirSync(path.join(root, 'stages'))).toEqual([]);
  expect([(await api.runs.list()).runs.length, existsSync(out)]).toEqual([3, true]);
});

test('a filter joins and selects rows, and keeps all their fields', async () => {
  const row = (question, task, words) => ({
    question,
    answer: 'yes',
    context: 'word '.repeat(words),
    task,
    sources: [task],
  });
  const sums = ['always', 'sometimes', 'never', 'seen'].map((question) => row(question, 'sums', 40));
  const others = [
    row('short', 'hops', 2),
    row('sometimes too', 'hops', 40),
    row('long', 'hops', 400),
    row('x', 'y', 40),
  ];
  const { address } = await mockServer(({ messages }, _, count) => {
    const [asked] = /\n\n.*/.exec(messages.at(-1)?.content) ?? [''];
    return asked.includes('always') || (asked.includes('sometimes') && count % 2) ? 'yes' : 'no';
  });
  const sizes = { 'longer-than': 10, 'max-length': 100, tasks: ['sums', 'hops'] };
  const difficulty = { model: address, samples: 2, 'min-solved': 0.1, 'max-solved': 0.9 };
  const { stages } = await run(
    recipeFile([
      { filter: 'none', data: dataFile(sums), tasks: 'tables', optional: true },
      { filter: 'sized', data: [dataFile(sums), '$none', dataFile(others)], without: dataFile([sums[3]]), ...sizes },
      { filter: 'even', data: '$sized', count: 2 },
      { filter: 'hard', data: '$sized', difficulty },
      {
        eval: 'teacher',
        model: address,
        scores: { all: { data: '$sized', limit: 1 }, hard: { data: '$hard', samples: 2 } },
      },
    ]),
  );
  expect(stages[0]).toMatchObject({ status: 'skipped', message: expect.stringMatching(/4 by "tasks"/) });
  expect(linesOf(stages[1].path)).toEqual([...sums.slice(0, 3), others[1]]);
  expect(linesOf(stages[2].path).map(({ task }) => task)).toEqual(['sums', 'hops']);
  expect(linesOf(stages[3].path)).toEqual(
    [sums[1], others[1]].map((one) => ({ ...one, difficulty: { solved: 0.5, samples: 2 } })),
  );
  expect(stages[4].scores).toMatchObject([
    { name: 'all', score: 1, rows: 1 },
    { name: 'hard', score: 0.5, rows: 2 },
  ]);
});

test('documents count by their text, and one without any is left out', async () => {
  const notes = scratchFile('notes.txt', 'Ada owns the mill.');
  const source = recipeFile([
    { filter: 'text', passages: 64, documents: [notes, scratchFile('song.mp3', Buffer.alloc(64))] },
  ]);
  await run(source);
  expect(madeAnew(await run(source))).toEqual([]);
  writeFileSync(notes, 'Bo owns the mill now.');
  expect(linesOf((await run(source)).stages[0].path)).toMatchObject([{ text: 'Bo owns the mill now.' }]);
});

test('a synth stage stops with its recipe, goes on, and follows reviews and the deletion of its set', async () => {
  const documents = scratchFolder();
  writeKnownCorpus(documents);
  let recipe;
  const { address, requests } = await mockServer((body, _, count) =>
    count === 6 ? void api.recipes.stop({ recipe }) : (writerReply(body) ?? 'Hello.'),
  );
  const source = recipeFile([
    { synth: 'written', model: address, documents, count: 6, 'hold-out': 0 },
    { filter: 'rows', data: '$written' },
  ]);
  const stopped = await run(source, {}, (event) => (recipe ??= event.recipe));
  const { set } = stopped.stages[0];
  expect([stopped.status, (await api.questions.show({ set })).status]).toEqual(['stopped', 'stopped']);
  expect((await run(source)).stages).toMatchObject([{ set, rows: 6 }, { rows: 6 }]);

  const [asked, { questions }] = [requests.length, await api.questions.page({ set, only: 'kept' })];
  await api.questions.review({ set, id: questions[0].id, review: { verdict: 'rejected' } });
  expect((await run(source)).stages).toMatchObject([{ status: 'reused' }, { status: 'completed', rows: 5 }]);
  expect(requests).toHaveLength(asked);
  await api.questions.delete({ set });
  expect((await run(source)).stages).toMatchObject([{ status: 'completed' }, { status: 'reused', rows: 6 }]);
});

/** A random model never gives the answer, so there is no signal. */
const UNREWARDED = { method: 'grpo', group: 2, 'max-new-tokens': 2 };

test.each([
  [{ filter: 'x', tasks: 'tables' }, /"x" failed\. It has no rows\. All of its 4 rows are left out/],
  [
    { train: 'x', model, steps: 1, lr: 0, 'unless-signal': { ...UNREWARDED, data: dataFile(COLOURS) } },
    /"x" failed\. run-\S+ changed no weight/,
  ],
  // Its warm-up does move the weights.
  [{ train: 'x', model, steps: 1, ...UNREWARDED, 'sft-steps': 1 }, /rewards of run-\S+ changed no weight/],
])('a stage that achieves nothing fails the recipe: %#', async (stage, message) => {
  let recipe;
  const source = recipeFile([
    { ...stage, data: dataFile(COLOURS) },
    { filter: 'later', data: dataFile(COLOURS) },
  ]);
  await expect(run(source, {}, (event) => (recipe ??= event.recipe))).rejects.toThrow(message);
  expect(await api.recipes.show({ recipe })).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(message),
    stages: [{ status: 'failed' }, { status: 'waiting' }],
  });
});

test('after Ctrl-C and after a kill, a recipe goes on in the run that it had begun', async () => {
  const stages = [
    { filter: 'rows', data: dataFile(COLOURS) },
    { train: 'long', model: '$model', data: '$rows', steps: 100_000, batch: 1, 'checkpoint-every': 2 },
  ];
  const source = recipeFile(stages, { model: null });
  const first = whetstone.start('train', source, '--model', model, '--device', 'cpu', '--json');
  await first.printed(/step +3\//);
  first.signalGroup('SIGINT');
  const stopped = JSON.parse((await first.ended).stdout);
  expect(stopped).toMatchObject({ status: 'stopped', stages: [{ rows: 4 }, { status: 'stopped' }] });
  const [{ recipe }, { run: begun }] = [stopped, stopped.stages[1]];
  const { steps } = await api.runs.show({ run: begun });

  rmSync(source);
  const second = whetstone.start('recipes', 'resume', recipe, '--device', 'cpu');
  expect(Number((await second.printed(/step +(\d+)\//))[1])).toBe(steps + 1);
  await second.printed(new RegExp(`step +${steps + 4}/`));
  expect((await api.recipes.show({ recipe })).stages[1]).toMatchObject({ status: 'running', run: begun });
  await api.recipes.stop({ recipe });
  expect((await second.ended).stdout).toMatch(/rows +filter +reused +4[^]*long +train sft +stopped[^]*recipes resume/);

  const third = whetstone.start('recipes', 'resume', recipe, '--device', 'cpu');
  const [, reached] = await third.printed(/(?:step +\d+\/[^]*?){3}step +(\d+)\//);
  third.signalGroup('SIGKILL');
  await third.ended;
  expect(await api.recipes.show({ recipe })).toMatchObject({ status: 'stopped', stages: [{}, { status: 'stopped' }] });
  let next;
  const last = await finished(api.recipes.resume({ recipe, device: 'cpu' }), async ({ metric }) => {
    if (metric && !next) await api.runs.finish({ run: ((next = metric.step), begun) });
  });
  expect([last.stages[1].run, next >= reached - 2]).toEqual([begun, true]);
  expect(await finished(api.recipes.resume({ recipe }))).toMatchObject({ status: 'completed', model: begun });
});
