// Two runs on the real model, forked from one warm-up, merged and scored in the window as it opens.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, expect, test } from 'vitest';
import { realGguf } from '../reference/peers.js';
import { ROOT, whetstoneIn } from '../support/command.js';
import { jsonLines, scratchFile, scratchFolder } from '../support/scratch.ts';
import { launch } from './driver.ts';

const whetstone = whetstoneIn(scratchFolder());
const user = await launch(whetstone.env);
const { app, page, press, see, look } = user;
afterAll(() => app.close());

const sample = (name) =>
  parse(readFileSync(path.join(ROOT, 'resources', 'samples', name)), { columns: true, cast: true });
const chat = (...texts) => ({
  messages: ['system', 'user', 'assistant'].map((role, index) => ({ role, content: texts[index] })),
});
const ticket = ({ prompt, answer }) => chat('Name the team for this ticket.', prompt, answer);
const order = ({ message, ...fields }) =>
  chat(
    'Give the order as JSON.',
    message,
    JSON.stringify(fields, (_, value) => value || null).replace(/("\w+":|,(?="))/g, '$1 '),
  );
const file = (name, rows) => scratchFile(`${name}.jsonl`, jsonLines(rows));

async function train(name, model, rows, ...flags) {
  const common = ['--epochs', 1, '--batch', 4, '--validation', 0, '--samples', 0, '--device', 'cpu'];
  const words = ['--name', name, '--model', model, '--data', file('rows', rows), ...common, ...flags];
  return (await whetstone.json('train', ...words)).run;
}

test('the merge beats each parent on the mean of both tasks', async () => {
  const [tickets, orders] = [sample('tickets-train.csv').map(ticket), sample('orders.csv').map(order)];
  const warm = await train(
    'Warm-up',
    await realGguf(),
    [...tickets.slice(0, 8), ...orders.slice(20, 28)],
    '--lr',
    1e-3,
  );
  const fork = (name, goal, rows, heldOut) =>
    train(name, warm, rows, '--lr', 5e-4, '--goal', goal, '--held-out', file(name, heldOut));
  await fork('Tickets', 'categories', tickets.slice(8), sample('tickets-test.csv').map(ticket));
  await fork('Orders', 'fields', orders.slice(28), orders.slice(0, 20));

  await page.reload();
  await user.menu('merge');
  await see('change from Warm-up at step 4');
  await look('merge-real');
  await press('Merge');
  await see('The merge is better than each parent');
  await look('merge-real-scores');
  const rows = await page.getByRole('group', { name: 'Parents and merge' }).locator('tbody tr').all();
  const table = await Promise.all(rows.map((row) => row.locator('th, strong').allTextContents()));
  console.log(table.map((cells) => cells.join('  ')).join('\n'));
  const means = table.map((cells) => parseFloat(cells.at(-1)));
  expect(table.map(([name]) => name)).toEqual(['Orders', 'Tickets', 'The merge']);
  expect(means[2]).toBeGreaterThan(Math.max(means[0], means[1]));
  expect(user.errors).toEqual([]);
});
