import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { BIN, start, whetstoneIn } from '../../support/command.js';
import { dataFile, remainders } from '../../support/lessons.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { runsIn } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const home = scratchFolder();
const [whetstone, { showRun }] = [whetstoneIn(home), runsIn(home)];
const model = await tinyGguf({ quant: 'q8_0' });
const STEPS = 60;
const trainOn = (data) => [
  ...['train', '--model', model, '--data', data, '--steps', STEPS, '--batch', 6, '--lr', 0.005, '--seed', 3],
  ...['--validation', 0.2, '--patience', 0, '--checkpoint-every', 10, '--device', 'cpu', '--json'],
];

/** All that must not depend on whether the run was interrupted. */
async function outcomeOf(run) {
  const { status, best, metrics, folder } = await showRun(run);
  const adapter = readFileSync(path.join(folder, 'checkpoints', `step-${STEPS}`, 'adapter.gguf')).toString('base64');
  return {
    status,
    best,
    adapter,
    metrics: metrics.map(({ step, loss, validationLoss, gradientNorm }) => [step, loss, validationLoss, gradientNorm]),
  };
}

const undisturbed = await outcomeOf(JSON.parse((await whetstone.run(...trainOn(dataFile(remainders(40))))).stdout).run);

/** A run that has come to step 23, with its original data file already gone. */
async function midway() {
  const data = dataFile(remainders(40));
  const running = whetstone.start(...trainOn(data));
  const [, run] = await running.printed(/Run (\S+)\./);
  rmSync(data);
  await running.printed(/step 23\//);
  return { running, run };
}

async function expectExactResume(run, status) {
  expect((await showRun(run)).status).toBe(status);
  const resumed = await whetstone.json('train', '--resume', run);
  expect(await outcomeOf(run)).toEqual(undisturbed);
  return resumed;
}

test('Ctrl-C saves the last step and stops, and resuming gives the very same bits', async () => {
  const { running, run } = await midway();
  running.signalGroup('SIGINT');
  const { code, stdout } = await running.ended;
  const stopped = JSON.parse(stdout);
  expect([code, stopped.steps < STEPS, stopped.checkpoints.at(-1)]).toEqual([0, true, stopped.steps]);
  await expectExactResume(run, 'stopped');
});

test('so does resuming after kill -9, with a torn line of metrics and a damaged checkpoint', async () => {
  const { running, run } = await midway();
  running.signalGroup('SIGKILL');
  await running.ended;
  const { folder, checkpoints } = await showRun(run);
  appendFileSync(path.join(folder, 'metrics.jsonl'), '{"step": 9');
  const latest = path.join(folder, 'checkpoints', `step-${checkpoints.at(-1)}`, 'optimiser.gguf');
  writeFileSync(latest, readFileSync(latest).fill(1, 5000, 5001));
  expect((await expectExactResume(run, 'interrupted')).notices.join()).toContain('is damaged');
});

test('when only the command is killed, its worker saves and leaves', async () => {
  const { running, run } = await midway();
  process.kill(running.pid, 'SIGKILL');
  const listed = async () => (await whetstone.json('runs', 'list')).runs.find((one) => one.run === run);
  await expect.poll(listed, { timeout: 60_000 }).toMatchObject({ status: 'stopped', cutShort: true });
  await whetstone.json('train', '--resume', run);
  expect(await outcomeOf(run)).toEqual(undisturbed);
});

test('a dead worker ends in one sentence, and the run resumes', async () => {
  const { running, run } = await midway();
  execFileSync('pkill', ['-9', '-P', String(running.pid)]);
  const { code, stdout } = await running.ended;
  expect([code, JSON.parse(stdout).error.message]).toEqual([
    1,
    expect.stringMatching(`^The worker was killed.*--resume ${run}`),
  ]);
  await expectExactResume(run, 'failed');
});

test('a disk that takes no checkpoint ends in one sentence, and loses none of the earlier ones', async () => {
  const { running, run } = await midway();
  running.signalGroup('SIGINT');
  await running.ended;
  const { checkpoints } = await showRun(run);
  const limited = ['-c', 'ulimit -f 100; exec "$@"', 'sh', process.execPath, BIN, 'train', '--resume', run, '--json'];
  const { code, stdout } = await start('sh', limited, { env: whetstone.env }).ended;
  expect([code, JSON.parse(stdout).error.message]).toEqual([1, expect.stringMatching(`^The disk .*--resume ${run}`)]);
  expect((await showRun(run)).checkpoints).toEqual(checkpoints);
  await expectExactResume(run, 'failed');
});

test('another terminal can stop a run', async () => {
  const running = whetstone.start(...trainOn(dataFile(remainders(40))), '--steps', 100_000);
  const [, run] = await running.printed(/Run (\S+)\.[^]*step +2\//);
  expect(await whetstone.json('runs', 'stop', run)).toEqual({ run, wasRunning: true });
  expect(JSON.parse((await running.ended).stdout).status).toBe('stopped');
});

test('resuming makes up for a validation that a stop cut short', async () => {
  const settings = [...trainOn(dataFile(remainders(600))), '--validation', 0.9, '--steps', 3, '--validate-every', 2];
  const lossesOf = async (run) =>
    (await showRun(run)).metrics.map(({ loss, validationLoss }) => [loss, validationLoss]);
  const expected = await lossesOf((await whetstone.json(...settings)).run);
  const running = whetstone.start(...settings);
  const [, run] = await running.printed(/Run (\S+)\.[^]*step 1\//);
  await setTimeout(300);
  running.signalGroup('SIGINT');
  await running.ended;
  await whetstone.json('train', '--resume', run);
  expect(await lossesOf(run)).toEqual(expected);
});
