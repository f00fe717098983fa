import { afterEach, expect, test, vi } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { parseServer } from '../../../../electron/lab/chat/server-address.ts';
import { ServerModel } from '../../../../electron/lab/chat/server-model.ts';
import { requestChunks } from '../../../../electron/lab/chat/server-stream.ts';
import { delta, mockServer, refuse, stream } from '../../../support/mock-server.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';

const messages = [{ role: 'user', content: 'Hello' }];
const ask = (server, options = {}) =>
  new ServerModel(parseServer(server.address), { thinking: 'off' }, [0, 0]).reply({ messages }, options);

afterEach(() => vi.unstubAllEnvs());

test('an address gives a route and a name, and may hold no secret', () => {
  expect(parseServer('http://host:1/v1/#org/name:q4')).toMatchObject({ url: 'http://host:1/v1', model: 'org/name:q4' });
  expect(parseServer('https://host')).toMatchObject({ url: 'https://host/v1', model: undefined });
  for (const text of ['http://me:secret@host/v1', 'http://host/v1?key=secret'])
    expect(() => parseServer(text)).toThrow(/^(?!.*secret).*WHETSTONE_API_KEY/);
  expect(() => parseServer('http://')).toThrow(/cannot be read/);
});

test("a chat streams a server's reasoning and answer apart", async () => {
  vi.stubEnv('WHETSTONE_API_KEY', 'open-sesame');
  const server = await mockServer((_, response) =>
    stream(
      response,
      delta({ reasoning_content: 'Hm.' }),
      delta({ content: 'Hi' }),
      delta({ content: ' é' }, 'length'),
      { choices: [], usage: { completion_tokens: 7 } },
    ),
  );
  const { api } = createService({ workspace: { root: scratchFolder() } });
  const parts = [];
  const reply = await finished(api.chat({ model: server.address, messages, system: 'Be brief.' }), ({ part }) =>
    parts.push(part),
  );
  expect(reply).toEqual({ text: 'Hi é', reasoning: 'Hm.', cutOff: true, tokens: 7 });
  expect(parts).toEqual(['reasoning', 'answer', 'answer']);
  expect(server.requests).toMatchObject([
    {
      route: '/v1/chat/completions',
      key: 'Bearer open-sesame',
      body: { messages: [{ content: 'Be brief.' }, ...messages] },
    },
  ]);
  await expect(finished(api.models.export({ model: server.address, format: 'gguf' }))).rejects.toThrow(/needs weights/);
});

test('a server that does not stream, and leaves the reasoning in the text, is understood', async () => {
  const choices = [{ message: { content: '<think>Hm</think>\n\nHi' }, finish_reason: 'stop' }];
  const server = await mockServer((_, response) => void response.end(JSON.stringify({ choices })));
  expect(await ask(server)).toMatchObject({ text: 'Hi', reasoning: 'Hm', cutOff: false });
});

test('passing faults are tried again, a few times', async () => {
  const flaky = await mockServer((_, response, count) => {
    if (count === 1) return refuse(response, 503, 'loading');
    return count === 2 ? stream(response, delta({ content: 'H' })) : 'Hi';
  });
  expect((await ask(flaky)).text).toBe('Hi');
  const dead = await mockServer((_, response) => void response.destroy());
  await expect(ask(dead)).rejects.toThrow(/does not answer/);
  expect(dead.requests).toHaveLength(3);
});

test('text that a reader has seen is not sent twice', async () => {
  const server = await mockServer((_, response) => stream(response, delta({ content: 'H' })));
  await expect(ask(server, { onText: () => undefined })).rejects.toThrow(/broke off/);
  expect(server.requests).toHaveLength(1);
});

test('fields that a server does not know are left out', async () => {
  const server = await mockServer((body, response) => {
    const unknown = ['chat_template_kwargs', 'max_tokens'].find((field) => field in body);
    return unknown ? refuse(response, 400, `Unsupported parameter: ${unknown}`) : `${body.max_completion_tokens}`;
  });
  expect((await ask(server, { maxNewTokens: 9 })).text).toBe('9');
});

test.each([
  [(response) => refuse(response, 401, 'open-sesame is wrong'), /refused access \(… is wrong\)/],
  [(response) => void response.end('<html>'), /does not speak OpenAI's protocol/],
  [(response) => void response.writeHead(307, { location: '/elsewhere' }).end(), /status 307/],
])('a lasting fault is reported at once (%#)', async (respond, message) => {
  vi.stubEnv('WHETSTONE_API_KEY', 'open-sesame');
  const server = await mockServer((_, response) => respond(response));
  await expect(ask(server)).rejects.toThrow(message);
  expect(server.requests).toHaveLength(1);
});

test('a silent server is given up on, and a stop does not wait for it', async () => {
  const server = await mockServer(() => undefined);
  await expect(requestChunks(server.url, {}, undefined, 0.05).next()).rejects.toThrow(/said nothing/);
  const stop = new AbortController();
  const reply = ask(server, { signal: stop.signal });
  stop.abort();
  await expect(reply).rejects.toMatchObject({ name: 'AbortError' });
});
