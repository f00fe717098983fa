// The other two goals of the wizard on the real model, with its Balanced preset. test/app has categories.
import path from 'node:path';
import { expect, test } from 'vitest';
import { settingsFor } from '../../renderer/wizard/presets.ts';
import { ROOT, whetstoneIn } from '../support/command.js';
import { scratchFolder } from '../support/scratch.ts';
import { record } from './parity.ts';
import { realGguf } from './peers.js';

const { json } = whetstoneIn(scratchFolder());
const preset = Object.entries(settingsFor('balanced', 100, 135e6)).flatMap(([name, value]) => [`--${name}`, value]);

async function resultOf(goal, sample, ...more) {
  const data = path.join(ROOT, 'resources', 'samples', sample);
  const { result } = await json(
    'train',
    '--model',
    await realGguf(),
    '--data',
    data,
    '--goal',
    goal,
    ...preset,
    ...more,
  );
  for (const side of ['base', 'tuned']) record(`${goal}, ${side}: ${result.measure}`, result.scores[side].value);
  console.log(result.detail, result.rows[0]);
  return result;
}

test('replies of several sentences improve, and end by themselves', async () => {
  const result = await resultOf(
    'replies',
    'replies.csv',
    '--system',
    "Answer the customer's question for our bicycle shop.",
  );
  expect(result.improved).toBe(true);
  expect(result.scores.tuned.high).toBeLessThan(result.scores.base.low);
  expect(result.cutOff.tuned).toBeLessThan(0.2);
});

test('fields are extracted', async () => {
  const system = 'Extract product, quantity and city from the text. Reply with one JSON object that has those keys.';
  const result = await resultOf(
    'fields',
    'orders.csv',
    '--answer-columns',
    'product,quantity,city',
    '--system',
    system,
  );
  expect([result.improved, result.parts.map(({ name }) => name)]).toEqual([true, ['product', 'quantity', 'city']]);
  expect(result.scores.tuned.value).toBeGreaterThan(0.8);
});
