// Every screen and state, on a tiny random model that trains in seconds.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { ROOT, start, whetstoneIn } from '../support/command.js';
import { COLOURS, dataFile, louderHead, remainders } from '../support/lessons.ts';
import { mockHub } from '../support/mock-hub.ts';
import { jsonLines, scratchFile, scratchFolder } from '../support/scratch.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { drive, launch, PATIENCE } from './driver.ts';

const model = await tinyGguf({ tiedHead: false, change: louderHead });
const hub = await mockHub({ 'lab/other-GGUF': { 'other-Q8_0.gguf': readFileSync(model) } });
const whetstone = whetstoneIn(scratchFolder(), { HF_ENDPOINT: hub.url });
const latestRun = async () => (await whetstone.json('runs', 'list')).runs[0];

const user = await launch(whetstone.env);
const { app, page, press, see, look, menu, expectStatus, expectMoreSteps, stepsDrawn } = user;
const dialog = page.getByRole('dialog');
beforeEach(({ onTestFailed }) => onTestFailed(() => look('failure')));
afterAll(async () => {
  hub[Symbol.dispose]();
  await app.close().catch(() => undefined);
});

async function set(label, value) {
  await page.getByLabel(label, { exact: true }).and(page.locator('input')).fill(String(value));
  await page.keyboard.press('Tab');
}

async function reviewWithTinyModel() {
  await press('Continue');
  await page.getByRole('radio', { name: /^tiny/ }).check();
  await press('Continue');
  await page.getByText('Expert settings').click();
}

test('the page is sandboxed, and can neither navigate nor open windows', async () => {
  await see('What should your model do?');
  expect(await page.evaluate(() => [typeof require, typeof process, window.open('about:blank')])).toEqual([
    'undefined',
    'undefined',
    null,
  ]);
  const navigated = app.evaluate(
    ({ BrowserWindow }, url) =>
      new Promise((resolve) => {
        const [{ webContents }] = BrowserWindow.getAllWindows();
        webContents.once('will-navigate', (event) => resolve(!event.defaultPrevented));
        webContents.executeJavaScript(`location.href = "${url}"`);
      }),
    hub.url,
  );
  expect(await navigated).toBe(false);
  await page.reload();
});

test('the menu reaches every screen, and each says what to do while it is empty', async () => {
  const screens = {
    runs: 'No runs yet',
    models: 'None yet',
    chat: 'No model to talk to',
    evaluate: 'No model to score',
    context: 'No model to test',
    wizard: 'No data at hand',
  };
  for (const [screen, text] of Object.entries(screens)) {
    await menu(screen);
    await see(text);
    await look(`empty-${screen}`);
  }
});

test('when the Hub refuses the default Qwen, the page says so and offers SmolLM2', async () => {
  await press('Run the sample');
  expect(await page.getByRole('alert').textContent()).toContain('The Hub refused Qwen/Qwen3-0.6B-GGUF');
  await page.getByRole('button', { name: /^Use SmolLM2/ }).waitFor();
  await look('refused');
});

test('a model is dropped in, and another is downloaded by its Hub name and removed', async () => {
  await user.drop(model);
  await see('tiny is ready');
  await page.getByLabel('Hub name').fill('lab/other-GGUF');
  await page.keyboard.press('Enter');
  await press('Remove other-q8_0');
  await look('confirm');
  await press('Remove', dialog);
  await page.getByRole('listitem', { name: 'other-q8_0' }).waitFor({ state: 'detached' });
  await look('models');
  expect((await whetstone.json('models', 'list')).models.map(({ name }) => name)).toEqual(['tiny']);
});

test('a file that is no data is explained', async () => {
  await menu('new');
  await press('Continue');
  await look('data-empty');
  await user.willChoose(scratchFile('report.csv', '%PDF-1.7\n\0\0'));
  await press('Choose a file…');
  expect(await page.getByRole('alert').textContent()).toContain('report.csv');
  await look('data-refused');
});

test('a dropped spreadsheet is guessed at and corrected, and its bad and repeated rows are named', async () => {
  const rows = Array.from(
    { length: 64 },
    (_, n) => `${n};<img src=x>é;${n} ${COLOURS[n % 4].prompt};${COLOURS[n % 4].answer}`,
  );
  const text = ['Colour survey', '', 'Nr;Note;Thing;Hue', ...rows, rows[0], '99;x;fog;'].join('\r\n');
  await user.drop(scratchFile('colours.csv', Buffer.from(text, 'latin1')));
  await page.getByLabel('Encoding').selectOption('Cyrillic (1251)');
  await see('<img src=x>й');
  await page.getByLabel('Encoding').selectOption('Western (1252)');
  await page.getByLabel('Use of Note').selectOption('Prompt');
  await page.getByLabel('Use of Thing').selectOption('Prompt');
  await page.getByLabel('Use of Hue').selectOption('Answer');
  await see('Note: <img src=x>é\nThing: 0 sky');
  await page.getByLabel('Use of Note').selectOption('Not used');
  await page.getByText('1 row left out').click();
  await see(/Line 69: the "hue" cell is empty/i);
  await see('1 row the same as an earlier one');
  expect(await page.getByLabel('Instruction').inputValue()).toContain('black, blue, green or white');
  await look('data');
  await user.scrollToEnd();
  await look('data-end');
});

test('the review gives memory, time, the trained tokens and the command, and the result is scored by category', async () => {
  await page.getByLabel('Instruction').fill('Hue?');
  await reviewWithTinyModel();
  await set('Learning rate', 0.01);
  await set('Epochs', 16);
  await set('Held-out share', 0.3);
  await see(/about \d+ sec/);
  expect(await page.locator('pre mark').textContent()).toBe('blue<|im_end|>');
  await page.getByText('Recipe and command line').click();
  expect(await page.locator('[data-text=command]').textContent()).toMatch(
    /^whetstone train --model tiny .*--lr 0.01 .*--system 'Hue\?'/,
  );
  await user.scrollToEnd();
  await look('expert');
  await press('Start training');
  await see('The tuned model is better');
  expect(await page.getByRole('group', { name: 'Scores for each category' }).getByRole('rowheader').count()).toBe(4);
  await see('Always guessing');

  await press('Adjust and retrain');
  await page.getByText('Expert settings').click();
  expect(await page.getByLabel('Epochs').inputValue()).toBe('16');
  await set('Rank', 2.5);
  await see('“Rank” must be a whole number');
  expect(await page.getByRole('button', { name: 'Start training' }).isDisabled()).toBe(true);
});

test('a run is drawn live, outlives a reload and its worker, and is paused, resumed and stopped', async () => {
  await menu('new');
  await page.getByRole('radio', { name: /Write replies/ }).check();
  await user.willChoose(dataFile([...remainders(80), { prompt: '<img src=x onerror=alert(1)>' }]));
  await menu('open');
  await press('Continue');
  await reviewWithTinyModel();
  for (const [label, value] of Object.entries({
    Name: 'Slow',
    Epochs: 5000,
    Patience: 0,
    'Learning rate': 1e-9,
    'Held-out share': 0.04,
  }))
    await set(label, value);
  await press('Start training');
  await expectMoreSteps(10);
  await page.reload();
  await page.getByRole('button', { name: /^Slow/ }).click();
  const picture = () =>
    page
      .locator('canvas')
      .first()
      .evaluate((canvas) => canvas.toDataURL());
  const before = await picture();
  await see('The model is not learning');
  expect(await picture()).not.toBe(before);
  expect(await page.getByLabel('Notices').textContent()).toContain('line 81');

  await press('Pause');
  await expectStatus('Paused');
  await look('paused');
  await press('Resume');
  await expectMoreSteps(3);
  await user.killWorkers();
  await expectStatus('Failed');
  await see('The worker was killed');
  await look('failed');
  await press('Stop');
  await expectStatus('Complete');
});

test('replies are judged blind, and a model that did not improve is said not to have', async () => {
  await page.getByRole('radio', { name: 'Result' }).check();
  await see('The tuned model has not clearly improved');
  await look('blind');
  for (const choice of ['A is better', 'No difference', 'B is better']) await press(choice);
  await see('you preferred');
  await expect
    .poll(async () => (await whetstone.json('runs', 'result', (await latestRun()).run)).preferences[1], PATIENCE)
    .toBe('neither');
});

test('runs are overlaid with their differing settings, zoomed, renamed, saved as CSV and deleted', async () => {
  await page.getByRole('radio', { name: 'Training' }).check();
  await page.getByLabel('Compare with another run').selectOption({ index: 1 });
  await expect.poll(() => page.getByRole('row', { name: /^lr/ }).innerText()).toMatch(/1e-9\s+0.01/);
  await look('overlay');
  const chart = page.getByRole('img', { name: /^Loss/ });
  await chart.dragTo(chart, { sourcePosition: { x: 100, y: 50 }, targetPosition: { x: 300, y: 50 } });
  expect(await chart.getAttribute('aria-label')).toMatch(/steps \d+ to \d+ are shown/);
  await press('Show all steps');

  await press('Rename');
  await page.keyboard.type('<b>Idle</b>');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: '<b>Idle</b>' }).waitFor();
  const csv = path.join(scratchFolder(), 'metrics.csv');
  await user.willChoose(csv);
  await press('CSV');
  await expect
    .poll(() => existsSync(csv) && readFileSync(csv, 'utf8').trim().split('\n').length, PATIENCE)
    .toBe((await stepsDrawn()) + 1);
  await press('Delete');
  await press('Delete', dialog);
  await expect.poll(async () => (await latestRun()).name, PATIENCE).toBe('colours');
  await look('runs');
});

test('a run of 100,000 steps is drawn whole', async () => {
  const { folder, metrics } = await whetstone.json('runs', 'show', (await latestRun()).run);
  const long = path.join(path.dirname(folder), 'run-long');
  cpSync(folder, long, { recursive: true });
  const steps = Array.from({ length: 100_000 }, (_, index) => ({
    ...metrics[0],
    step: index + 1,
    loss: 3 * Math.exp(-index / 2e4) + ((index * 7919) % 101) / 200,
  }));
  writeFileSync(path.join(long, 'metrics.jsonl'), jsonLines(steps));
  await whetstone.json('runs', 'rename', 'run-long', 'Long');
  await press('Long');
  await page.getByRole('radio', { name: 'Training' }).check();
  await expect.poll(stepsDrawn, PATIENCE).toBe(100_000);
  await press('Zoom in');
  expect(await page.getByRole('img', { name: /^Loss/ }).getAttribute('aria-label')).toContain('steps 50000 to 100000');
  await look('long');
  await menu('runs');
  await whetstone.json('runs', 'delete', 'run-long');
  // The list is read now and then, and may have caught the copy when only its new name was gone.
  const listed = page.getByRole('main').getByRole('button', { name: /^(Long|colours)$/ });
  await expect.poll(() => listed.allTextContents(), PATIENCE).toEqual(['colours']);
});

test('a fine-tune and its base answer side by side, and the conversation is kept', async () => {
  await press('colours');
  await press('Chat');
  await look('chat-empty');
  await press('Two models side by side');
  await press('Settings');
  await set('Longest reply', 12);
  await page.getByLabel('Message').fill('1 grass');
  await page.keyboard.press('Enter');
  await see('Answer again');
  expect(await page.getByRole('article').allInnerTexts()).toEqual([
    expect.stringMatching(/^colours\s+green$/),
    expect.stringMatching(/^tiny/),
  ]);
  await look('chat-two');

  await page.getByLabel('Longest reply').fill('100000');
  await page.getByLabel('Message').fill('2 snow');
  await page.keyboard.press('Enter');
  const rambling = async () => (await page.getByRole('article').last().textContent()).length;
  await expect.poll(rambling, PATIENCE).toBeGreaterThan(25);
  await press('New conversation');
  await press('1 grass');
  await see('green');
  expect(await rambling()).toBeGreaterThan(25);
});

test('Markdown is drawn and thinking folded, while markup in a reply stays text and loads nothing', async () => {
  const text = `# Plan\n1. **one**\n2. \`two\`\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n\`\`\`js\nlet a = 1;\n\`\`\`\n![](${hub.url}/a.png) <img src="${hub.url}/b.png"> [go](javascript:alert(1))`;
  const turns = [{ prompt: '<i>hi</i>', answers: [{ model: 'tiny', text, reasoning: 'Let me see.' }] }];
  const record = { format: 1, updated: '', title: 'Markup', sides: [{ model: 'tiny' }], settings: {}, turns };
  writeFileSync(path.join(whetstone.env.WHETSTONE_HOME, 'conversations', 'markup.json'), JSON.stringify(record));
  const requests = hub.requests.length;
  await page.reload();
  await press('Markup');
  await see('<img src=');
  const log = page.getByRole('log');
  expect(await log.locator('li strong, td').allTextContents()).toEqual(['one', '1', '2']);
  expect([await log.locator('img, a, i').count(), await log.getByText('Let me see.').isVisible()]).toEqual([0, false]);
  await look('chat-markdown');
  expect(hub.requests.length).toBe(requests);
});

test('several models are scored on one file, with pass@k and the rows where they differ', async () => {
  await menu('evaluate');
  await see('Drop a spreadsheet here');
  await user.drop(
    dataFile(COLOURS.flatMap((row, n) => [n, n + 4].map((m) => ({ ...row, prompt: `${m} ${row.prompt}` })))),
  );
  await press('Add a model');
  await set('Tries a row', 2);
  await set('Longest reply', 8);
  await see('8 usable examples');
  await look('evaluate');
  await press('Score the models');
  await see('pass@2');
  await page.getByLabel(/Only the \d where scores differ/).check();
  expect(await page.getByRole('row', { name: /^tiny/ }).textContent()).toContain('Worse');
  await look('evaluated');
});

test('a reward is built and tried on sampled replies, and with no signal a warm-up is offered', async () => {
  await menu('new');
  await page.getByRole('radio', { name: /Find right answers/ }).check();
  await look('rl-goal');
  await press('Continue');
  await user.drop(
    dataFile(Array.from({ length: 48 }, (_, n) => ({ ...COLOURS[n % 4], prompt: `${n} ${COLOURS[n % 4].prompt}` }))),
  );
  await page.getByLabel('Instruction').fill('Hue?');
  await press('Continue');
  await page.getByRole('radio', { name: /^tiny/ }).check();
  await press('Continue');
  await see('Suggested because the answers are a word or two');
  await see('The model would learn almost nothing');
  await see('of the replies were cut off');
  await look('rl-no-signal');
  const group = page.getByRole('article');
  const replies = async () => (await group.locator('tbody .reply').allTextContents()).sort();
  const sampled = await replies();

  await press('Add a check');
  const second = page.getByRole('group', { name: 'Check 2' });
  await second.getByLabel('What counts').selectOption('Matches a pattern');
  await second.getByLabel('Pattern').fill('(a');
  await see('This is no regular expression');
  expect(await page.getByRole('button', { name: 'Continue' }).isDisabled()).toBe(true);
  await second.getByLabel('What counts').selectOption('Your own JavaScript');
  await second.getByLabel('Weight').fill('0.5');
  await look('rl-builder');
  await page.getByLabel('A reply of your own').fill(`It is ${await group.locator('header strong').textContent()}`);
  await see('Earns 0.25');
  await second.getByLabel('JavaScript', { exact: true }).fill('function reward() { throw new Error("no luck"); }');
  await see(/^Line \d+: .*no luck/);
  await second
    .getByLabel('JavaScript', { exact: true })
    .fill('function reward({ answer }) { return answer.length % 2; }');
  await see('There is something to learn from');
  expect(await replies()).toEqual(sampled);
  await user.scrollToEnd();
  await look('rl-tried');

  await press('Back to the suggestion');
  await press('Add a warm-up');
  await see(/A warm-up of \d+ steps comes first/);
});

test("reinforcement learning runs from the wizard after its warm-up, and the gate's chart is drawn", async () => {
  await press('Continue');
  await page.getByText('Expert settings').click();
  await set('Entropy band', '0.6,0.2');
  await see(/“Entropy band” .*lower first/);
  const settings = {
    'Entropy band': '0.2,0.6',
    Steps: 6,
    'Longest reply': 8,
    'Warm-up rate': 0.01,
    'Warm-up steps': 40,
  };
  for (const [label, value] of Object.entries(settings)) await set(label, value);
  await look('rl-expert');
  await page.getByRole('group', { name: 'Phases' }).getByRole('cell', { name: '41–46' }).waitFor(PATIENCE);
  await see('What the warm-up trains');
  await see('A warm-up of 40 steps comes first');
  await page.getByRole('heading', { level: 1 }).scrollIntoViewIfNeeded();
  await look('rl-review');
  await press('Start training');
  await page.getByRole('heading', { name: 'Side by side' }).waitFor(PATIENCE);
  await look('rl-result');
  await press('Train');
  await page.getByRole('region', { name: 'Entropy gate' }).getByRole('img').first().waitFor(PATIENCE);
  await look('rl-trained');
  const { metrics } = await whetstone.json('runs', 'show', (await latestRun()).run);
  expect(metrics.filter(({ gate }) => gate !== undefined).map(({ step }) => step)).toEqual([41, 42, 43, 44, 45, 46]);
  expect(metrics.at(-1).reward).toBeGreaterThan(0);
});

test('a run started in a terminal shows live in the window', async () => {
  const running = whetstone.start(
    'train',
    '--model',
    model,
    '--data',
    dataFile(remainders(80)),
    '--name',
    'Terminal',
    '--steps',
    1e5,
  );
  await page.getByRole('button', { name: /^Terminal/ }).click(PATIENCE);
  await expectMoreSteps(5);
  await press('Pause');
  expect((await running.ended).stdout).toContain('Stopped after');
  expect(user.errors).toEqual([]);
});

test('without a display, npm start serves the same screens on loopback', async () => {
  const env = { ...whetstone.env, DISPLAY: '', WAYLAND_DISPLAY: '' };
  const server = start(process.execPath, [path.join(ROOT, 'scripts', 'start.js')], { env });
  try {
    const [address] = await server.printed(/http:\/\/127\.0\.0\.1:\d+\/#token=\S+/);
    // A window without our preload is an ordinary browser.
    const opened = app.waitForEvent('window');
    await app.evaluate(
      ({ BrowserWindow }, url) => void new BrowserWindow({ width: 900, height: 600 }).loadURL(url),
      address,
    );
    const browser = drive(app, await opened);
    await browser.press('Continue');
    await browser.page.getByLabel('Choose a file: its path').fill(dataFile(remainders(10)));
    await browser.press('Use');
    await browser.see('10 usable examples');
    await browser.look('browser');
    await browser.press('Continue');
    await browser.page.getByRole('radio', { name: /^tiny/ }).check();
    await browser.press('Continue');
    await browser.press('Start training');
    await browser.see('Sorted correctly');
    await browser.look('browser-result');
    expect([browser.page.url().includes('token'), browser.errors]).toEqual([false, []]);
    await browser.page.close();
  } finally {
    server.signalGroup('SIGINT');
  }
  expect((await server.ended).code).toBe(0);
});

test('quitting saves the run that is training, and the next launch offers to resume it', async () => {
  await press('Resume');
  await expectMoreSteps(2);
  await app.close();
  const { run } = (await whetstone.json('runs', 'list')).runs.find(({ name }) => name === 'Terminal');
  const { status, steps, checkpoints } = await whetstone.json('runs', 'show', run);
  expect([status, checkpoints.at(-1)]).toEqual(['stopped', steps]);

  const again = await launch(whetstone.env);
  try {
    await again.see('“Terminal” was interrupted');
    await again.look('interrupted');
    await again.press('Resume it');
    await expect.poll(again.stepsDrawn, PATIENCE).toBeGreaterThan(steps);
  } finally {
    await again.app.close();
  }
});
