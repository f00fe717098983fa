// The Merge screen, on two runs of a tiny random model that were forked from one warm-up.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { whetstoneIn } from '../support/command.js';
import { dataFile, louderHead } from '../support/lessons.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, PATIENCE } from './driver.ts';

const whetstone = whetstoneIn(scratchFolder());
const user = await launch(whetstone.env);
const { app, page, press, see, look } = user;
afterAll(() => app.close());

const ROWS = Array.from({ length: 8 }, (_, n) => `row ${n}`);
const dialog = page.getByRole('dialog');
const runs = {};

beforeAll(async () => {
  async function train(name, model, answer, steps) {
    const data = dataFile(ROWS.map((prompt) => ({ prompt, answer })));
    const flags = ['--steps', steps, '--lr', 1e-2, '--validation', 0, '--samples', 0, '--device', 'cpu'];
    runs[name] = (await whetstone.json('train', '--name', name, '--model', model, '--data', data, ...flags)).run;
  }
  await train('Warm-up', await tinyGguf({ tiedHead: false, change: louderHead }), 'w', 4);
  await train('Tickets', runs['Warm-up'], 't', 20);
  await train('Orders', runs['Warm-up'], 'o', 20);
});

test('the two latest runs are offered, measured from the warm-up that they share', async () => {
  await page.reload();
  await user.menu('merge');
  await see('change from Warm-up at step 4');
  await page.getByRole('img', { name: /^Movement by layer: Orders, .* over 2 layers. Tickets, / }).waitFor(PATIENCE);
  await page.getByRole('img', { name: /^Conflict by layer/ }).waitFor(PATIENCE);
  await look('merge');
});

test('sliders and YAML are two views of one merge, and a lacking option is named', async () => {
  await page.getByRole('radio', { name: /^TIES/ }).check();
  await page.getByLabel('Weight of model 1').fill('0.6');
  await press('YAML…');
  const text = dialog.getByLabel('YAML', { exact: true });
  await expect.poll(() => text.inputValue()).toContain('ties');
  const yaml = await text.inputValue();
  expect(parse(yaml)).toMatchObject({
    models: [
      { model: runs.Orders, parameters: { weight: 0.6 } },
      { model: runs.Tickets, parameters: { weight: 0.5 } },
    ],
    parameters: { density: 0.5 },
  });
  await text.fill(yaml.replace('density', 'epsilon'));
  await press('Use it', dialog);
  await dialog.getByText('"epsilon", which Whetstone lacks').waitFor(PATIENCE);
  await look('merge-yaml');
  await text.fill(yaml.replace('weight: 0.6', 'weight: 1'));
  await press('Use it', dialog);
  await expect.poll(() => page.getByLabel('Weight of model 1').inputValue()).toBe('1');
  await page.getByRole('radio', { name: /^Task arithmetic/ }).check();
});

test('a dropped data set scores parents and merge, on rows that the search did not see', async () => {
  await user.drop(scratchFile('letters.csv', ['prompt,answer', ...ROWS.map((row) => `${row},o`)].join('\n')));
  await dialog.getByText('8 usable examples').waitFor(PATIENCE);
  await look('merge-data');
  await press('Add', dialog);
  await page.getByLabel(/^Search the weights/).check();
  await page.getByLabel('Trials').fill('2');
  await page.getByLabel('Name', { exact: true }).fill('Both');
  await user.scrollToEnd();
  await look('merge-ready');
  await press('Merge');
  await see('The search saw none of these rows.');
  await look('merge-scores');
  const rowsOf = (name) => page.getByRole('group', { name }).locator('tbody tr');
  const scores = await rowsOf('Parents and merge').all();
  const table = await Promise.all(scores.map((row) => row.locator('th, td:last-child').allTextContents()));
  expect(table).toEqual([
    ['Orders', '100%'],
    ['Tickets', '0%'],
    ['The merge', expect.stringMatching(/%$/)],
  ]);
  expect(await rowsOf('Trials').count()).toBe(2);
  expect((await whetstone.json('models', 'list')).models).toMatchObject([{ name: 'both', present: true }]);
  expect(user.errors).toEqual([]);
});
