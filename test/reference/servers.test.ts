// Jobs over two real llama-server processes.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { parseServer } from '../../electron/lab/chat/server-address.ts';
import { ServerModel } from '../../electron/lab/chat/server-model.ts';
import { whetstoneIn } from '../support/command.js';
import { writeKnownCorpus } from '../support/known-facts.ts';
import { jsonLines, scratchFile, scratchFolder } from '../support/scratch.ts';
import { llamaServer, realGguf } from './peers.js';

const home = scratchFolder();
const whetstone = whetstoneIn(home);
const running = new Set();
const modelOn = (...servers) => `${servers.map(({ host }) => `http://${host}/v1?limit=2`)}#smollm2`;
const linesOf = (file) => readFileSync(file, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
const slotsOf = async ({ host }) => (await fetch(`http://${host}/slots`)).json();
const both = () => modelOn(...running);

beforeAll(async () => {
  const file = await realGguf();
  while (running.size < 2) running.add(await llamaServer(file, { threads: 1, context: 4096 }));
});
afterAll(() => Promise.all([...running].map(({ stop }) => stop())));

test('llama-server keeps to a grammar and to a schema', async () => {
  const model = new ServerModel(parseServer(both()), { thinking: 'off' });
  const ask = async (options) => (await model.reply({ messages: [{ role: 'user', content: 'Hi' }] }, options)).text;
  expect(await ask({ step: { soFar: [], stops: [], grammar: 'root ::= "zebra"' } })).toBe('zebra');
  const schema = { type: 'object', properties: { a: { const: 7 } }, required: ['a'], additionalProperties: false };
  expect(JSON.parse(await ask({ schema }))).toEqual({ a: 7 });
});

test('an evaluation and its judge are spread over both', async () => {
  const capitals = { France: 'Paris', Italy: 'Rome', Japan: 'Tokyo', Spain: 'Madrid', Germany: 'Berlin', Peru: 'Lima' };
  const rows = Object.entries(capitals).map(([land, answer]) => ({
    prompt: `What is the capital of ${land}?`,
    answer,
  }));
  const reward = JSON.stringify({ kind: 'sum', of: ['contains', 'judge'] });
  const options = ['--data', scratchFile('rows.jsonl', jsonLines(rows)), '--max-new-tokens', 12, '--reward', reward];
  const result = await whetstone.json('eval', '--model', both(), '--judge', both(), ...options);
  console.log(result.components);
  expect(result.rows.map(({ prompt }) => prompt)).toEqual(rows.map(({ prompt }) => prompt));
  expect(result.components.contains).toBeGreaterThan(0.5);
  // So small a judge is often wrong, but it gives a verdict.
  expect(result.rows.map(({ failure, components }) => failure ?? typeof components.judge)).toEqual(
    rows.map(() => 'number'),
  );
});

test('a sweep reads every file, and cites the sentence that answers', async () => {
  const texts = ['The rent is 900 pounds a month.', 'The garden has two pear trees.', 'Pets are not allowed.'];
  const files = texts.map((text, index) =>
    scratchFile(`part-${index}.txt`, `This is part ${index} of a lease. ${text}`),
  );
  const answer = await whetstone.json('ask', 'What is the rent?', ...files, '--mode', 'sweep', '--model', both());
  console.log(answer.answer);
  expect(answer).toMatchObject({ mode: 'sweep', coverage: 1 });
  expect(answer.citations[0]).toMatchObject({ file: files[0], quote: texts[0] });
});

test('a synthesis job loses nothing when one of its two servers is killed in the middle of a reply', async () => {
  const [[survivor, victim], folder] = [running, scratchFolder()];
  writeKnownCorpus(folder);
  const synth = ['synth', folder, '--count', 8, '--skip', 'robustness', '--out', path.join(home, 'rows.jsonl')];
  const job = whetstone.start(...synth, '--model', both(), '--json');
  await job.printed(/Keeping questions/);
  const isWriting = ({ is_processing: isBusy, next_token: next }) => isBusy && [next].flat()[0].n_decoded > 2;
  const inFlight = await vi.waitUntil(
    async () => {
      const slots = await slotsOf(victim);
      const { length } = slots.filter(({ is_processing: isBusy }) => isBusy);
      return length > 1 && slots.some(isWriting) && length;
    },
    { timeout: 900_000, interval: 100 },
  );
  running.delete(victim);
  await victim.stop();

  const { code, stdout, stderr } = await job.ended;
  const report = JSON.parse(stdout);
  const { set, kept, drafts, rejected, calls, seconds } = report;
  console.log({ inFlight, kept, drafts, rejected, calls, seconds });
  expect([code, report.status, kept]).toEqual([0, 'completed', 8]);
  expect(stderr).toContain(`The server at http://${victim.host}/v1 broke off its reply`);
  expect(stderr).not.toContain(survivor.host);
  // Each call has one reply, and none of those is the part that the victim had written.
  const replies = linesOf(path.join(home, 'question-sets', set, 'notebook.jsonl'));
  expect([replies.length, new Set(replies.map(([key]) => key)).size]).toEqual([calls, calls]);
  expect(replies.filter(([, reply]) => reply.startsWith('{') && !reply.trimEnd().endsWith('}'))).toEqual([]);
  expect(await whetstone.json(...synth, '--model', modelOn(survivor))).toMatchObject({ set, kept, calls });
});
