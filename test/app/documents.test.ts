// The Documents screen, on a tiny random model. It finds no evidence, so answers that cite are laid in a saved thread.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { createService } from '../../electron/api/service.ts';
import { threadsIn } from '../../electron/lab/documents/threads.ts';
import { share } from '../../renderer/documents/wording.ts';
import { whetstoneIn } from '../support/command.js';
import { mockHub } from '../support/mock-hub.ts';
import { mockServer } from '../support/mock-server.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { finished } from '../support/service.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, PATIENCE } from './driver.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const CLAUSE = `The tenant pays the rent ${MARKUP} on the first day of each month.`;

const folder = path.join(scratchFolder(), 'Leases');
const inFolder = (name) => path.join(folder, name);
mkdirSync(folder);
for (let n = 1; n <= 60; n++) writeFileSync(inFolder(`lease-${n}.txt`), `Lease ${n}.\n\n${CLAUSE}\n`);
const entries = Array.from(
  { length: 60_000 },
  (_, n) => `Entry ${n} of the ledger was checked and found to be in order.`,
);
writeFileSync(inFolder('ledger.txt'), entries.with(41_234, CLAUSE).join('\n'));
writeFileSync(inFolder('broken.docx'), 'PK\x03\x04 and no more');
writeFileSync(inFolder('call.mp3'), 'ID3');

const workspace = { root: scratchFolder() };
const { api } = createService({ workspace });
const hub = await mockHub({});
const { env } = whetstoneIn(workspace.root, { HF_ENDPOINT: hub.url });
const model = await tinyGguf({ sizes: { contextLength: 16_384 } });

let user, page;
async function start() {
  user = await launch(env);
  page = user.page;
}
await start();
beforeEach(({ onTestFailed }) => onTestFailed(() => user.look('failure')));
afterAll(async () => {
  hub[Symbol.dispose]();
  await user.app.close().catch(() => undefined);
});

const dialog = () => page.getByRole('dialog');
const viewer = () => page.getByRole('region', { name: 'Viewer' });
const files = () => page.getByRole('list', { name: 'Files' });
const question = () => page.getByLabel('Question', { exact: true });
const choose = (name) => page.getByRole('radio', { name }).check();
const isKeptAwake = () =>
  user.app.evaluate(({ powerSaveBlocker }) =>
    Array.from({ length: 20 }).some((_, id) => powerSaveBlocker.isStarted(id)),
  );

async function ask(text, mode) {
  await page.getByRole('button', { name: /^Read: / }).click();
  await choose(new RegExp(`^${mode}`));
  await question().fill(text);
  await page.keyboard.press('Enter');
}

async function latestThread() {
  const [{ id: library }] = await api.libraries.list();
  const [{ id: thread }] = await api.threads.list({ library });
  return { library, ...(await api.threads.open({ library, thread })) };
}

test('a dropped folder becomes a library, and a file that cannot be read is named with the reason', async () => {
  await user.menu('documents');
  await user.see('Ask your documents');
  await user.look('documents-empty');
  await user.drop(folder);
  await user.see(/^62 files · .* tokens/);
  await user.see('Ask “Leases”');
  await user.see('No model to read with yet');
  await page.getByText('1 file of a kind without text').click();
  await user.see('call.mp3 is sound or video');
  await user.press('Show');
  expect(await files().innerText()).toMatch(/^broken.docx\s+broken.docx .{20}/);
  await user.look('documents-troubled');
  await user.press('Show all');
  expect(await files().getByRole('listitem').count()).toBe(50);
});

test('a text of megabytes is shown a part at a time, and words are found in it', async () => {
  await page.getByLabel('Filter the files').fill('LEDG');
  await page.getByRole('button', { name: /^ledger.txt/ }).click();
  await user.see('Entry 0 of the ledger');
  await page.getByLabel('Find in this file').fill('tenant  PAYS');
  await page.keyboard.press('Enter');
  expect(await viewer().locator('mark').textContent()).toBe('tenant pays');
  await user.expectInSight(viewer().locator('mark'));
  const shown = await page.locator('[data-text=page]').textContent();
  expect([shown.includes(MARKUP), shown.length < 10_000]).toEqual([true, true]);
  await user.look('documents-text');
  await page.keyboard.press('Escape');
  await page.getByLabel('Filter the files').fill('');
});

test('each mode has its time or its refusal, and a search that finds nothing says how little it read', async () => {
  await finished(api.models.import({ path: model }));
  await page.reload();
  await question().fill('Who repairs the roof?');
  await user.see(/Search, about \d+ sec\. The text is too long/);
  await user.press('Read: Auto');
  expect(await page.getByRole('radio', { name: /^Whole .*Not possible/ }).isDisabled()).toBe(true);
  await page.getByRole('radio', { name: /^Sweep .*about \d/ }).waitFor();
  await user.look('documents-modes');
  await user.press('Ask');
  await user.see(/^Not found: no passage matches/);
  await user.see('Read 0% of the text');
  await page.locator('summary', { hasText: 'Not read in full' }).click();
  await page.getByRole('region', { name: 'What was read' }).getByRole('listitem').getByText('broken.docx').waitFor();
  await user.look('documents-not-found');
});

test('the offered sweep goes on behind other screens with the machine awake, and stopping it gives the answer so far', async () => {
  await page.getByRole('button', { name: /^Read everything \(about/ }).click();
  await user.see(/^Reading: \d/);
  await user.menu('models');
  await page.reload();
  await user.press('Who repairs the roof?', page.getByRole('navigation'));
  await user.see(/^Reading: \d/);
  expect(await isKeptAwake()).toBe(true);
  await user.look('documents-reading');
  await user.press('Stop answering');
  await user.see(/^Stopped\. This is the answer from/);
  await user.look('documents-stopped');
  expect([await isKeptAwake(), user.errors]).toEqual([false, []]);
});

test('after a quit the question is offered and read on from where it was, and a killed worker is explained', async () => {
  const [{ answer }] = (await latestThread()).turns;
  await user.press('Read on');
  await user.press('New question');
  await user.app.close();
  await start();
  await user.see('A question was interrupted');
  await user.look('documents-interrupted');
  await user.press('Read on');
  await user.see(/^Reading: \d/);
  const read = await page.getByRole('img', { name: /was read/ }).getAttribute('aria-label');
  expect(parseFloat(read)).toBeGreaterThanOrEqual(parseFloat(share(answer.coverage)));
  await user.killWorkers();
  await user.see('The worker was killed');
  await user.look('documents-failed');
});

test('ticked files limit a question, a row for each is saved as a spreadsheet, and a follow-up carries its history', async () => {
  await user.app.evaluate(({ BrowserWindow, Notification }) => {
    BrowserWindow.getFocusedWindow = () => null;
    Notification.isSupported = () => true;
    Notification.prototype.show = function () {
      globalThis.notified = [this.title, this.body];
    };
  });
  await user.press('New question');
  for (const n of [1, 2]) await page.getByLabel(`Ask only lease-${n}.txt`).check();
  await user.see('Only 2 of 61 files');
  await page.getByLabel('One row for each file').check();
  await ask('When is the rent due?', 'Auto');
  await user.see('Read all of the text');
  expect(await page.getByRole('rowheader').allTextContents()).toEqual(['lease-1.txt', 'lease-2.txt']);
  expect(await user.app.evaluate(() => globalThis.notified)).toEqual(['The answer is ready', 'When is the rent due?']);
  const csv = path.join(scratchFolder(), 'rows.csv');
  await user.willChoose(csv);
  await user.press('Save as a spreadsheet');
  await expect.poll(() => existsSync(csv) && readFileSync(csv, 'utf8'), PATIENCE).toMatch(/lease-1[^]*lease-2/);

  await page.getByRole('checkbox', { name: 'One row for each file' }).uncheck();
  await ask('And to whom?', 'Memory');
  await page.getByText('The memory at the end').click(PATIENCE);
  await user.look('documents-memory');
  const [first, second] = (await latestThread()).turns;
  expect(second.request).toMatchObject({
    history: [{ question: 'When is the rent due?', answer: first.answer.answer }],
    files: [inFolder('lease-1.txt'), inFolder('lease-2.txt')],
  });
});

test('a marker opens its passage, markup stays text, and a file that has changed since is said to have', async () => {
  const { library, turns } = await latestThread();
  const citations = [];
  for (const name of ['lease-1.txt', 'ledger.txt']) {
    const { file, text, version } = await finished(api.documents.text({ file: inFolder(name) }));
    const start = text.indexOf(CLAUSE);
    citations.push({ file, name, version, start, end: start + CLAUSE.length, quote: CLAUSE });
  }
  const cells = Array.from({ length: 120 }, (_, n) => ({ read: Number(n < 100), evidence: n % 70 === 3 }));
  const answer = {
    ...turns[0].answer,
    ...{ answer: `On the first [1][2], says ${MARKUP} [3].`, found: true, reasoning: 'Let me see.', citations },
    coverage: 100 / 120,
    strip: { cells, documents: [0, 0.2].map((from) => ({ name: 'a', from })), coverage: 100 / 120 },
    rows: undefined,
    items: citations.map((_, n) => ({ text: `The first of the month ${MARKUP}`, citations: [n] })),
  };
  await threadsIn(workspace, library).save('cited', { title: 'Cited', turns: [{ ...turns[0], answer }] });
  await page.reload();
  await choose('Questions');
  await user.press('Cited');
  const text = page.locator('[data-text=answer]');
  await expect.poll(() => text.textContent(), PATIENCE).toBe(`On the first 12, says ${MARKUP} [3].`);
  await user.look('documents-answer');
  await user.press('Source 2: ledger.txt', text);
  expect([await viewer().locator('mark').textContent(), await page.locator('main img').count()]).toEqual([CLAUSE, 0]);
  await user.expectInSight(viewer().locator('mark'));

  writeFileSync(inFolder('lease-1.txt'), 'The lease was ended.');
  await user.press('Source 1: lease-1.txt', text);
  await user.see('This file has changed since');
  await user.look('documents-changed');
  await user.press('Close the viewer');
});

test('the check for offline names what it could not fetch', async () => {
  await user.press('New library');
  await dialog().getByLabel('Name').fill('leases');
  await user.press('Create', dialog());
  await dialog().getByText('There is already a library').waitFor();
  await dialog().getByLabel('Name').fill('Notes');
  await user.press('Create', dialog());
  await user.see('No documents yet');
  await user.willChoose(scratchFile('notes.md', entries.slice(0, 400).join('\n')), inFolder('lease-2.txt'));
  await user.press('Add files…');
  await user.see(/^2 files/);
  await user.press('Take lease-2.txt out');
  await user.see(/^1 file ·/);
  await user.press('Ready for offline…');
  await user.press('Get ready', dialog());
  await dialog().getByRole('button', { name: 'Try again' }).waitFor(PATIENCE);
  expect(await dialog().getByRole('alert').allTextContents()).toEqual([expect.stringMatching(/Hub/)]);
  await user.look('documents-offline');
  await user.press('Close', dialog());
});

test('a model on a server sweeps the library, and an address with a key in it is not stored', async () => {
  const server = await mockServer(({ messages, response_format: isChoice }) => {
    const found = messages.at(-1).content.match(/The key lies .*?\./g) ?? [];
    return isChoice ? JSON.stringify({ sentences: found }) : found.length > 0 ? 'Under the mat' : 'Not stated';
  });
  await user.drop(scratchFile('key.txt', 'It rained all day. The key lies under the mat. Nobody came.'));
  await user.see(/^2 files ·/);
  await user.press('Use a server');
  await user.see('Type the address');
  const address = page.getByLabel('Model’s address');
  await address.fill(`${server.url}?key=secret`);
  await ask('Where is the key?', 'Sweep');
  await user.see('may hold no password');
  const [{ id: library }] = (await api.libraries.list()).filter(({ name }) => name === 'Notes');
  const saved = await Promise.all(
    (await api.threads.list({ library })).map(({ id: thread }) => api.threads.open({ library, thread })),
  );
  expect(JSON.stringify(saved)).not.toContain('secret');

  await address.fill(server.address);
  await user.see('All the text is sent to the server');
  await user.press('Read: Sweep');
  expect(await page.getByRole('radio', { name: /^Search .*Not possible/ }).isDisabled()).toBe(true);
  await user.look('documents-server-modes');
  await user.press('Ask');
  await user.see('The key lies under the mat.');
  await user.see('small on a server');
  await user.look('documents-server');
  await user.press('New question');
  await user.press('Use a model here');
  expect(await page.getByRole('combobox', { name: 'Model' }).inputValue()).toMatch(/^tiny/);
});

test('a reader is trained on a library, and its run is opened', async () => {
  await user.press('Train a reader…');
  await user.look('documents-train');
  await user.press('Start training', dialog());
  await user.press('Pause');
  await user.expectStatus('Paused');
  const [{ run }] = (await api.runs.list()).runs;
  expect((await api.runs.show({ run })).recipe).toMatchObject({ agent: 'memory' });
});

test('a library is renamed, and deleting one takes its questions and leaves its files', async () => {
  await user.menu('documents');
  await page.getByLabel('Library that is shown').selectOption('Leases');
  await user.press('Rename the library');
  await page.keyboard.type('<b>Old</b>');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: '<b>Old</b>' }).waitFor();
  const { library } = await latestThread();
  await user.press('Delete the library');
  await user.press('Delete', dialog());
  await user.see('Ask “Notes”');
  expect([await api.threads.list({ library }), existsSync(inFolder('ledger.txt'))]).toEqual([[], true]);
  expect(user.errors).toEqual([]);
});
