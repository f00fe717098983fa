import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { _electron as electron } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { ROOT, start, whetstoneIn } from '../support/command.js';
import { dataFile, remainders } from '../support/lessons.ts';
import { mockHub } from '../support/mock-hub.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { tinyGguf } from '../support/tiny-models.ts';

const SCREENSHOTS = path.join(ROOT, '.cache', 'screenshots');
const PATIENCE = { timeout: 120_000 };

const hub = await mockHub({});
const whetstone = whetstoneIn(scratchFolder(), { HF_ENDPOINT: hub.url, WHETSTONE_NODE: process.execPath });
const model = await tinyGguf({ quant: 'q8_0' });
const data = dataFile([...remainders(80), { prompt: '<img src=x onerror=alert(1)>' }]);

const app = await electron.launch({
  executablePath: createRequire(import.meta.url)('electron'),
  args: [ROOT, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
  env: { ...process.env, ...whetstone.env },
});
const page = await app.firstWindow();
const pageErrors = [];
page.on('pageerror', (error) => pageErrors.push(error.message));
page.on('console', (message) => message.type() === 'error' && pageErrors.push(message.text()));
afterAll(async () => {
  hub[Symbol.dispose]();
  await app.close().catch(() => undefined);
});

async function screenshot(name) {
  mkdirSync(SCREENSHOTS, { recursive: true });
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(200);
    await page.screenshot({ path: path.join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
}

const press = (name, on = page) => on.getByRole('button', { name, exact: true }).click();
const expectStatus = (status, on = page) =>
  expect.poll(() => on.getByLabel('Status of the run').textContent(), PATIENCE).toBe(status);
const stepsDrawn = async () =>
  Number(/over (\d+) steps/.exec(await page.locator('main [role=img]').getAttribute('aria-label'))?.[1] ?? 0);
const expectMoreSteps = async (count) =>
  expect.poll(stepsDrawn, PATIENCE).toBeGreaterThan((await stepsDrawn()) + count);
const latestRun = async () => (await whetstone.json('runs', 'list')).runs[0];

async function fillIn(on, file, epochs) {
  await on.getByLabel('Model', { exact: true }).selectOption({ label: 'Another model…' });
  await on.getByLabel('Other model').fill(model);
  await on.getByLabel('Examples').fill(file);
  await on.getByLabel('Epochs').fill(String(epochs));
  await on.getByLabel('Learning rate').fill('0.002');
}

test('the page is sandboxed, and can neither navigate nor open windows', async () => {
  await page.getByText('Teach a model with your examples').waitFor();
  await screenshot('empty');
  expect(await page.evaluate(() => [typeof require, typeof process, window.open('about:blank')])).toEqual([
    'undefined',
    'undefined',
    null,
  ]);
  const navigated = app.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) =>
        BrowserWindow.getAllWindows()[0].webContents.once('will-navigate', (event) => resolve(!event.defaultPrevented)),
      ),
  );
  await app.evaluate(
    ({ BrowserWindow }, url) =>
      BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(`location.href = "${url}"`),
    hub.url,
  );
  expect(await navigated).toBe(false);
  await page.reload();
});

test('when the Hub refuses the default Qwen, the page says so and offers SmolLM2', async () => {
  await press('Use the sample');
  await press('Start training');
  expect(await page.getByRole('alert').textContent()).toContain('The Hub refused Qwen/Qwen3-0.6B-GGUF');
  await page.getByRole('button', { name: 'Train SmolLM2 instead' }).waitFor();
  await screenshot('refused');
});

test('a file from the native dialog that cannot be used is explained, as text', async () => {
  const file = scratchFile('a.csv', '<b>one</b>,two\n1,2\n');
  await app.evaluate(({ dialog }, chosen) => (dialog.showOpenDialog = async () => ({ filePaths: [chosen] })), file);
  await press('Choose a file');
  await expect.poll(() => page.getByLabel('Examples').inputValue()).toBe(file);
  await press('Start training');
  await expect.poll(() => page.getByRole('alert').textContent()).toContain('has the columns "<b>one</b>", "two"');
});

test('a run is started, drawn live, stopped and resumed, and outlives a reload and its worker', async () => {
  await fillIn(page, data, 5000);
  await press('Start training');
  await expectMoreSteps(10);
  const picture = () => page.locator('canvas').evaluate((canvas) => canvas.toDataURL());
  const before = await picture();
  await page.reload();
  await expectMoreSteps(60);
  expect(await picture()).not.toBe(before);
  expect(await page.getByLabel('Notices').textContent()).toContain('line 81');
  await screenshot('running');

  await press('Stop');
  await expectStatus('stopped');
  await press('Resume');
  await expectMoreSteps(3);

  const { pid } = (await app.evaluate(({ app: shell }) => shell.getAppMetrics())).find(
    ({ name }) => name === 'Whetstone Service',
  );
  execFileSync('pkill', ['-9', '-P', String(pid)]);
  await expectStatus('failed');
  await expect.poll(() => page.locator('main').getByRole('alert').textContent()).toContain('The worker was killed');
  await screenshot('failed');
});

test('a run started in a terminal shows live in the window', async () => {
  const running = whetstone.start(
    'train',
    '--model',
    model,
    '--data',
    data,
    '--steps',
    150,
    '--lr',
    0.002,
    '--patience',
    0,
  );
  const [, run] = await running.printed(/Run (\S+)\./);
  await page.getByRole('button', { name: run }).click();
  await expectStatus('running');
  await expectStatus('completed');
  expect(await stepsDrawn()).toBe(150);
  await screenshot('completed');
  expect(pageErrors).toEqual([]);
});

test('without a display, npm start serves the same screen on loopback', async () => {
  const env = { ...whetstone.env, DISPLAY: '', WAYLAND_DISPLAY: '' };
  const server = start(process.execPath, [path.join(ROOT, 'scripts', 'start.js')], { env });
  try {
    const [address] = await server.printed(/http:\/\/127\.0\.0\.1:\d+\/#token=\S+/);
    // A window without our preload is an ordinary browser.
    const opened = app.waitForEvent('window');
    await app.evaluate(
      ({ BrowserWindow }, url) => void new BrowserWindow({ width: 1120, height: 780 }).loadURL(url),
      address,
    );
    const browser = await opened;
    const before = await latestRun();
    await fillIn(browser, data, 1);
    await press('Start training', browser);
    await expect.poll(async () => (await latestRun()).run, PATIENCE).not.toBe(before.run);
    await browser.getByText(`--model ${(await latestRun()).run}`).waitFor(PATIENCE);
    expect(browser.url()).not.toContain('token');
    await browser.close();
  } finally {
    server.signalGroup('SIGINT');
  }
  expect((await server.ended).code).toBe(0);
});

test('quitting saves the run that is training', async () => {
  await fillIn(page, data, 5000);
  await press('Start training');
  await expectStatus('running');
  await expect.poll(stepsDrawn, PATIENCE).toBeGreaterThan(2);
  await app.close();
  const { status, steps, checkpoints } = await whetstone.json('runs', 'show', (await latestRun()).run);
  expect([status, checkpoints.at(-1)]).toEqual(['stopped', steps]);
});
