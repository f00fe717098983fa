import { statSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { whetstoneIn } from '../../../support/command.js';
import { scratchFolder } from '../../../support/scratch.ts';
import { clientOf } from '../../../support/serving.ts';

async function launch(root) {
  const service = createService({ workspace: { root } });
  onTestFinished(() => service.close());
  await service.openai.resume();
  const { status, change } = service.api.serving;
  return { status, change, quit: () => service.close() };
}

const statusAt = async (url, key) =>
  (
    await clientOf(url, key)
      .models.list()
      .asResponse()
      .catch((error) => error)
  ).status;

test('the switch stays as it was left, and the key only if it is kept', async () => {
  const root = scratchFolder();
  const first = await launch(root);
  expect(await first.status()).toMatchObject({ on: false, urls: [], network: false });
  const before = await first.change({ on: true, port: 0 });
  expect(await statusAt(before.urls[0], before.key)).toBe(200);
  await first.quit();

  const second = await launch(root);
  const { urls, key } = await second.change({ keepKey: true });
  expect([await statusAt(urls[0], before.key), await statusAt(urls[0], key)]).toEqual([401, 200]);
  expect(statSync(path.join(root, 'serving.json')).mode & 0o077).toBe(0);
  await second.quit();

  const third = await launch(root);
  const [url] = (await third.status()).urls;
  expect(await statusAt(url, key)).toBe(200);
  const renewed = await third.change({ renewKey: true });
  expect([await statusAt(url, key), await statusAt(url, renewed.key)]).toEqual([401, 200]);
  await third.change({ on: false });
  await expect(clientOf(url, renewed.key).models.list()).rejects.toThrow('Connection error');
});

test('a taken port leaves the switch off, and says so', async () => {
  const [one, other] = [await launch(scratchFolder()), await launch(scratchFolder())];
  const { port } = new URL((await one.change({ on: true, port: 0 })).urls[0]);
  await expect(other.change({ on: true, port: Number(port) })).rejects.toThrow(`Port ${port} is taken`);
  expect(await other.status()).toMatchObject({ on: false, urls: [] });
});

test('at another address the command offers the API with its key, and nothing else', async () => {
  const root = scratchFolder();
  const { key: kept } = await (await launch(root)).change({ keepKey: true });
  const serving = whetstoneIn(root).start('serve', '--host', '0.0.0.0', '--keep-key', '--json');
  onTestFinished(async () => {
    serving.signalGroup('SIGINT');
    expect((await serving.ended).code).toBe(0);
  });
  const { url, token, api, key } = JSON.parse((await serving.printed(/\{.*\}/))[0]);
  expect([key, await statusAt(api, key), await statusAt(api, token)]).toEqual([kept, 200, 401]);
  const pageAt = async (address) =>
    (await fetch(new URL('/', address), { headers: { authorization: `Bearer ${key}` } })).status;
  expect([await pageAt(url), await pageAt(api)]).toEqual([200, 404]);
});
