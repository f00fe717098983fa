import { afterEach, expect, test, vi } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { parseServer } from '../../../../electron/lab/chat/server-address.ts';
import { ServerModel } from '../../../../electron/lab/chat/server-model.ts';
import { requestChunks } from '../../../../electron/lab/chat/server-stream.ts';
import { delta, mockServer, refuse, stream } from '../../../support/mock-server.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';

const messages = [{ role: 'user', content: 'Hello' }];
const ask = (server, options = {}) =>
  new ServerModel(parseServer(server.address), { thinking: 'off' }, undefined, [0, 0]).reply({ messages }, options);

afterEach(() => vi.unstubAllEnvs());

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
    return count === 2 ? stream(response, delta({ content: 'H' }, 'abort')) : 'Hi';
  });
  expect((await ask(flaky)).text).toBe('Hi');
  const dead = await mockServer((_, response) => void response.destroy());
  await expect(ask(dead)).rejects.toThrow(/does not answer/);
  expect(dead.requests).toHaveLength(3);
});

test('text that a reader has seen is not shown twice, nor joined to another reply', async () => {
  const goingOnWith = (text) =>
    mockServer((_, response, count) => (count === 1 ? stream(response, delta({ content: 'Hel' })) : text));
  const shown = [];
  const reply = await ask(await goingOnWith('Hello'), { onText: (_, text) => shown.push(text) });
  expect([reply.text, shown]).toEqual(['Hello', ['Hel', 'lo']]);
  for (const other of ['Good day', 'He'])
    await expect(ask(await goingOnWith(other), { onText: () => undefined })).rejects.toThrow(/began another/);
});

test('tool calls are put back into the text, streamed or whole', async () => {
  const piece = (index, fields) => delta({ content: null, tool_calls: [{ index, function: fields }] });
  const pieces = [
    piece(0, { name: 'add' }),
    piece(0, { arguments: '{"a":' }),
    piece(1, { name: 'now', arguments: '' }),
  ];
  const streaming = await mockServer((_, response) =>
    stream(
      response,
      delta({ content: 'Wait.' }),
      ...pieces,
      piece(0, { arguments: '[1,2]}' }),
      delta({}, 'tool_calls'),
    ),
  );
  const calls = [{ function: { name: 'add', arguments: '{"a":[1,2]}' } }, { function: { name: 'now', arguments: {} } }];
  const choices = [{ message: { content: 'Wait.', tool_calls: calls }, finish_reason: 'tool_calls' }];
  const whole = await mockServer((_, response) => void response.end(JSON.stringify({ choices })));
  for (const server of [streaming, whole])
    expect((await ask(server)).text).toBe(
      'Wait.\n<tool_call>\n{"name": "add", "arguments": {"a": [1, 2]}}\n</tool_call>\n<tool_call>\n{"name": "now", "arguments": {}}\n</tool_call>',
    );
});

test('an earlier call and its result are tied by an id', async () => {
  const server = await mockServer(() => '3');
  const call = { type: 'function', function: { name: 'add', arguments: { a: 1 } } };
  const history = [...messages, { role: 'assistant', content: '', tool_calls: [call] }, { role: 'tool', content: '3' }];
  await new ServerModel(parseServer(server.address), {}).reply({ messages: history }, {});
  const [, { tool_calls: calls }, result] = server.requests[0].body.messages;
  expect(calls).toMatchObject([{ id: expect.any(String), function: { arguments: '{"a":1}' } }]);
  expect(result.tool_call_id).toBe(calls[0].id);
});

test("a grammar is sent in llama-server's field and in vLLM's, and left out where it is refused", async () => {
  const step = { soFar: [], stops: [], grammar: 'root ::= "a"' };
  const server = await mockServer((body, response) =>
    body.structured_outputs ? refuse(response, 400, 'Invalid grammar specification.') : 'free',
  );
  expect((await ask(server, { step })).text).toBe('free');
  expect(server.requests[0].body).toMatchObject({
    grammar: step.grammar,
    structured_outputs: { grammar: step.grammar },
  });
});

test.each([
  (response) => void response.writeHead(400).end(JSON.stringify({ object: 'error', message: 'too long', code: 400 })),
  (response) => stream(response, { error: { message: 'too long', code: 400 } }),
])("vLLM's refusal of a prompt is not tried again (%#)", async (respond) => {
  const server = await mockServer((_, response) => respond(response));
  await expect(ask(server)).rejects.toMatchObject({ reason: 'too long' });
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
  [(response) => void response.writeHead(307, { location: '/elsewhere' }).end(), /redirects \(status 307/],
  [(response) => refuse(response, 402, 'No credits'), /takes no requests \(No credits/],
])('a lasting fault is reported at once (%#)', async (respond, message) => {
  vi.stubEnv('WHETSTONE_API_KEY', 'open-sesame');
  const server = await mockServer((_, response) => respond(response));
  await expect(ask(server)).rejects.toThrow(message);
  expect(server.requests).toHaveLength(1);
});

test('a silent server is given up on, and a stop does not wait for it', async () => {
  const server = await mockServer(() => undefined);
  await expect(requestChunks({ url: server.url, timeout: 0.05 }, {}).next()).rejects.toThrow(/said nothing/);
  const stop = new AbortController();
  const reply = ask(server, { signal: stop.signal });
  stop.abort();
  await expect(reply).rejects.toMatchObject({ name: 'AbortError' });
});

test('a server without TLS behind https is named as that', async () => {
  const address = (await mockServer(() => 'Hi')).address.replace('http:', 'https:');
  await expect(ask({ address })).rejects.toThrow('gives no trusted connection');
});

test('comments do not stretch a timeout that was set', async () => {
  const { url } = await mockServer((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const pinging = setInterval(() => response.write(': ping\n\n'), 10);
    response.on('close', () => clearInterval(pinging));
  });
  await expect(requestChunks({ url, timeout: 0.2 }, {}).next()).rejects.toThrow('said nothing for 0.2 s');
});

test('a notice tells of a field that the server does not take', async () => {
  const { address } = await mockServer((body, response) =>
    body.chat_template_kwargs ? refuse(response, 400, 'Unknown chat_template_kwargs') : 'Hi',
  );
  const job = recordingContext();
  await new ServerModel(parseServer(address), { thinking: 'off' }, job).reply({ messages }, {});
  expect(job.events).toMatchObject([{ message: expect.stringContaining('thinks or not as it likes') }]);
});
