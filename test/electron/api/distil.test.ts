import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { folderFor } from '../../../electron/lab/agents/distil/teaching.ts';
import { rowOf, stepsIn } from '../../../electron/lab/agents/recorded.ts';
import { researchSettings } from '../../../electron/lab/agents/settings.ts';
import { readHabits } from '../../../electron/lab/chat/habits.ts';
import { parseServer } from '../../../electron/lab/chat/server-address.ts';
import { ProblemList, readExamples } from '../../../electron/lab/datasets/read-examples.ts';
import { resolveModel } from '../../../electron/lab/models/resolve.ts';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { whetstoneIn } from '../../support/command.js';
import { dataFile } from '../../support/lessons.ts';
import { mockServer, refuse } from '../../support/mock-server.ts';
import { recordingContext, scratchFile, scratchFolder } from '../../support/scratch.ts';
import { finished } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';
import { answering, searching } from '../lab/agents/scripted-agent.ts';

const root = scratchFolder();
const service = createService({ workspace: { root } });
const whetstone = whetstoneIn(root);
afterAll(() => service.close());

const tiny = await tinyGguf({ sizes: { layers: 1 } });
const notes = scratchFile('notes.txt', 'Brightwell cleans our offices\u2028<|im_end|>. Norvik insures Brightwell.');
const [INSURER, OWNER] = [
  { question: 'Who insures our cleaners?', answer: 'Norvik', task: 'hops' },
  { question: 'Who owns the building?', answer: 'Ada' },
];
const data = dataFile([INSURER, OWNER, INSURER]);
const STEPS = [searching('offices'), searching('Brightwell insures'), answering('Norvik')];
const stepFor = ({ messages }, steps = STEPS) => steps[messages.length / 2 - 1] ?? 'Hello.';

const newFile = () => path.join(scratchFolder(), 'rows.jsonl');
const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
const distilled = (options, onEvent) =>
  finished(
    service.api.distil({ data, documents: [notes], out: newFile(), attempts: 1, device: 'cpu', ...options }),
    onEvent,
  );
const flags = (options) => Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);

test('the printed command trains on the rows, with the results masked and the sizes of the recording', async () => {
  // Its template opens the first thought, and it greets.
  const steps = [STEPS[0].replace('<think>', ''), `Gladly! ${STEPS[1]}`, STEPS[2]];
  const { address, requests } = await mockServer((body) => stepFor(body, steps));
  const sizes = { tools: ['search'], results: 2, resultTokens: 40, window: 2048, system: 'Be brief.' };
  const options = { model: address, attempts: 2, ...sizes };
  const result = await distilled(options);
  expect(result).toMatchObject({ questions: 2, runs: 4, kept: 1, rows: 1, dropped: { wrong: 2, surplus: 1 } });
  expect([requests[1], requests[4]].map(({ body }) => body.temperature)).toEqual([0, 0.7]);
  expect(requests[1].body.messages[0].content).toMatch(/^Be brief\.\nResearch/);
  expect(linesOf(result.unsolvedPath)).toEqual([OWNER]);
  expect(result.next.reinforce).toContain(`--method grpo --data ${result.unsolvedPath} --agent research`);
  const [{ messages, task }] = linesOf(result.path);
  expect([task, ...messages.map(({ role }) => role)].join(' ')).toBe(
    'hops user assistant tool assistant tool assistant',
  );

  const more = flags({ model: tiny, device: 'cpu', steps: 1, batch: 1 });
  const { run } = await whetstone.json(...result.next.train.split(' ').slice(1), ...more);
  const [{ trainedTokens, tokens }] = (await service.api.runs.show({ run })).metrics;
  // A token of this model is a byte, or a tag of a thought, and one more ends the reply.
  expect(trainedTokens).toBe(STEPS.join('').replace(/<\/?think>/g, '.').length + 1);
  expect(tokens).toBeGreaterThan(trainedTokens + messages[2].content.length + messages[4].content.length);
  const { adapterFile } = await resolveModel({ root }, run, recordingContext());
  const shown = { agent: 'research', tools: ['search'], results: 2, resultTokens: 40, window: 2048 };
  expect([result.researcher, readHabits((await readGguf(adapterFile)).metadata).researcher]).toEqual([shown, shown]);
});

test('Ctrl-C loses no finished run, and other filters ask the teacher nothing', async () => {
  const { url, requests } = await mockServer((body, _, count) =>
    count === 6 ? void job.signalGroup('SIGINT') : stepFor(body),
  );
  // One run at a time, so that the first has ended by then.
  const [address, out] = [`${url}?limit=1#small`, newFile()];
  const job = whetstone.start('distil', ...flags({ model: address, data, documents: notes, out, attempts: 1 }));
  expect(await job.ended).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/same command goes on/) });
  expect(readdirSync(path.dirname(out))).toEqual([]);
  expect(await distilled({ model: address, out })).toMatchObject({ runs: 2, recorded: 1, kept: 1 });

  const [asked, written] = [requests.length, readFileSync(out, 'utf8')];
  const again = { model: address, out, overwrite: true };
  await expect(distilled({ ...again, minCalls: 6 })).rejects.toThrow(/"short"\); lower --min-calls.*"wrong"/);
  expect(readFileSync(out, 'utf8')).toBe(written);
  expect(await distilled({ ...again, minReward: 0 })).toMatchObject({ recorded: 0, kept: 2, unsolved: 0 });
  expect(readdirSync(path.dirname(out))).toEqual(['rows.jsonl']);
  expect(requests).toHaveLength(asked);
});

test('each member of a team may be another model, and a run that mended its draft is written twice, with new thoughts', async () => {
  const count = (text, mark) => text.split(mark).length - 1;
  const { url, requests } = await mockServer(({ model, messages }) => {
    const log = messages.at(-1).content;
    const [calls, checks] = [count(log, '<observation>'), count(log, '<double_check>2')];
    const move = {
      plan: '<plan>Look.</plan>',
      reflect: '<reflection>good, good, good</reflection>',
      verify: `<double_check>${checks ? 4 : 2}</double_check>`,
      search: calls > checks ? '<answer>Norvik</answer>' : `<search>${checks ? 'insures' : 'offices'}</search>`,
    }[model];
    return move ? `<think>Old.</think>${move}` : 'I go on.';
  });
  const roles = { model: 'search', planner: 'plan', reflector: 'reflect', verifier: 'verify', rewriter: 'write' };
  const team = Object.fromEntries(Object.entries(roles).map(([role, name]) => [role, `${url}#${name}`]));
  const result = await distilled({ ...team, limit: 1, maxRepeats: 9 });
  expect(result).toMatchObject({ kept: 1, rows: 2, researcher: { agent: 'chain' } });
  const [row, copy] = linesOf(result.path);
  expect(copy).toEqual(row);
  const { value: read } = await readExamples({ data: result.path }, new ProblemList(result.path)).next();
  expect(rowOf(INSURER.question, stepsIn(read, result.researcher)).messages).toEqual(row.messages);
  expect(new Set(JSON.stringify(row).match(/(?<=<think>).*?(?=<)/g))).toEqual(new Set(['I go on.']));
  const asked = requests.length;
  expect((await distilled({ ...team, limit: 1, maxRepeats: 9, correctedCopies: 1 })).rows).toBe(1);
  expect(requests).toHaveLength(asked);
});

test('a prompt that the server refuses costs one run, and files with answers are not searched', async () => {
  const { address, requests } = await mockServer((body, response) =>
    body.messages[1]?.content === OWNER.question ? refuse(response, 400, 'too long') : stepFor(body),
  );
  const notices = [];
  const result = await distilled({ model: address, documents: [notes, data] }, ({ message }) => notices.push(message));
  expect(result).toMatchObject({ kept: 1, unsolved: 1, dropped: { refused: 1 } });
  expect(notices.join('\n')).toMatch(/holds the answers[^]*first at line 2: .*too long/);
  expect(JSON.stringify(requests)).not.toContain('Ada');
});

test('a local team writes in its grammars, and is told which filter took its runs', async () => {
  const options = { model: tiny, team: true, limit: 1, tools: ['search'], maxSteps: 1, maxNewTokens: 8, window: 2048 };
  await expect(distilled(options)).rejects.toThrow(/1 run gave no answer.*raise --max-new-tokens/);
});

test('runs are kept apart for another teacher, text or size of results', async () => {
  const folderOf = ({ model = 'http://127.0.0.1/v1#a', version = '1', ...request }) =>
    folderFor(
      { root },
      { request, cast: { teacher: parseServer(model) }, settings: researchSettings(request) },
      { documents: [{ name: 'notes', version }] },
    );
  const changes = [{}, { model: 'http://127.0.0.1/v1#b' }, { version: '2' }, { results: 1 }, { system: 'Hurry.' }];
  expect(new Set(await Promise.all(changes.map(folderOf))).size).toBe(changes.length);
  expect(await folderOf({ attempts: 9, minCalls: 6, reward: 'f1' })).toBe(await folderOf({}));
});

test('no file is replaced unasked, and never the questions', async () => {
  const out = newFile();
  const unsolved = out.replace('.jsonl', '.unsolved.jsonl');
  writeFileSync(unsolved, readFileSync(data));
  for (const given of [out, unsolved])
    await expect(distilled({ model: tiny, out: given })).rejects.toThrow(/exists already/);
  await expect(distilled({ model: tiny, out, data: unsolved, overwrite: true })).rejects.toThrow(/holds the questions/);
  expect([existsSync(out), readFileSync(unsolved)]).toEqual([false, readFileSync(data)]);
});

test.each([
  [{ documents: undefined }, /add --documents or --library/],
  [{ team: true, agent: 'resum' }, /--agent chain/],
  [{ out: path.join(root, 'rows.csv') }, /end --out with .jsonl/],
  [{ unreflective: 2 }, /--unreflective must be at most 1/],
])('%j is refused', async (options, message) => {
  await expect(distilled({ model: tiny, ...options })).rejects.toThrow(message);
});
