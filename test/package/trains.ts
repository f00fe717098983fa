import { expect } from 'vitest';
import { succeed } from '../support/command.js';
import { COLOURS, dataFile } from '../support/lessons.ts';
import { scratchFolder } from '../support/scratch.ts';
import { tinyGguf } from '../support/tiny-models.ts';

const model = await tinyGguf();

/** Runs an installed command in a folder outside the checkout, and sees the loss fall. */
export async function expectToTrain(command, env = {}) {
  const options = { cwd: scratchFolder(), env: { WHETSTONE_HOME: scratchFolder(), WHETSTONE_NODE: '', ...env } };
  const json = async (...words) => JSON.parse(await succeed(command, [...words, '--json'], options));
  const settings = ['--steps', 6, '--batch', 4, '--lr', 0.005, '--validation', 0, '--device', 'cpu'];
  const { run, status, steps } = await json('train', '--model', model, '--data', dataFile(COLOURS), ...settings);
  expect({ status, steps }).toEqual({ status: 'completed', steps: 6 });
  const { metrics } = await json('runs', 'show', run);
  expect(metrics.at(-1).loss).toBeLessThan(metrics[0].loss);
}
