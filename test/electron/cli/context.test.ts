// `whetstone context` on a tiny random model that was trained to 512 tokens, of a byte each.
import { beforeAll, expect, test } from 'vitest';
import { whetstoneIn } from '../../support/command.js';
import { mockServer } from '../../support/mock-server.ts';
import { forgetful } from '../../support/puzzle-solver.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const whetstone = whetstoneIn(scratchFolder());
let model;
beforeAll(async () => (model = await tinyGguf({ architecture: 'llama', sizes: { contextLength: 512 } })));

test('the plan names the route of each length, or why it has none', async () => {
  const { trainedLength, windows } = await whetstone.json('context', 'plan', model, '--lengths', '1m,512,2K');
  expect(trainedLength).toBe(512);
  expect(windows).toMatchObject([
    { tokens: 512, route: { extend: 'none' } },
    { tokens: 2048, route: { extend: 'dca' } },
    { tokens: 1_048_576, refusal: expect.stringContaining('at most') },
  ]);
});

test("prompts fill each length by the model's own tokens, in llama.cpp and past the trained length", async () => {
  const flags = ['--lengths', '512,1k', '--tasks', 'passkey', '--depths', 1, '--device', 'cpu'];
  const { routes, trials, effectiveLength } = await whetstone.json('context', 'test', model, ...flags);
  expect([effectiveLength, ...routes.map(({ extend }) => extend)]).toEqual([0, 'none', 'dca']);
  // Left over are the reply's 48 tokens, and less than one sentence.
  expect(trials.map(({ length, promptTokens }) => Math.floor((length - 48 - promptTokens) / 21))).toEqual([0, 0]);
});

test('Ctrl-C shows the map so far, in shades that need no colour', async () => {
  const answer = forgetful(1000);
  const server = await mockServer((body, _, count) => (count > 3 ? undefined : answer(body)));
  const command = whetstone.start(
    'context',
    'test',
    server.address,
    '--lengths',
    '1k,2k',
    '--tasks',
    'passkey',
    '--depths',
    2,
  );
  await expect.poll(() => server.requests.length, { timeout: 60_000 }).toBe(4);
  command.signalGroup('SIGINT');
  const { code, stdout } = await command.ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(/depth 0% +░░ +0% +░░ +0%\ndepth 100% +██ 100% +·\n[^]*average +▓▓ +50% +░░ +0%\*/);
  expect(stdout).toMatch(/Effective length: under 1,024 tokens[^]*context resume test-/);
});

test('a length that is no number is wrong usage', async () => {
  const { code, stderr } = await whetstone.run('context', 'test', model, '--lengths', '4k,long');
  expect([code, stderr]).toEqual([2, expect.stringContaining('as in 4096,32k,1m')]);
});
