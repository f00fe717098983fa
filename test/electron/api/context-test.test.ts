// Long-context tests of a stand-in server, which answers rightly from the end of a text and forgets the rest.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { mockServer, refuse } from '../../support/mock-server.ts';
import { forgetful } from '../../support/puzzle-solver.ts';
import { scratchFile, scratchFolder } from '../../support/scratch.ts';
import { finished } from '../../support/service.ts';

function serviceIn(root = scratchFolder()) {
  const activity = [];
  const service = createService({ workspace: { root }, onActivity: (one) => activity.push(one) });
  onTestFinished(() => service.close());
  return { root, activity, context: service.api.context };
}

const SMALL = { lengths: [1024], tasks: ['passkey'], depths: 4 };
const promptsOf = ({ requests }) => requests.map(({ body }) => body.messages.at(-1).content);

test('the map shows where a model forgets, and the effective length where it starts to', async () => {
  const { context, activity } = serviceIn();
  const { address: model } = await mockServer(forgetful(5000));
  const report = await finished(context.test({ model, lengths: [2048, 1024], tasks: ['all'], depths: 2 }));
  expect(report).toMatchObject({ status: 'completed', done: 48, lengths: [1024, 2048], effectiveLength: 1024 });
  const [start, end] = report.byDepth.map(({ cells }) => cells.map(({ score }) => score.value));
  expect([start[0], ...end]).toEqual([1, 1, 1]);
  expect(start[1]).toBeLessThan(0.5);
  const replies = await context.replies({ test: report.test, length: 2048, depth: 0, task: 'passkey' });
  expect(replies).toMatchObject([{ reply: 'I do not know.', score: 0 }]);
  expect(activity).toMatchObject([{ active: 1 }, { active: 0, test: { headline: 'Effective length: 1,024 tokens' } }]);
});

test('another process can stop a test, and resuming asks only what is left', async () => {
  const [first, answer] = [serviceIn(), forgetful()];
  const other = serviceIn(first.root);
  const server = await mockServer((body, _, count) => (count === 3 ? undefined : answer(body)));
  const ending = finished(first.context.test({ model: server.address, ...SMALL }));
  await expect.poll(() => server.requests.length, { timeout: 60_000 }).toBe(3);
  await expect.poll(() => first.context.running()).toMatchObject([{ done: 2, total: 4 }]);
  const [{ test: id, status }] = (await other.context.list()).tests;
  expect([status, await other.context.stop({ test: id })]).toEqual(['running', { wasRunning: true }]);
  expect(await ending).toMatchObject({ status: 'stopped', done: 2, effectiveLength: null });

  expect(await finished(other.context.resume({ test: id }))).toMatchObject({
    status: 'completed',
    effectiveLength: 1024,
  });
  await finished(other.context.resume({ test: id }));
  const prompts = promptsOf(server);
  expect([prompts.length, new Set(prompts).size, prompts[3]]).toEqual([5, 4, prompts[2]]);
});

test('a failure keeps the replies before it, and changed documents are not resumed with', async () => {
  const { context } = serviceIn();
  const document = scratchFile('otters.txt', 'Otters float on their backs. They hold hands while they sleep.');
  const server = await mockServer((_, response, count) => (count === 2 ? refuse(response, 400, 'too long') : 'No.'));
  const request = { ...SMALL, model: server.address, tasks: ['niah_single_2'], files: [document] };
  await expect(finished(context.test(request))).rejects.toThrow(/too long.*context resume test-/);
  expect(promptsOf(server)[0]).toContain('They hold hands');
  const [{ test: id, ...summary }] = (await context.list()).tests;
  expect(summary).toMatchObject({ status: 'failed', done: 1 });
  writeFileSync(document, 'Herons stand very still.');
  await expect(finished(context.resume({ test: id }))).rejects.toThrow('have changed since it began');
});

test('a running test can be deleted, and so can a damaged one, which is listed as such', async () => {
  const { root, context } = serviceIn();
  const server = await mockServer(() => undefined);
  const ending = finished(context.test({ model: server.address, ...SMALL }));
  await expect.poll(() => server.requests.length, { timeout: 60_000 }).toBe(1);
  const [{ test: id }] = await context.running();
  const file = (name) => path.join(root, 'context-tests', `${name}.json`);
  writeFileSync(file('torn'), readFileSync(file(id)).subarray(0, 100));
  await context.delete({ test: id });
  expect(await ending).toMatchObject({ status: 'stopped' });
  expect((await context.list()).tests).toMatchObject([{ test: 'torn', status: 'unreadable' }]);
  await context.delete({ test: 'torn' });
  await expect(context.show({ test: 'torn' })).rejects.toThrow('There is no test "torn"');
});

test.each([
  [{ lengths: [100] }, /--lengths/],
  [{ tasks: ['needle'] }, /--tasks.*passkey/],
  [{ tasks: ['all'], samples: 500 }, /90,000 prompts.*lower --samples/],
  [{ files: ['missing.txt'] }, /missing\.txt/],
])('%j is refused before a test exists', async (wrong, message) => {
  const { context } = serviceIn();
  const { address: model } = await mockServer(forgetful());
  await expect(finished(context.test({ model, ...wrong }))).rejects.toThrow(message);
  expect((await context.list()).tests).toEqual([]);
});
