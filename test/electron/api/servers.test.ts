// Whole jobs over several stand-in servers. Where a crowd holds the replies, a job that asks too few at once never ends.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { parseServer } from '../../../electron/lab/chat/server-address.ts';
import { investigate } from '../../../electron/lab/agents/combine.ts';
import { researchSettings } from '../../../electron/lab/agents/settings.ts';
import { ServerModel } from '../../../electron/lab/chat/server-model.ts';
import { settleReward } from '../../../electron/lab/rewards/settle.ts';
import { openScorer } from '../../../electron/lab/rewards/scorer.ts';
import { Rollouts } from '../../../electron/lab/training/rl/rollouts.ts';
import { whetstoneIn } from '../../support/command.js';
import { breakOff, crowd, delta, mockServer, refuse, stream, together } from '../../support/mock-server.ts';
import { jsonLines, recordingContext, scratchFile, scratchFolder } from '../../support/scratch.ts';
import { writerReply } from '../../support/scripted-writer.ts';
import { finished } from '../../support/service.ts';
import { knownLab } from '../lab/synthesis/writing.ts';

const root = scratchFolder();
const { api } = createService({ workspace: { root } });
const last = ({ messages }) => messages.at(-1).content;
const isGreeting = (body) => last(body) === 'Hello';
const twoOf = async (answer) => [await mockServer(answer), await mockServer(answer)];
const numbers = (length) => Array.from({ length }, (_, index) => String(index));
const asked = (servers) => servers.flatMap(({ requests }) => requests.filter(({ body }) => !isGreeting(body)));

test('an evaluation fills its servers, keeps its rows when all are lost, and goes on with one', async () => {
  const [hold, answered] = [crowd(4), []];
  let allowed = 7;
  const servers = await twoOf((body, response) => {
    if (answered.length >= allowed) return refuse(response, 404, 'gone');
    answered.push(last(body));
    return hold(last(body));
  });
  const data = scratchFile('rows.jsonl', jsonLines(numbers(12).map((prompt) => ({ prompt, answer: prompt }))));
  const evaluate = (model) => finished(api.evaluate({ model, data }));
  await expect(evaluate(together(servers, '?limit=2'))).rejects.toThrow(/^None of .*finished rows are kept/);
  expect(servers.map(({ load }) => load.most)).toEqual([2, 2]);
  allowed = Infinity;
  expect((await evaluate(servers[1].address)).rows.map(({ output }) => output)).toEqual(numbers(12));
  expect(answered).toHaveLength(12);
  await evaluate(servers[1].address);
  expect(answered).toHaveLength(24);
});

test('a row that is too long for the server is left out, and any other refusal names its line', async () => {
  let reason = 'the request exceeds the available context size';
  const server = await mockServer((body, response) =>
    last(body) === '1' ? refuse(response, 400, reason) : last(body),
  );
  const data = scratchFile('rows.jsonl', jsonLines(numbers(3).map((prompt) => ({ prompt, answer: prompt }))));
  const notices = [];
  const evaluate = () =>
    finished(api.evaluate({ model: server.address, data }), ({ message }) => notices.push(message));
  expect(await evaluate()).toMatchObject({ score: 1, rows: [{ line: 1 }, { line: 3 }] });
  expect(notices.join()).toMatch(/line 2.*too long for the server/);
  reason = 'filtered';
  await expect(evaluate()).rejects.toThrow(/line 2: .*filtered/);
});

test("a server's tool call is scored against the row's", async () => {
  const call = { type: 'function', function: { name: 'add', arguments: '{"a":1}' } };
  const server = await mockServer((_, response) => stream(response, delta({ tool_calls: [call] }, 'tool_calls')));
  const rowCalling = (name) => ({
    messages: [
      { role: 'user', content: `Call ${name}.` },
      { role: 'assistant', content: null, tool_calls: [{ ...call, function: { ...call.function, name } }] },
    ],
  });
  const data = scratchFile('calls.jsonl', jsonLines(['add', 'multiply'].map(rowCalling)));
  const { rows } = await finished(api.evaluate({ model: server.address, data }));
  expect(rows.map(({ reward }) => reward)).toEqual([1, 0]);
});

test("a step's replies are judged side by side, equal ones once, and each keeps its own verdict", async () => {
  const hold = crowd(4);
  const servers = await twoOf((body) => (isGreeting(body) ? 'Hi' : hold(/good/.test(last(body)) ? 'Yes' : 'No')));
  const job = recordingContext();
  const reward = await settleReward({ root }, { reward: 'judge', judge: together(servers, '?limit=2') }, job);
  const rollouts = new Rollouts(undefined, undefined, await openScorer(reward, { useGpu: false }, job), {}, job);
  const texts = ['good', 'good', 'poor', 'poor', 'poor', 'good'];
  rollouts.play = async () => texts.map((text) => ({ result: { text, tokens: 1, cutOff: false }, trajectory: [] }));
  const questions = numbers(2).map((question) => ({ line: 1, question, reference: 'fine' }));
  const groups = await rollouts.sample(questions, { count: 3 });
  expect(groups.map(({ replies }) => replies.map((reply) => reply.reward).join(''))).toEqual(['110', '001']);
  expect(asked(servers)).toHaveLength(4);
});

/** Knows that to go down is to sink, and the answers of the readers' trial. */
function readerReply(body) {
  const text = last(body);
  if (body.response_format) return JSON.stringify({ sentences: text.match(/The .*went down\./g) ?? [] });
  const ship = /(\w+) went down/.exec(text)?.[1];
  return ship ?? (/crossed|destroyed|Admission|payable|bears|goes down/.test(text) ? 'That' : 'Not stated');
}

test('a sweep fills its servers, reads on after their loss, and cites what they chose', async () => {
  const events = { 40: 'The Heron went down.', 150: 'The Tern nearly went down.', 270: 'The Osprey went down.' };
  const days = numbers(300).map((day) => events[day] ?? `Nothing of note happened on day ${day} of the year.`);
  const files = [scratchFile('log.txt', days.join('\n')), scratchFile('calm.txt', 'All ships came home.')];
  const [hold, read] = [crowd(4), []];
  let allowed = 5;
  const servers = await twoOf((body, response) => {
    if (!body.response_format) return /nearly/.test(last(body)) ? 'Not stated' : readerReply(body);
    if (read.length >= allowed) return refuse(response, 404, 'gone');
    read.push(last(body));
    return hold(readerReply(body));
  });
  const ask = (model, more) =>
    finished(api.reading.ask({ question: 'List every ship that sank', files, model, mode: 'sweep', ...more }));
  await expect(ask(together(servers, '?limit=2'))).rejects.toThrow(/^None of .*same question reads on/);
  allowed = Infinity;
  const soFar = await ask(together(servers.toReversed()), { soFar: true });
  expect([soFar.items.length, read.length, soFar.coverage < 0.9]).toEqual([1, 5, true]);
  const answer = await ask(servers[1].address);
  expect(answer).toMatchObject({ mode: 'sweep', coverage: 1, items: [{ text: 'Heron' }, { text: 'Osprey' }] });
  expect(answer.citations.map(({ quote }) => quote)).toEqual([events[40], events[270]]);
  expect(new Set(read).size).toBe(read.length);
});

test('a sweep by a server that is stopped in a thread gives the answer so far', async () => {
  const days = numbers(300).map((day) => (day === '3' ? 'The Heron went down.' : `Nothing happened on day ${day}.`));
  const { id: library } = await api.libraries.create({
    name: 'Log',
    sources: [scratchFile('log.txt', days.join('\n'))],
  });
  const stalls = (body) => last(body).includes('day 200.');
  const server = await mockServer((body) => (stalls(body) ? undefined : readerReply(body)));
  const place = { library, thread: 'first' };
  await api.threads.ask({
    ...place,
    request: { question: 'Which ship sank?', model: together([server], '?limit=1'), library, mode: 'sweep' },
  });
  await expect.poll(() => server.requests.some(({ body }) => stalls(body)), { timeout: 60_000 }).toBe(true);
  await expect.poll(async () => (await api.threads.reading())[0].coverage, { timeout: 60_000 }).toBeGreaterThan(0);
  await api.threads.stop(place);
  await finished(api.threads.follow(place));
  const [{ state, answer }] = (await api.threads.open(place)).turns;
  expect([state, answer.coverage < 1]).toEqual(['stopped', true]);
  expect(answer.citations.map(({ quote }) => quote)).toEqual(['The Heron went down.']);
});

test('a sweep gives a row for each file, and a passage with no clear reply counts as unread', async () => {
  const texts = { 'a.txt': 'The Heron went down.', 'b.txt': 'All came home.', 'c.txt': 'Fog lay on the bay.' };
  const server = await mockServer((body) => (/Fog/.test(last(body)) ? 'What a text!' : readerReply(body)));
  const files = Object.entries(texts).map(([name, text]) => scratchFile(name, text));
  const request = { question: 'Which ship sank?', files, model: server.address, perFile: true };
  const { rows } = await finished(api.reading.ask(request));
  expect(Object.fromEntries(rows.map(({ name, status }) => [name, status]))).toEqual({
    'a.txt': 'found',
    'b.txt': 'not-found',
    'c.txt': 'unread',
  });
});

test('a distillation fills its servers with attempts, and writes its rows in order', async () => {
  const hold = crowd(6);
  const servers = await twoOf((body) => {
    if (isGreeting(body)) return 'Hi';
    const step = body.messages.length > 2 ? '<answer>Heron</answer>' : '<search>ship</search>';
    return hold(`<think>Next.</think>\n${step}`);
  });
  const questions = numbers(3).map((index) => `Which ship sank in year ${index}?`);
  const data = scratchFile('questions.jsonl', jsonLines(questions.map((question) => ({ question, answer: 'Heron' }))));
  const [documents, out] = [[scratchFile('log.txt', 'The ship Heron sank.')], path.join(scratchFolder(), 'rows.jsonl')];
  const request = { model: together(servers, '?limit=3'), data, documents, out, attempts: 2, agent: 'resum' };
  expect(await finished(api.distil(request))).toMatchObject({ runs: 6, kept: 3 });
  expect(readFileSync(out, 'utf8').match(/Which ship sank in year \d\?/g)).toEqual(questions);
});

test('runs of research go side by side, and a stalled server does not outlast their time', async () => {
  const alarms = [];
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((milliseconds) => {
    alarms.push({ milliseconds, alarm: new AbortController() });
    return alarms.at(-1).alarm.signal;
  });
  const server = await mockServer((_, __, count) => {
    if (count === 3) for (const { alarm } of alarms) alarm.abort();
  });
  const model = new ServerModel(parseServer(server.address), {});
  const task = { question: 'Who?', settings: researchSettings({ maxSeconds: 60 }), toolbox: () => ({}), runs: 3 };
  const { runs } = await investigate(model, { ...task, assistant: model, width: 4, isServed: true }, {});
  expect(runs.map(({ ending }) => ending)).toEqual(['time', 'time', 'time']);
  expect(Math.max(...alarms.map(({ milliseconds }) => milliseconds))).toBe(90_000);
});

test('synthesis outlives a server, and each key reaches its own server and no file or output', async () => {
  const keys = ['sesame-one', 'sesame-two', 'sesame-wrong'];
  const steady = await mockServer((body) => writerReply(body) ?? 'Hi');
  const dying = await mockServer((body, response, count) =>
    count > 2 ? breakOff(response, '{"que') : (writerReply(body) ?? 'Hi'),
  );
  const locked = await mockServer((_, response) => refuse(response, 401, `Incorrect key: ${keys[2]}`));
  const unlisted = await mockServer((body) => writerReply(body) ?? 'Hi');
  const servers = [steady, dying, locked, unlisted];
  const home = scratchFolder();
  const list = keys.map((key, index) => `${new URL(servers[index].url).origin}=${key}`).join();
  const { run } = whetstoneIn(home, { WHETSTONE_API_KEYS: list, WHETSTONE_API_KEY: 'sesame-common' });
  const { documents } = knownLab();
  const ended = await run(
    'synth',
    ...documents,
    '--model',
    together(servers),
    '--count',
    6,
    '--out',
    path.join(home, 'rows.jsonl'),
    '--json',
  );
  const result = JSON.parse(ended.stdout);
  expect([ended.code, result.kept >= 6, result.rejected.unwritten]).toEqual([0, true, undefined]);
  expect(ended.stderr).toContain(`${locked.url} refused access (Incorrect key: …)`);
  expect(ended.stderr).toContain(`The server at ${dying.url}`);
  expect(servers.map(({ requests }) => [...new Set(requests.map(({ key }) => key))])).toEqual([
    ...keys.map((key) => [`Bearer ${key}`]),
    [undefined],
  ]);
  const stored = readdirSync(home, { recursive: true }).map((name) => path.join(home, name));
  const texts = stored.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'latin1'));
  expect(texts.join()).toContain(locked.url);
  expect([...texts, ended.stdout, ended.stderr].join()).not.toContain('sesame');

  const calls = unlisted.requests.length;
  const { set } = await whetstoneIn(home).json('synth', ...documents, '--model', unlisted.address, '--count', 6);
  expect([set, unlisted.requests.length]).toEqual([result.set, calls]);
});
