// The Serve screen, called by the official client.
import { afterAll, expect, test, vi } from 'vitest';
import { whetstoneIn } from '../support/command.js';
import { scratchFolder } from '../support/scratch.ts';
import { asks, clientOf, recitingModel } from '../support/serving.ts';
import { launch, PATIENCE } from './driver.ts';

const whetstone = whetstoneIn(scratchFolder());
const { name: model } = await whetstone.json('models', 'import', await recitingModel([['\n', 'Hello ', 'there']]));
const user = await launch(whetstone.env);
const { app, page, press, see, look } = user;
afterAll(() => app.close());

async function copied(button) {
  await app.evaluate(({ clipboard }) => clipboard.clear());
  await press(button);
  return vi.waitUntil(() => app.evaluate(({ clipboard }) => clipboard.readText()), PATIENCE);
}

test('the switch serves a model at the address and with the key that it shows', async () => {
  await see('Run the sample');
  await user.menu('serving');
  await see('Nothing listens while this is off.');
  await page.getByLabel('Port').fill('0');
  await page.getByLabel('Port').blur();
  await page.getByRole('switch').click();
  await see(/^http:\/\/127\.0\.0\.1:\d+\/v1$/);
  const [url, key] = [await copied('Copy address'), await copied('Copy key')];
  expect(await page.getByRole('main').textContent()).not.toContain(key);
  expect(await copied('Copy example')).toContain(
    `curl ${url}/chat/completions \\\n  -H 'Authorization: Bearer ${key}'`,
  );

  const ask = (more) => clientOf(url, key).chat.completions.create({ model, messages: asks('Hi'), ...more });
  expect((await ask()).choices[0].message.content).toBe('Hello there');
  await expect(ask({ logprobs: true })).rejects.toThrow('400');
  await see('logprobs is not supported');
  await look('serving');
  await user.scrollToEnd();
  await look('serving-requests');

  await page.getByRole('switch').click();
  await see('Nothing listens while this is off.');
  await expect(ask()).rejects.toThrow('Connection error');
  expect(user.errors).toEqual([]);
});
