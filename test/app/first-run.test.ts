// From the first launch to a tuned model in another program, on a real model from the Hub.
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { llamaServer } from '../reference/peers.js';
import { ROOT, whetstoneIn } from '../support/command.js';
import { scratchFolder } from '../support/scratch.ts';
import { launch, PATIENCE } from './driver.ts';

const whetstone = whetstoneIn(scratchFolder());
const user = await launch(whetstone.env);
const { app, page, press, see, look, expectStatus, expectMoreSteps } = user;
afterAll(() => app.close());

/** From Debian's package debian-history. */
const DEBIAN_HISTORY = '/usr/share/doc/debian-history/docs/project-history.en.pdf';
const exported = path.join(scratchFolder(), 'tickets.gguf');

test('a spreadsheet is understood, a model is downloaded, and the cost is known before the start', async () => {
  await press('Continue');
  await user.drop(path.join(ROOT, 'resources', 'samples', 'tickets-train.csv'));
  await see('120 usable examples');
  await look('real-data');
  await press('Continue');
  await look('real-model');
  await page.getByRole('radio', { name: /^SmolLM2 135M/ }).check();
  await press('Download and continue');
  await see(/^Downloading/);
  await look('real-download');
  await see(/about \d+ (sec|min)/);
  await look('real-review');
});

test('killing the worker mid-run leaves the window alive and the run resumable', async () => {
  await press('Start training');
  await expectMoreSteps(11);
  await look('real-training');
  await user.killWorkers();
  await expectStatus('Failed');
  await press('Resume');
  await expectStatus('Training');
  await expectStatus('Complete');
});

test('the result page shows that the model is better, and it is exported', async () => {
  await see('The tuned model is better');
  await look('real-result');
  await page.getByRole('heading', { name: 'Side by side' }).evaluate((heading) => heading.scrollIntoView());
  await look('real-rows');
  await press('Train');
  await user.scrollToEnd();
  await look('real-samples');
  await user.willChoose(exported);
  await press('Export…');
  await look('real-export');
  await press('Export…', page.getByRole('dialog'));
  await page.getByText('Loaded again and checked').waitFor(PATIENCE);
  await look('real-exported');
  expect(user.errors).toEqual([]);
});

test('a PDF is dropped in and asked, and its citation opens the passage, highlighted on its page', async () => {
  await page.reload();
  await user.menu('documents');
  await user.drop(DEBIAN_HISTORY);
  await see(/^\d+ pages/);
  await press('Read: Auto');
  await page.getByRole('radio', { name: /^Search/ }).check();
  await page.getByLabel('Question', { exact: true }).fill('When was the Debian Project officially founded?');
  await page.keyboard.press('Enter');
  await see(/^Read \d.* of the text/);
  expect(await page.locator('[data-text=answer]').textContent()).toContain('1993');
  await look('real-answer');

  const source = page.getByRole('list', { name: 'Sources' }).getByRole('button').filter({ hasText: 'August 16' });
  const [, number] = /page (\d+)/.exec(await source.first().textContent());
  await source.first().click();
  const sheet = page.getByRole('document', { name: `Page ${number}` });
  await sheet.locator('img + mark').waitFor(PATIENCE);
  expect(
    await sheet.locator('img').evaluate(async (image) => (await image.decode(), image.naturalWidth)),
  ).toBeGreaterThan(500);
  await user.expectInSight(sheet.locator('img + mark'));
  await look('real-passage');
  await page.getByRole('radio', { name: 'Text' }).check();
  expect(await sheet.locator('mark').textContent()).toMatch(/founded by Ian Murdock on August 16th, 1993/);
  await user.expectInSight(sheet.locator('mark'));
  expect(user.errors).toEqual([]);
});

test("stock llama.cpp, given only the file and each user's message, gives the tuned answers", async () => {
  const [{ run }] = (await whetstone.json('runs', 'list')).runs;
  const { rows } = await whetstone.json('runs', 'result', run);
  const server = await llamaServer(exported);
  try {
    let same = 0;
    for (const { prompt, tuned } of rows) {
      const request = { messages: [{ role: 'user', content: prompt }], temperature: 0, max_tokens: 8 };
      const { choices } = await server.post('/v1/chat/completions', request);
      same += Number(choices[0].message.content === tuned.output);
    }
    console.log(`llama-server gave ${same} of the app's ${rows.length} answers.`);
    // Rounding the fused weights may tip a close call.
    expect(same / rows.length).toBeGreaterThan(0.9);
  } finally {
    await server.stop();
  }
});
