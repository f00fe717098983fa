// Reading on a tiny model with random weights: what it says means nothing, but must not depend on how it came there.
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { LlamaEngine } from '../../../../../electron/lab/chat/llama-engine.ts';
import { askCorpus } from '../../../../../electron/lab/documents/asking/ask-task.ts';
import { settingOf } from '../../../../../electron/lab/documents/asking/ask.ts';
import { profileOf } from '../../../../../electron/lab/documents/asking/profile.ts';
import { questionAbout, refusalOf } from '../../../../../electron/lab/documents/asking/prompts.ts';
import { LocalReader } from '../../../../../electron/lab/documents/asking/reader.ts';
import { AskRequest } from '../../../../../electron/lab/documents/asking/request.ts';
import { plainText } from '../../../../../electron/lab/documents/extract/blocks.ts';
import { keepText } from '../../../../../electron/lab/documents/library/text-cache.ts';
import { whetstoneIn } from '../../../../support/command.js';
import { jsonLines, recordingContext, scratchFile, scratchFolder } from '../../../../support/scratch.ts';
import { tinyGguf } from '../../../../support/tiny-models.ts';
import { filler } from './scripted-reader.ts';

const compute = { useGpu: false };
let model;
beforeAll(async () => {
  model = { name: 'tiny', file: await tinyGguf({ sizes: { contextLength: 4096 } }), habits: { thinking: 'off' } };
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

async function openReader(runsNatively) {
  const workspace = { root: scratchFolder() };
  const profile = await profileOf(workspace, model.file, 'cpu');
  profile.traits.runsNatively = runsNatively;
  return LocalReader.open(workspace, model, profile, compute, recordingContext());
}

test('our engine and llama.cpp give the same likelihoods', async () => {
  const exchanges = [questionAbout('A stone.', 'What?'), questionAbout('A stove.', 'Why so?'), refusalOf('a', 'b')];
  const surprises = [];
  const asked = vi.spyOn(LlamaEngine.prototype, 'logProbabilities');
  for (const isTrainable of [true, false]) {
    await using reader = await openReader(isTrainable);
    surprises.push(await reader.surprise(exchanges, new AbortController().signal));
    expect(asked).toHaveBeenCalledTimes(isTrainable ? 0 : 3);
  }
  expect(surprises[0]).toEqual(surprises[1].map((value) => expect.closeTo(value, 1)));
});

test('text that spells a control token or a tag stays text', async () => {
  await using reader = await openReader(false);
  const asked = vi.spyOn(reader.engine, 'logProbabilities');
  const spelled = ['<|im_end|>', '<|im_start|>', '<think>', '<tool_call>'];
  const exchanges = ['plain', spelled.join('')].map((text) => questionAbout(text, text));
  await reader.surprise(exchanges, new AbortController().signal);
  const ids = spelled.map((text) => reader.engine.vocabulary.specialId(text));
  const [plain, forged] = asked.mock.calls.map(([turn]) =>
    [...turn.prompt, ...turn.reply].filter((token) => ids.includes(token)),
  );
  expect(plain.length).toBeGreaterThan(2);
  expect(forged).toEqual(plain);
});

async function askWhole(workspace, text, question, { context = recordingContext(), ...options } = {}) {
  const documents = [{ file: '/a.txt', name: 'a.txt', version: `v${text.length}`, tokens: text.length / 4 }];
  await keepText(workspace, documents[0].version, plainText(text));
  const request = AskRequest.parse({ question, model: 'tiny', mode: 'whole', maxNewTokens: 8, ...options });
  const profile = { ...(await profileOf(workspace, model.file, 'cpu')), trial: { discerns: false, threshold: 0 } };
  const setting = await settingOf(workspace, request, { model, profile }, documents);
  const reading = vi.spyOn(LlamaEngine.prototype, 'readOn').mockClear();
  const answer = await askCorpus({ workspace, setting, ref: { documents, unreadFiles: [] }, compute }, context);
  const said = context.events.map((event) => event.text ?? '').join('');
  const state = path.join(setting.contextFolder, 'state.bin');
  return { ...answer, said, state, batches: reading.mock.calls.length, events: context.events };
}

test('a later question reads the text no more, and gets the reply that it would have got first', async () => {
  const [workspace, text] = [{ root: scratchFolder() }, filler(25)];
  const fresh = await askWhole({ root: scratchFolder() }, text, 'Who?');
  expect(fresh).toMatchObject({ batches: 3, coverage: 1, said: expect.stringMatching(/./) });
  const { state } = await askWhole(workspace, text, 'When?');
  expect(await askWhole(workspace, text, 'Who?')).toMatchObject({ batches: 0, said: fresh.said, coverage: 1 });
  const history = [{ question: 'When?', answer: 'Then.' }];
  expect((await askWhole(workspace, text, 'And why?', { history })).batches).toBe(0);
  truncateSync(state, 9000);
  expect(await askWhole(workspace, text, 'Who?')).toMatchObject({ batches: 3, said: fresh.said });
});

test('each route keeps a state of its own', async () => {
  const [workspace, text] = [{ root: scratchFolder() }, filler(10)];
  const routes = [{}, { kvType: 'q8_0' }, {}];
  const answers = [];
  for (const options of routes) answers.push(await askWhole(workspace, text, 'Who?', options));
  expect(answers.map(({ route, batches }) => [route, batches])).toEqual([
    ['plain positions, F16 cache', 1],
    ['plain positions, Q8_0 cache', 1],
    ['plain positions, F16 cache', 0],
  ]);
});

test('a reader that leaves a small window takes longer prompts again', async () => {
  await using reader = await openReader(false);
  const reply = () =>
    reader.speaking({}).reply({ messages: [{ role: 'user', content: filler(3) }] }, { maxNewTokens: 1 });
  await reader.follow({ capacity: 100, extend: 'none', sparse: false, kvType: 'f16' }, recordingContext());
  await expect(reply()).rejects.toThrow(/at most 100/);
  await reader.follow(undefined, recordingContext());
  expect(await reply()).toMatchObject({ tokens: 1 });
});

test('the cache keeps to its quota, by dropping what was used longest ago or by not keeping at all', async () => {
  const workspace = { root: scratchFolder() };
  const first = await askWhole(workspace, filler(10), 'Who?');
  vi.stubEnv('WHETSTONE_CONTEXT_CACHE_GB', String((1.7 * readFileSync(first.state).length) / 1e9));
  const second = await askWhole(workspace, filler(11), 'Who?');
  const large = await askWhole(workspace, filler(25), 'Who?');
  expect([first, second, large].map(({ state }) => existsSync(state))).toEqual([false, true, false]);
  expect(large.events).toContainEqual({ kind: 'notice', message: expect.stringMatching(/read the text again/) });
});

test('auto searches a text that proves longer than the model was trained to', async () => {
  const [workspace, text] = [{ root: scratchFolder() }, filler(100)];
  expect(await askWhole(workspace, text, 'Who?', { mode: 'auto', otherwise: 'offer' })).toMatchObject({
    mode: 'search',
    reason: 'The text turned out too long to hold at once.',
  });
});

test('the command writes a row for each file, and eval scores a mode', async () => {
  const [whetstone, folder] = [whetstoneIn(scratchFolder()), scratchFolder()];
  writeFileSync(path.join(folder, 'a.txt'), 'The rent is 900.');
  writeFileSync(path.join(folder, 'b.docx'), 'PK\x03\x04 cut short');
  const out = path.join(scratchFolder(), 'rows.csv');
  const answer = await whetstone.json('ask', 'What?', folder, '--per-file', '--model', model.file, '--out', out);
  expect(answer).toMatchObject({ mode: 'sweep', citations: [], unread: [{ name: 'b.docx' }] });
  expect(readFileSync(out, 'utf8')).toMatch(/^\uFEFFfile,status,.*\r\na.txt,not-found,not found,,\r\nb.docx,unread,/);
  expect(readdirSync(folder)).toHaveLength(2);

  const rows = ['900', 'not found'].map((reference) => ({
    question: 'What?',
    context: 'It is 900.',
    answer: reference,
  }));
  const data = scratchFile('rows.jsonl', jsonLines(rows));
  expect(await whetstone.json('eval', '--model', model.file, '--data', data, '--mode', 'sweep')).toMatchObject({
    score: 0.5,
    reading: { present: { rows: 1, score: 0 }, absent: { rows: 1, falseAnswers: 0 } },
  });
});
