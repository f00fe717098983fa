import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { StrategyName } from '../../../electron/lab/agents/settings.ts';
import { readHabits } from '../../../electron/lab/chat/habits.ts';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { dataFile } from '../../support/lessons.ts';
import { mockServer } from '../../support/mock-server.ts';
import { scratchFile, scratchFolder } from '../../support/scratch.ts';
import { finished } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';
import { answering, searching } from '../lab/agents/scripted-agent.ts';

const root = scratchFolder();
const service = createService({ workspace: { root } });
const { runs, models, documents, reading, evaluate } = service.api;
afterAll(() => service.close());

const model = await tinyGguf({ sizes: { layers: 1 } });
const filler = Array.from({ length: 400 }, (_, day) => `On day ${day} it rained, and nobody came by at all.`);
const FACTS = ['Our offices are cleaned by Brightwell.', 'Brightwell is insured with Norvik Mutual.'];
const notes = scratchFile('notes.txt', [FACTS[0], ...filler, FACTS[1], 'Acme is insured with Zenith.'].join('\n\n'));
const question = 'Who insures the firm that cleans our offices?';
const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);

const serving = (answer) =>
  mockServer(
    ({ messages }) =>
      [searching('offices cleaned'), searching('Brightwell insured'), answering(answer)][messages.length / 2 - 1],
  );

describe('asking', () => {
  const asked = async (answer, options = {}, onEvent) => {
    const { address } = await serving(answer);
    const request = { question, files: [notes], model: address, mode: 'research', device: 'cpu', ...options };
    return finished(reading.ask(request), onEvent);
  };

  test('cites the passage with the answer and the one that led there, and shows its steps on the way', async () => {
    const live = [];
    const answer = await asked('Norvik Mutual', {}, (event) => event.kind === 'trace' && live.push(event.entry));
    expect(answer).toMatchObject({ answer: 'Norvik Mutual [1][2]', mode: 'research', research: { toolCalls: 2 } });
    expect(answer.citations.map(({ quote }) => quote)).toEqual(FACTS);
    expect(answer.coverage).toBeGreaterThan(0);
    expect(answer.coverage).toBeLessThan(0.1);
    expect(live).toEqual(answer.research.trace);
  });

  test.each(['Lloyds', 'yes'])('does not pass on "%s", which nothing that it read supports', async (said) => {
    const { answer, found, citations } = await asked(said);
    expect({ found, citations }).toEqual({ found: false, citations: [] });
    expect(answer).toContain(`which no passage supports: ${said}`);
  });

  test('says why there is no answer', async () => {
    expect((await asked('x', { maxSteps: 1 })).answer).toMatch(/^Not found[^]*used up its steps; --max-steps/);
  });

  test('takes an option of research as a choice of that mode, and refuses it with another', async () => {
    const request = { question, files: [notes], model, agent: 'chain' };
    expect((await finished(reading.plan(request))).mode).toBe('research');
    await expect(finished(reading.plan({ ...request, mode: 'sweep' }))).rejects.toThrow(/--agent is for research/);
    await expect(asked('x', { mode: 'whole' })).rejects.toThrow(/--mode whole needs weights/);
  });

  test('is scored by eval, with what it took', async () => {
    const data = dataFile([{ question, answer: 'Norvik Mutual' }]);
    const request = { model: (await serving('Norvik Mutual')).address, data, mode: 'research', device: 'cpu' };
    const { score, cost } = await finished(evaluate({ ...request, documents: [notes] }));
    expect({ score, toolCalls: cost.toolCalls }).toEqual({ score: 1, toolCalls: 2 });
    expect(cost.tokens).toBeGreaterThan(200);
    expect(cost.seconds).toBeGreaterThan(0);
    await expect(finished(evaluate({ ...request, documents: [data] }))).rejects.toThrow(/but the questions/);
    await expect(finished(evaluate(request))).rejects.toThrow(/give --documents or --library/);
  });
});

test('planted questions have their answer in the copies, and do not name what leads there', async () => {
  const planted = await finished(
    documents.plantChains({ files: [notes], hops: 3, rows: 20, out: path.join(scratchFolder(), 'test') }),
  );
  const text = readFileSync(path.join(planted.documents, '1-notes.txt'), 'utf8');
  const rows = linesOf(planted.path);
  expect(rows).toHaveLength(20);
  for (const sentence of filler) expect(text).toContain(sentence);
  for (const row of rows) {
    expect(text).toContain(row.answer);
    expect(row.question.match(/the (?:manager of|author of|town where)/g).length).toBeGreaterThanOrEqual(2);
  }
  await expect(finished(documents.plantChains({ files: [notes], hops: 2, out: planted.documents }))).rejects.toThrow(
    /exists already/,
  );
});

describe('training', () => {
  // A token of this model is a byte.
  const common = { model, device: 'cpu', window: 2048, results: 2, maxSteps: 2, validation: 0 };
  const byReward = { method: 'grpo', sftSteps: 1, steps: 1, batch: 1, group: 2, maxNewTokens: 8 };

  test.each(StrategyName.options)('%s is warmed up on planted chains, and then rewarded', async (agent) => {
    const report = await finished(
      runs.train({ ...common, ...byReward, agent, documents: [notes], rows: 2, holdOut: 0 }),
    );
    expect(report.metrics.map(({ phase }) => phase)).toEqual([0, 1]);
    expect(report.metrics[0].trainedTokens).toBeLessThan(report.metrics[0].tokens / 2);
    expect(report.metrics[1].componentRewards).toEqual(
      { research: { f1: 0, 'in form': 0 }, chain: { exact: 0 } }[agent] ?? { exact: 0, 'in form': 0 },
    );
  });

  test('a researcher keeps its documents and its sizes, is judged on the loop, and is asked as one', async () => {
    const copy = scratchFile('notes.txt', readFileSync(notes));
    const rows = dataFile([{ question, answer: 'Norvik Mutual' }]);
    const heldOut = dataFile([{ question: 'Who cleans?', answer: 'Brightwell' }]);
    const request = { ...common, ...byReward, sftSteps: 0, agent: 'iterative', data: rows, heldOut, documents: [copy] };
    const { run } = await finished(runs.train(request));
    expect((await finished(runs.result({ run }))).rows).toMatchObject([{ prompt: 'Who cleans?' }]);
    rmSync(copy);
    expect((await finished(runs.duplicate({ from: run, seed: 1 }))).status).toBe('completed');
    await expect(finished(runs.duplicate({ from: run, results: 9 }))).rejects.toThrow(/leave out --results/);

    const out = path.join(scratchFolder(), 'researcher.gguf');
    await finished(models.export({ model: run, format: 'gguf', quant: 'f32', out, verify: false }));
    expect(readHabits((await readGguf(out)).metadata).researcher).toMatchObject({ agent: 'iterative', results: 2 });
    await finished(models.import({ path: out }));
    expect((await models.list()).models).toMatchObject([{ researcher: { agent: 'iterative' } }]);
    const answer = await finished(reading.ask({ question, files: [notes], model: out, maxSteps: 1, maxNewTokens: 16 }));
    expect(answer.research.agent).toBe('iterative');
    expect((await finished(reading.plan({ question, files: [notes], model: out }))).mode).toBe('research');
  });

  test('a reward after a warm-up keeps its sizes, and asks new questions', async () => {
    const planted = { agent: 'research', documents: [notes], rows: 2, holdOut: 0, validation: 0, device: 'cpu' };
    const warm = await finished(runs.train({ ...common, ...planted, steps: 1 }));
    const rewarded = await finished(runs.train({ ...planted, ...byReward, sftSteps: 0, model: warm.run }));
    expect(rewarded.recipe).toMatchObject({ results: 2, window: 2048 });
    const [taught, asked] = [warm, rewarded].map(({ recipe }) => linesOf(recipe.data).map((row) => row.messages[0]));
    expect(asked).toHaveLength(2);
    for (const message of asked) expect(taught).not.toContainEqual(message);
  });

  const data = dataFile([{ question, answer: 'Norvik Mutual' }]);
  test.each([
    [{ agent: 'research', method: 'grpo' }, /needs something to search/],
    [{ agent: 'research' }, /holds no recorded steps/],
    [{ agent: 'research', method: 'grpo', discount: 0.9 }, /--discount is for --agent iterative/],
    [{ agent: 'research', method: 'grpo', tools: ['web_search'] }, /never uses the web/],
    [{ results: 3 }, /--results is for a research agent/],
  ])('%j is refused', async (options, message) => {
    await expect(finished(runs.train({ model, data, device: 'cpu', ...options }))).rejects.toThrow(message);
  });
});
