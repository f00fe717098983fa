// From documents to a tuned model: the Questions screen, the wizard and recipes, with a scripted writer and a tiny model.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { BIN, succeed, whetstoneIn } from '../support/command.js';
import { writeKnownCorpus } from '../support/known-facts.ts';
import { mockServer } from '../support/mock-server.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { scriptedWriter, writerReply } from '../support/scripted-writer.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, PATIENCE } from './driver.ts';

const firms = path.join(scratchFolder(), 'Firms');
const whetstone = whetstoneIn(scratchFolder());
writeKnownCorpus(firms);
await whetstone.json('models', 'import', await tinyGguf({ sizes: { layers: 1, contextLength: 2048 } }));
const user = await launch(whetstone.env);
const { app, page, press, see, look, menu } = user;
afterAll(() => app.close());

const dialog = page.getByRole('dialog');
const card = (number) => page.getByRole('listitem', { name: `Question ${number}`, exact: true });
const funnel = (name) => page.getByRole('list', { name: 'Funnel' }).getByRole('button', { name });
const stage = (name) => page.getByRole('row').filter({ has: page.getByRole('rowheader', { name }) });
const rowsIn = (file) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
const allSets = async () => (await whetstone.json('questions', 'list')).sets;
const newestSet = async () => whetstone.json('questions', 'show', (await allSets())[0].set, '--only', 'kept');

async function writeWith(address) {
  const field = page.getByLabel('Writer’s address');
  if (!(await field.isVisible())) await press('Writer: Use a server');
  await field.fill(address);
}

/** A writer that leaves requests unanswered from its `limit`th on, and spoils some drafts. */
async function fallibleWriter(limit = Infinity) {
  const state = { limit, drafts: 0 };
  const FAULTS = { 3: { question: 'What does the passage say?' }, 5: { answer: '<b>Atlantis</b>' } };
  const { address } = await mockServer((body, _, count) => {
    const question = () => ({ ...JSON.parse(writerReply(body)), ...FAULTS[state.drafts++ % 7] });
    return count < state.limit ? (writerReply(body, { question }) ?? 'Hello.') : undefined;
  });
  return Object.assign(state, { address });
}

test('a set is written, stopped, resumed, extended and reviewed, and its rows are saved', async () => {
  const writer = await fallibleWriter(70);
  await see('Run the sample');
  await app.evaluate(({ BrowserWindow, Notification }) => {
    globalThis.notified = [];
    BrowserWindow.getFocusedWindow = () => null;
    Notification.isSupported = () => true;
    Notification.prototype.show = function () {
      globalThis.notified.push(this);
    };
  });
  await menu('questions');
  await see('Choose documents that hold some text.');
  await user.drop(firms);
  await see(/^40 files · /);
  expect(await page.getByLabel('Writer', { exact: true }).innerText()).toContain('The largest here: tiny');
  await look('questions-setup');
  await writeWith(writer.address);
  await page.getByLabel('Questions to keep').fill('22');
  await page.getByText('More settings').click();
  await page.getByLabel(/^Tries/).fill('1');
  await press('Add a criterion');
  await page.getByLabel('Name of criterion 1').fill('useful');
  await page.getByLabel('Criterion 1', { exact: true }).fill('It’s a question that a customer might ask.');
  await page.getByText('Command line').click();
  const command = await page.locator('[data-text=command]').innerText();
  await user.scrollToEnd();
  await look('questions-settings');

  await press('Write the questions');
  await see(/^Writing: [1-9]/);
  await card(1).getByRole('button', { name: 'Edit' }).click();
  await card(1).getByLabel('Question').fill('Who is <i>this</i>?');
  await page.getByLabel('Share of the questions that is written').waitFor(PATIENCE);
  await look('questions-live');
  await press('Stop');
  await see('Stopped: ');
  writer.limit = Infinity;
  await press('Resume');
  await see('Complete: 22 of 22 questions kept');
  const { set, rejected, questions } = await newestSet();
  const again = await succeed(
    'sh',
    ['-c', `${command.replace('whetstone', '"$0" "$1"')} --json`, process.execPath, BIN],
    whetstone,
  );
  expect(JSON.parse(again).set).toBe(set);

  expect(await card(1).getByLabel('Question').inputValue()).toBe('Who is <i>this</i>?');
  await card(1).getByLabel('Question').press('Enter');
  await card(1).getByText('Edited by you').waitFor();
  // As fast as keys can come: the second is accepted, the third rejected, and the fourth's rejection is undone.
  await page.keyboard.type('jarru');
  await see('You accepted 1, edited 1 and rejected 1.');
  await expect.poll(() => card(4).getAttribute('aria-current')).toBe('true');
  await card(4).getByText('Passed the checks').waitFor();
  expect(await card(2).locator('mark').innerText()).toBe(questions[1].answer);
  await look('questions-review');
  await card(2).getByRole('button', { name: questions[1].evidence[0].name }).click();
  expect(await page.locator('[data-text=page] mark').innerText()).toBe(questions[1].evidence[0].quote);
  await look('questions-source');
  await page.keyboard.press('Escape');
  await press('Later questions');
  await card(22).waitFor();

  await funnel(/^Unsupported/).click();
  await see('<b>Atlantis</b>');
  expect(await page.getByText('Rejected: Unsupported').count()).toBe(rejected.unsupported);
  await press('Write more…');
  await dialog.getByLabel('Questions in all').fill('24');
  await press('Write', dialog);
  await see('Complete: 24 of 24 questions kept');
  await look('questions-rejected');

  const taken = scratchFile('rows.held-out.jsonl', 'mine');
  const out = path.join(path.dirname(taken), 'rows.jsonl');
  await user.willChoose(out);
  await press('Save rows…');
  await press('Save…', dialog);
  await see('exists already; replace it');
  expect(readFileSync(taken, 'utf8')).toBe('mine');
  await press('Replace', dialog);
  await press('Done', dialog);
  const saved = [...rowsIn(out), ...rowsIn(taken)].map(({ question }) => question);
  expect(saved).toHaveLength(23);
  expect(saved).toContain('Who is <i>this</i>?');
  expect(saved).not.toContain(questions[2].question);

  await press('Train on them');
  await see('Choose a model to teach');
  await app.evaluate(() => globalThis.notified.find(({ title }) => title === 'The questions are ready').emit('click'));
  await press('All sets');
});

test("a terminal's set shows with its SQL, and can be deleted", async () => {
  const { address } = await scriptedWriter();
  await whetstone.json('synth', firms, '--model', address, '--method', 'tables', '--count', 3, '--tries', 1);
  await press('Firms: Sums over figures');
  await card(1)
    .getByText(/^SELECT /)
    .waitFor(PATIENCE);
  await look('questions-tables');
  await press('Delete…');
  await press('Delete', dialog);
  await see('Your sets');
  expect(await allSets()).toHaveLength(1);
});

test('the wizard goes from documents to a result, past a weak writer and through reloads', async () => {
  const [weak, writer] = [await mockServer(() => 'La la la.'), await scriptedWriter()];
  await menu('new');
  await page.getByRole('radio', { name: /^I only have documents/ }).check();
  await look('documents-goal');
  await press('Continue');
  await see(/^40 files · /);
  await press('Continue');
  await page.getByRole('radio', { name: /^tiny/ }).check();
  await press('Continue');
  await see('Have questions written');
  await writeWith(weak.address);
  await look('wizard-write');
  await press('Write the questions');
  await see('This writer is too weak');
  expect(await page.getByRole('button', { name: 'Continue' }).isDisabled()).toBe(true);
  await look('wizard-weak');

  await press('Write another set');
  await writeWith(writer.address);
  await page.getByLabel('Questions to keep').fill('12');
  await press('Write the questions');
  await see('Look over the questions');
  await page.reload();
  await see('Complete: 12 of 12 questions kept');
  await page.getByRole('listitem').filter({ hasText: 'Train · ' }).first().getByText('Reject').click();
  await see('You rejected 1.');
  await look('wizard-questions');
  await press('Continue');
  await page.getByText('Expert settings').click();
  await page.getByLabel('Epochs').fill('1');
  await page.getByText('Expert settings').click();
  await page.reload();
  await see(/^Timed on/);
  await look('wizard-rows');
  await press('Start training');
  await see('Side by side');
  await page.reload();
  await see('Mean reward on the held-out rows');
  await look('wizard-result');

  const [{ rows, heldOutRows }, { runs }] = [await newestSet(), await whetstone.json('runs', 'list')];
  const run = await whetstone.json('runs', 'show', runs[0].run);
  expect(run).toMatchObject({ name: 'Firms: One passage', heldOutRows, recipe: { method: 'sft', epochs: 1 } });
  expect([rowsIn(run.recipe.data).length, rows + heldOutRows]).toEqual([rows, 11]);
});

test('a built-in recipe is checked and drawn before it starts', async () => {
  await menu('recipes');
  await see('qwenlong-l1.5');
  await look('recipes');
  await page.getByRole('button', { name: /^qwenlong-l1\.5/ }).click();
  await page.getByText('Smoke', { exact: true }).click();
  await see('It is in order.');
  await look('recipe-setup');
  await page.getByText('More inputs').click();
  await page.getByLabel(/^memory-steps/).fill('many');
  await user.expectInSight(page.getByText(/^Line \d+, stage “memory”/));
  expect(await page.getByRole('button', { name: 'Start the recipe' }).isDisabled()).toBe(true);
  await stage(/^merged/)
    .getByText('Merge (sce) from')
    .waitFor();
  await look('recipe-fault');
});

const RECIPE = `
inputs:
  model: null # The model that is trained
  writer: null # Writes the questions
  library: null
stages:
  - { synth: questions, model: $writer, library: $library, count: 10, tries: 1 }
  - eval: start
    model: $writer
    scores: &scores
      held out: { data: $questions.held-out, reward: contains, max-new-tokens: 4 }
  - { filter: few, data: $question, count: 4 }
  - { train: tuned, model: $model, data: $few, steps: 1, validation: 0, scores: *scores }
`;

test('a recipe file is mended, started, stopped and resumed, and leads to its run and its questions', async () => {
  const [writer, file] = [await fallibleWriter(12), scratchFile('mine.yaml', RECIPE)];
  await user.drop(file);
  await see('mine');
  await page.getByLabel('Model', { exact: true }).selectOption('tiny');
  await writeWith(writer.address);
  await see('Line 12, stage “few”');
  writeFileSync(file, RECIPE.replace('$question,', '$questions,'));
  await press('Check again');
  await press('Start the recipe');
  await stage(/^questions/)
    .getByText('Running')
    .waitFor(PATIENCE);
  await page.reload();
  await page.getByLabel('Share of the stages that is done').waitFor(PATIENCE);
  await look('recipe-running');
  await press('Stop');
  await see('Stopped: 0 of 4 stages');
  await press('Adjust');
  expect(await page.getByLabel('Writer’s address').inputValue()).toBe(writer.address);
  await press('All recipes');
  await press('mine');
  writer.limit = Infinity;
  await press('Resume');
  await see('Complete: 4 of 4 stages');
  expect(await stage(/^tuned/).innerText()).toMatch(/Train \(SFT\) from few.*Complete.*\d+%/s);
  await look('recipe-complete');
  await press('Run of tuned');
  await user.expectStatus('Complete');
  await app.evaluate(() => globalThis.notified.find(({ title }) => title === 'The recipe is complete').emit('click'));
  await press('Questions of questions');
  await see('Complete: 10 of 10 questions kept');
  await menu('recipes');
  await press('Delete…');
  await press('Delete', dialog);
  await see('Built in');
  expect((await whetstone.json('recipes', 'list')).recipes).toEqual([]);
  expect(user.errors).toEqual([]);
});
