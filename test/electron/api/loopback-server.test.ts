import { once } from 'node:events';
import { request } from 'node:http';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/fetch';
import { afterAll, expect, test } from 'vitest';
import { serveOnLoopback } from '../../../electron/api/loopback-server.ts';
import { createService } from '../../../electron/api/service.ts';
import { scratchFile, scratchFolder } from '../../support/scratch.ts';

const service = createService({ workspace: { root: scratchFolder() } });
const { url, token, close } = await serveOnLoopback(service, 0);
afterAll(close);

const authorization = `Bearer ${token}`;
const api = createORPCClient(new RPCLink({ url: `${url}/rpc`, headers: { authorization } }));

async function ask(path, headers = {}, method = 'POST') {
  const [response] = await once(request(url, { path, method, headers }).end(), 'response');
  return response.resume();
}

test.each([
  ['its token', { authorization }, 200],
  ['its token from its own page', { authorization, origin: url }, 200],
  ['no token', {}, 401],
  ['a wrong token', { authorization: 'Bearer no' }, 401],
  ["another site's origin", { authorization, origin: 'https://elsewhere.example' }, 403],
  ['another name for this address', { authorization, host: `elsewhere.example:${new URL(url).port}` }, 403],
])('a call with %s', async (_, headers, status) =>
  expect((await ask('/rpc/runs/list', headers)).statusCode).toBe(status),
);

test('the page comes with a strict policy, and no other file does at all', async () => {
  expect((await ask('/', {}, 'GET')).headers['content-security-policy']).toContain("default-src 'none'");
  for (const path of ['/../electron/cli/main.js', '/assets/..%2f..%2felectron/cli/main.js']) {
    expect((await ask(path, {}, 'GET')).statusCode).toBe(404);
  }
});

test('a job streams to its result, and its failure arrives in plain words', async () => {
  const job = await api.data.check({ data: scratchFile('a.csv', 'prompt,answer\na,b\n') });
  expect(await job.next()).toMatchObject({ done: true, value: { usable: 1 } });
  await expect((await api.data.check({ data: 'absent.csv' })).next()).rejects.toThrow(
    'absent.csv does not exist; check the path.',
  );
  await expect(api.runs.train({ model: 'm', data: 'd', rank: 0 })).rejects.toThrow('--rank must be at least 1.');
});

test('a taken port is named', () =>
  expect(serveOnLoopback(service, Number(new URL(url).port))).rejects.toThrow('is taken'));
