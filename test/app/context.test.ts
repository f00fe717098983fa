// The Long context screen, on a tiny random model, and on a stand-in server that forgets the start of long texts.
import { afterAll, expect, test } from 'vitest';
import { whetstoneIn } from '../support/command.js';
import { mockServer } from '../support/mock-server.ts';
import { forgetful } from '../support/puzzle-solver.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, PATIENCE } from './driver.ts';

const whetstone = whetstoneIn(scratchFolder());
await whetstone.json('models', 'import', await tinyGguf({ architecture: 'llama', sizes: { contextLength: 1024 } }));
const user = await launch(whetstone.env);
const { app, page, press, see, look } = user;
afterAll(() => app.close());

test('a test is planned, run and deleted', async () => {
  await see('Run the sample');
  await user.menu('context');
  await see('Trained to 1,024 tokens');
  await see('Dual chunk attention, sparse prefill, F16 cache');
  await see(/^\d+ prompts of 1,024 to/);
  await look('context-setup');
  await page.getByText('More settings').click();
  await page.getByLabel('Extension').selectOption('YaRN');
  await see('YaRN x2, F16 cache');
  for (const box of await page.getByRole('checkbox', { disabled: false }).all())
    await box.setChecked(/ (1,024|2,048) /.test(await box.getAttribute('aria-label')));
  await page.getByLabel('Depths').fill('2');
  await see('8 prompts of 1,024 to 2,048 tokens');
  await look('context-settings');
  await press('Start the test');
  await see('Complete: 8 of 8 prompts');
  await see('Effective length: under 1,024 tokens');
  await see('From 2,048 tokens: YaRN x2');
  await press('Delete…');
  await press('Delete', page.getByRole('dialog'));
  await see('Start the test');
  expect(await whetstone.json('context', 'list')).toEqual({ tests: [] });
});

test("a terminal's test shows live, with its replies as text, and can be stopped and resumed here", async () => {
  const answer = forgetful(7000);
  const server = await mockServer((body, _, count) =>
    count === 52 || count > 55 ? undefined : `<b>${answer(body)}</b>`,
  );
  const flags = ['--lengths', '1k,2k,4k,8k,16k', '--tasks', 'passkey,niah_single_2,vt'];
  const command = whetstone.start('context', 'test', server.address, ...flags);
  await press(server.address);
  await see('Testing: 51 of 75 prompts');
  await page.getByRole('button', { name: 'Depth 100% (end), 4,096 tokens: 100%, above the bar' }).waitFor(PATIENCE);
  await press('Depth 0% (start), 4,096 tokens: 0%');
  await see('<b>I do not know.</b>');
  await look('context-test');
  await press('Stop');
  expect((await command.ended).stdout).toContain('stopped, 51 of 75');
  await press('Resume');
  await see('Testing: 54 of 75 prompts');
  await page.reload();
  await see(/Testing 8,192 tokens, about/);
  await page.getByLabel('Share that is tested').waitFor(PATIENCE);
  await look('context-resumed');
  await press('All tests');
  await see('Testing, 54 of 75');
  await see(/^\d+ prompts of/);
  await look('context-earlier');
});

test("chat's overrides choose its route, and are saved with the conversation", async () => {
  await user.menu('chat');
  await press('Settings');
  await page.getByText('Long conversations').click();
  await page.getByLabel('Extension').selectOption('YaRN');
  await page.getByLabel('Longest reply').fill('4');
  await page.getByLabel('Message').fill('Many words. '.repeat(100));
  await press('Send');
  await see('may miss things past that');
  await see('Answer again');
  await user.expectInSight(page.getByRole('button', { name: 'Answer again' }));
  await look('chat-long');
  await page.reload();
  await page.getByRole('button', { name: /^Many words/ }).click(PATIENCE);
  await press('Settings');
  await expect.poll(() => page.getByLabel('Extension').inputValue(), PATIENCE).toBe('yarn');
});

test('the composer names the route of Whole mode, and follows the overrides', async () => {
  await user.menu('documents');
  await see('Documents');
  await user.drop(scratchFile('long.txt', 'The ferry leaves at nine. '.repeat(500)));
  await press('Read: Auto');
  await see(/With dual chunk attention, sparse prefill, F16 cache\.\s+tiny was trained to 1,024 tokens/);
  await page.getByText('Long texts in Whole mode').click();

  await page.getByRole('combobox', { name: /^Sparse prefill/ }).selectOption('Off');
  await page.getByRole('radio', { name: /^Whole/ }).check();
  await page.getByLabel('Question', { exact: true }).fill('When does the ferry leave?');
  await see(/Whole, .*With dual chunk attention, F16 cache/s);
  await look('documents-route');
  expect(user.errors).toEqual([]);
});
