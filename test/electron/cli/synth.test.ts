import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { whetstoneIn } from '../../support/command.js';
import { mockServer } from '../../support/mock-server.ts';
import { scratchFile, scratchFolder } from '../../support/scratch.ts';
import { scriptedWriter, taskOf, writerReply } from '../../support/scripted-writer.ts';
import { finished } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';
import { folderOf, knownLab, rowsIn } from '../lab/synthesis/writing.ts';

const { workspace, documents } = knownLab();
const [whetstone, { questions, data, recipes }] = [whetstoneIn(workspace.root), createService({ workspace }).api];
const outFile = () => path.join(scratchFolder(), 'rows.jsonl');
const callsIn = (requests) => requests.filter(({ body }) => taskOf(body)).map(({ body }) => JSON.stringify(body));

test('rows say where they came from, can be trained on, and follow the reviews', async () => {
  const [{ address }, out] = [await scriptedWriter(), outFile()];
  const report = await whetstone.json('synth', ...documents, '--model', address, '--count', 20, '--out', out);
  const [rows, heldOut] = [rowsIn(out), rowsIn(report.heldOutPath)];
  expect(report).toMatchObject({ status: 'completed', kept: 20, rows: rows.length, heldOutRows: heldOut.length });
  expect(Object.values(report.rejected).reduce((all, count) => all + count, 20)).toBe(report.drafts);
  expect(rows.length + heldOut.length).toBe(20);
  for (const row of [...rows, ...heldOut]) {
    expect(row).toMatchObject({ method: 'simple', writer: 'small', modelWritten: true });
    expect(readFileSync(row.sources[0].file, 'utf8')).toContain(row.sources[0].quote);
  }
  const { usable, examples } = await finished(data.check({ data: out }));
  expect(usable).toBe(rows.length);
  expect(examples[0].messages.map(({ content }) => content)).toEqual([
    `${rows[0].context}\n\n${rows[0].question}`,
    rows[0].answer,
  ]);

  const { set } = report;
  const [first, second] = (await questions.page({ set, only: 'kept' })).questions.filter(
    ({ split }) => split === 'train',
  );
  await whetstone.json('questions', 'accept', set, first.id, '--answer', 'My own');
  await questions.review({ set, id: first.id, review: { verdict: 'accepted', question: first.question }, amend: true });
  await questions.review({ set, id: second.id, review: { verdict: 'rejected' } });
  const asText = { verdict: 'accepted', text: 'Prose.' };
  await expect(questions.review({ set, id: first.id, review: asText })).rejects.toThrow('--question and --answer');
  await expect(questions.page({ set, only: 'good' })).rejects.toThrow('--only must be one of kept,');
  await whetstone.json('questions', 'rows', set, '--no-context');
  expect(rowsIn(out).map(({ question }) => question)).toEqual(rows.toSpliced(1, 1).map(({ question }) => question));
  expect(rowsIn(out)[0]).toEqual({ ...rows[0], answer: 'My own', review: 'edited', context: undefined });

  appendFileSync(out, '{"question": "Mine?", "answer": "Yes"}\n');
  await expect(questions.rows({ set, out })).rejects.toThrow(/exists already; add --overwrite/);
  await questions.delete({ set });
  expect([(await questions.list()).sets.map((one) => one.set).includes(set), existsSync(out)]).toEqual([false, true]);
});

test('a recipe takes its rows from a set that exists, and leaves that set as it was', async () => {
  const [{ address, requests }, out] = [await scriptedWriter(), outFile()];
  const { set } = await finished(questions.synth({ model: address, documents, count: 12, tries: 1, out }));
  const stage = (count) => ({
    synth: `first-${count}`,
    model: address,
    documents,
    count,
    tries: 1,
    'no-context': true,
  });
  const source = scratchFile('mine.yaml', JSON.stringify({ stages: [stage(4), stage(7)] }));
  requests.splice(0);
  const { stages } = await finished(recipes.run({ source }));
  expect(stages.map((one) => [one.set, one.rows + one.heldOutRows])).toEqual([
    [set, 4],
    [set, 7],
  ]);
  expect(rowsIn(stages[0].path)).toHaveLength(stages[0].rows);
  expect(requests).toEqual([]);
  expect(await questions.show({ set })).toMatchObject({ kept: 12, request: { out } });
});

test('a changed document costs only its own calls, and neither copies nor written rows count as documents', async () => {
  const [{ address, requests }, own] = [await scriptedWriter(), knownLab()];
  const [folder] = own.documents;
  const asked = { model: address, documents: own.documents, count: 16, tries: 1 };
  const before = await finished(questions.synth({ ...asked, out: path.join(folder, 'rows.jsonl') }));
  const [paid, notices] = [callsIn(requests.splice(0)), []];
  cpSync(path.join(folder, 'central'), path.join(folder, 'zz-backup'), { recursive: true });
  const after = await finished(questions.synth(asked), ({ message }) => notices.push(message));
  expect(after.set).not.toBe(before.set);
  expect(notices.join()).toMatch(/rows\.jsonl is left out.*reuses that one's replies/);
  expect(callsIn(requests).filter((call) => paid.includes(call))).toEqual([]);
  const asWritten = (file) => rowsIn(file).map(({ question, context }) => [question, context]);
  expect(asWritten(after.path)).toEqual(asWritten(before.path));
});

test('a length that nothing fits is not blamed on the writer', async () => {
  const { address } = await scriptedWriter();
  const text = 'Mira Holt founded Ardent Labs. Mira Holt studied in Selmo. Mira Holt was born in 1950. '.repeat(3);
  const { message } = await finished(
    questions.synth({ model: address, documents: folderOf({ 'a.md': text }), length: [16] }),
  );
  expect(message).toMatch(/^None of .*; raise --length/);
});

test('a job that is killed, and then runs out of budget, repeats no finished call and ends with the same rows', async () => {
  let heard = 0;
  const { address, requests } = await mockServer((body) => {
    if (++heard === 90) command.signalGroup('SIGKILL');
    return writerReply(body) ?? 'Hello.';
  });
  const out = outFile();
  const words = ['synth', ...documents, '--model', address, '--method', 'graph', '--count', 16, '--out', out];
  const command = whetstone.start(...words);
  const [, set] = await command.printed(/Question set (\S+)\./);
  await command.ended;
  await vi.waitFor(async () => expect((await questions.show({ set })).status).toBe('stopped'));
  const answered = callsIn(requests.splice(0));

  const short = await finished(questions.resume({ set, maxCalls: 10 }));
  expect([short.ending, callsIn(requests).length]).toEqual(['budget', 10]);
  expect(short.message).toMatch(/The budget ran out at \d+ of 16 rows/);
  await whetstone.json(...words);
  const later = callsIn(requests);
  expect(new Set(later).size).toBe(later.length);
  // Four were with the server, and the replies to four more may have been on their way to the disk.
  expect(later.filter((call) => answered.includes(call)).length).toBeLessThanOrEqual(8);

  const whole = createService({ workspace: { root: scratchFolder() } }).api.questions;
  const { path: uninterrupted } = await finished(
    whole.synth({ model: address, documents, method: 'graph', count: 16 }),
  );
  expect(rowsIn(out)).toEqual(rowsIn(uninterrupted));
});

test('llama.cpp holds a writer to the schema, and a random model is called too weak', async () => {
  const [model, out] = [await tinyGguf({ sizes: { contextLength: 2048 } }), outFile()];
  const text = Array.from(
    { length: 3 },
    (_, n) => `Mill number ${n} was built of stone on the north bank of the river.`,
  );
  const { code, stdout } = await whetstone.run(
    'synth',
    ...folderOf({ 'mills.txt': text.join(' ') }),
    '--model',
    model,
    '--out',
    out,
    '--json',
  );
  const report = JSON.parse(stdout);
  expect([code, report.kept, existsSync(out)]).toEqual([1, 0, false]);
  expect(report.error.message).toMatch(/^tiny is too weak a writer for simple here: none of \d+ drafts was kept/);
  const replies = rowsIn(path.join(workspace.root, 'question-sets', report.set, 'notebook.jsonl'));
  for (const [, reply] of replies) expect(reply).toMatch(/^\{\s*"question": ?"/);
});

test.each([
  [{ runs: 'runs.jsonl' }, /--runs is for --method actions/],
  [{ out: 'rows.csv' }, /end --out with .jsonl/],
  [{ maxSolved: 0.5, skip: ['robustness'] }, /Only the robustness check measures difficulty/],
  [{ exclude: ['nowhere.csv'] }, /nowhere.csv does not exist/],
  [{ documents: undefined }, /There is nothing to read/],
])('%o is refused before the model is looked for', async (options, message) => {
  await expect(finished(questions.synth({ model: 'no-such-model', documents, ...options }))).rejects.toThrow(message);
});
