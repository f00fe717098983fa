import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { readHabits } from '../../../electron/lab/chat/habits.ts';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { sum } from '../../../native/numbers.ts';
import { dataFile, louderHead } from '../../support/lessons.ts';
import { scratchFile, scratchFolder } from '../../support/scratch.ts';
import { finished, withoutTimings } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const service = createService({ workspace: { root: scratchFolder() } });
const { runs, models, documents } = service.api;
afterAll(() => service.close());

const model = await tinyGguf({ tiedHead: false, change: louderHead, sizes: { layers: 1 } });
const reader = { section: 32, memory: 32 };
const common = { model, agent: 'memory', reader, device: 'cpu' };
const filler =
  'Nothing at all happened on that day, or on the day after it, or on any of the long days after that one.';
/** A model that has learnt these can only guess between two answers, so its trajectories differ in reward. */
const rows = [
  { question: 'Why?', answer: 'unstated', context: filler },
  ...['Al', 'Bo'].map((answer) => ({ question: 'Who?', answer, context: `Al! Bo! ${filler}` })),
];
const data = dataFile(rows);
const heldOut = dataFile([{ question: 'Who?', answer: 'Al', context: `Al! Bo! ${filler} Yes.` }]);

describe('a memory agent that is warmed up and then rewarded', async () => {
  const report = await finished(
    runs.train({
      ...{ ...common, data, method: 'grpo', sftSteps: 30, sftLr: 0.02, steps: 2, lr: 1e-4, checkpointEvery: 31 },
      ...{ goal: 'reward', heldOut, batch: 3, group: 6, maxNewTokens: 4 },
    }),
  );

  test('imitates the rows whose answer is in their text, and is rewarded on all', async () => {
    expect(report.notices).toEqual([expect.stringContaining('1 row (line 1) cannot be imitated')]);
    expect(report.metrics[29].loss).toBeLessThan(report.metrics[0].loss / 10);
    const { groups } = (await runs.rollouts({ run: report.run, step: 31 })).rollouts;
    expect(groups.map(({ question }) => question).sort()).toEqual(['Who?', 'Who?', 'Why?']);
  });

  test('trains on the sampled tokens of all calls', async () => {
    const { groups } = (await runs.rollouts({ run: report.run, step: 31 })).rollouts;
    const trained = groups.flatMap(({ replies }) => replies).filter(({ fate }) => fate === 'trained');
    const { trainedTokens, samplerGap } = report.metrics[30];
    expect(Math.max(...trained.map(({ calls = [] }) => calls.length))).toBeGreaterThan(1);
    expect(trainedTokens).toBe(sum(trained.map(({ pieces }) => pieces.length)));
    expect(samplerGap).toBeLessThan(1e-3);
  });

  test('is compared with its base on what both make of the whole loop', async () => {
    const { rows: trials } = await finished(runs.result({ run: report.run }));
    expect(trials).toMatchObject([{ prompt: 'Who?', base: { output: 'not found', reward: 0 } }]);
  });

  test('goes on exactly from a checkpoint', async () => {
    const same = await finished(runs.duplicate({ from: `${report.run}@31` }));
    expect(withoutTimings(same.metrics)).toEqual(withoutTimings(report.metrics));
  });

  test('is still a reader when it is exported', async () => {
    const out = path.join(scratchFolder(), 'reader.gguf');
    await finished(models.export({ model: report.run, format: 'gguf', quant: 'f32', out, verify: false }));
    expect(readHabits((await readGguf(out)).metadata)).toEqual({ thinking: 'off', reader });
  });
});

describe('documents', () => {
  const file = scratchFile('diary.txt', `${filler}\n`.repeat(20));

  test('are all that a reader needs', async () => {
    const report = await finished(runs.train({ ...common, documents: [file], rows: 4, holdOut: 0, validation: 0 }));
    expect(report).toMatchObject({ name: 'Reader of diary.txt', status: 'completed', steps: 2 });
    expect(report.command).toContain(`--agent memory`);
  });

  test('give rows to score one by, and no file is written over', async () => {
    const request = { files: [file], out: path.join(scratchFolder(), 'test.jsonl'), rows: 8, tokens: 200, own: 0 };
    expect((await finished(documents.plant(request))).tasks).toEqual({ planted: 6, own: 0, absent: 2 });
    expect(Object.keys(JSON.parse(readFileSync(request.out, 'utf8').split('\n')[7]))).toEqual([
      'question',
      'answer',
      'context',
      'task',
    ]);
    await expect(finished(documents.plant(request))).rejects.toThrow('exists already');
  });
});

test.each([
  [{ data, documents: [data] }, 'not both'],
  [{ documents: [data], agent: undefined, reader: undefined }, 'add --agent memory'],
  [{ data, rows: 3 }, 'add --documents'],
  [{ data, agent: undefined }, '--reader is for a reader'],
  [{ data, thinking: 'on' }, 'leave out --thinking'],
  [{ data, method: 'cpt' }, 'choose another --method'],
  [{ data: dataFile([{ prompt: 'a', answer: 'b' }]) }, 'no text for the agent to read'],
])('a reader is refused, and leaves no run (%#)', async (changes, message) => {
  const before = (await runs.list()).runs.length;
  await expect(finished(runs.train({ ...common, ...changes }))).rejects.toThrow(message);
  expect((await runs.list()).runs).toHaveLength(before);
});
