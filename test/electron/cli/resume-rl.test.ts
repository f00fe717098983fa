import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { whetstoneIn } from '../../support/command.js';
import { dataFile, louderHead, remainders } from '../../support/lessons.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { runsIn, withoutTimings } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const home = scratchFolder();
const [whetstone, { showRun }] = [whetstoneIn(home), runsIn(home)];
const model = await tinyGguf({ architecture: 'llama', tiedHead: false, change: louderHead, quant: 'q8_0' });
const rows = remainders(36).map(({ prompt, answer }, n) => ({
  prompt: prompt + '.'.repeat(n < 18 ? 0 : 30),
  answer,
  task: n % 2 ? 'odd' : 'even',
}));

/** Everything that has a state: a warm-up, phases, carried rows, bins, queues, a band that calibrates, and updates. */
const TRAIN = [
  ...['train', '--model', model, '--data', dataFile(rows), '--device', 'cpu', '--method', 'dapo', '--updates', 2],
  ...['--sft-steps', 10, '--sft-lr', 0.01, '--steps', 20, '--batch', 4, '--group', 4, '--lr', 0.001, '--kl', 0.01],
  ...['--phases', '40,99', '--difficulty-bins', 2, '--max-new-tokens', 5, '--spare-tokens-above', 2],
  ...['--task-balance', 'odd=3', '--validation', 0.1, '--checkpoint-every', 4],
];

async function outcomeOf(run) {
  const { status, best, metrics, folder } = await showRun(run);
  const stored = (...place) => readFileSync(path.join(folder, ...place)).toString('base64');
  return {
    ...{ status, best, metrics: withoutTimings(metrics) },
    files: [stored('checkpoints', 'step-30', 'adapter.gguf'), stored('rollouts', 'step-26.json')],
  };
}

test('a run by a reward that is killed in one phase, and stopped in the next, resumes to the very same metrics', async () => {
  const undisturbed = await outcomeOf((await whetstone.json(...TRAIN)).run);
  const { metrics } = undisturbed;
  expect(metrics.map(({ phase }) => phase).join('')).toBe('0'.repeat(10) + '1'.repeat(10) + '2'.repeat(10));
  expect(metrics.slice(10).map(({ carriedPrompts }) => carriedPrompts > 0)).toEqual([
    ...Array(10).fill(false),
    ...Array(10).fill(true),
  ]);
  expect(metrics.slice(13, 15)).toMatchObject([{ gate: 'open', updates: 2 }, { band: { low: expect.any(Number) } }]);

  const first = whetstone.start(...TRAIN);
  const [, run] = await first.printed(/Run (\S+)\./);
  await first.printed(/step 14\//);
  first.signalGroup('SIGKILL');
  await first.ended;
  expect((await showRun(run)).status).toBe('interrupted');
  const second = whetstone.start('train', '--resume', run);
  await second.printed(/step 22\//);
  second.signalGroup('SIGINT');
  expect((await second.ended).stdout).toContain('Stopped after');
  await whetstone.json('train', '--resume', run);
  expect(await outcomeOf(run)).toEqual(undisturbed);
});
