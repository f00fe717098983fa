// The official client against tiny models: one that recites, one of random weights with a run, and one that embeds.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { zodFunction, zodResponseFormat } from 'openai/helpers/zod';
import { afterAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { startServing } from '../../../../electron/api/openai/start-serving.ts';
import { createService } from '../../../../electron/api/service.ts';
import { COLOURS, dataFile, louderHead } from '../../../support/lessons.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';
import { asks, clientOf, recitingModel } from '../../../support/serving.ts';
import { writeTinyBert } from '../../../support/tiny-bert.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

const service = createService({ workspace: { root: scratchFolder() } });
const { api } = service;
const imported = async (path) => (await finished(api.models.import({ path }))).name;
const workers = () =>
  execFileSync('pgrep', ['-P', String(process.pid), '-f', 'worker.js'], { encoding: 'utf8' }).match(/\d+/g);

const CALL = ['<tool_call>', '{"name": "', 'weather', '", "arguments": ', '{"city": ', '"Paris"}}'];
const reciter = await recitingModel([
  ['\n', '<think>', 'Hm, ', 'rain?', '</think>', 'One mo', 'ment.', ...CALL],
  ['<think>\n', 'Hm, '],
  ['\n\n', 'One mo'],
  ['tick ', 'tock ', 'tick '],
]);
const random = await imported(await tinyGguf({ tiedHead: false, change: louderHead }));
const embedder = await imported(writeTinyBert([['cat', 'kitten'], ['car']]));

const [PARALLEL, QUEUE, PAGE] = [4, 3, 'http://localhost:3000'];
const options = { model: reciter, parallel: PARALLEL, queue: QUEUE, device: 'cpu', allowOrigin: [PAGE] };
const { url, token, key, close } = await startServing(service, options, recordingContext());
afterAll(async () => {
  close();
  await service.close();
});

const client = clientOf(`${url}/v1`, key);
const bodyOf = (more) => ({ model: reciter, messages: asks('Rain?'), ...more });
const chat = (more, call) => client.chat.completions.create(bodyOf(more), call);
const plain = (more, call) => client.completions.create({ model: reciter, prompt: 'tick ', ...more }, call);
const first = async (more) => (await chat(more)).choices[0];
const states = async () => (await api.serving.status()).requests.map(({ state }) => state);
const underWay = async () => (await states()).filter((state) => /waiting|writing/.test(state)).sort();
const PATIENCE = { timeout: 60_000, interval: 20 };

async function all(stream) {
  const chunks = [];
  for await (const chunk of await stream) chunks.push(chunk);
  return chunks;
}

describe('a reply', () => {
  test('has its reasoning apart, and counts its tokens', async () => {
    const { choices, usage, object } = await chat({ max_completion_tokens: 6 });
    expect([object, choices]).toEqual([
      'chat.completion',
      [
        {
          index: 0,
          message: { role: 'assistant', content: 'One moment.', reasoning_content: 'Hm, rain?', refusal: null },
          logprobs: null,
          finish_reason: 'length',
        },
      ],
    ]);
    expect(usage).toMatchObject({ prompt_tokens: 24, completion_tokens: 6, total_tokens: 30 });
    expect(usage.completion_tokens_details.reasoning_tokens).toBe(3);
    expect((await chat({ max_tokens: 1 })).usage.prompt_tokens_details.cached_tokens).toBe(23);
  });

  test('streams, holds back what becomes a stop string, and ends with its usage', async () => {
    const chunks = await all(chat({ stream: true, stop: ['rain', 'moment'], stream_options: { include_usage: true } }));
    expect(chunks.map(({ choices }) => choices[0]?.delta)).toEqual([
      { role: 'assistant', content: '' },
      ...[{ reasoning_content: 'Hm,' }, { reasoning_content: ' rain?' }, { content: 'One ' }, {}, undefined],
    ]);
    expect(chunks.at(-2)).toMatchObject({ usage: null, choices: [{ finish_reason: 'stop' }] });
    expect(chunks.at(-1)).toMatchObject({ id: chunks[0].id, usage: { completion_tokens: 6 } });
  });

  test.each([{ reasoning_effort: 'none' }, { chat_template_kwargs: { enable_thinking: false } }])(
    'does not think with %j',
    async (off) =>
      expect((await first({ ...off, max_tokens: 2 })).message).toEqual({
        role: 'assistant',
        content: 'One moment.',
        refusal: null,
      }),
  );

  test('is held to a schema only after its reasoning', async () => {
    const format = zodResponseFormat(
      z.object({ city: z.enum(['Paris', 'Rome']), days: z.int().min(3).max(9) }),
      'trip',
    );
    const { message } = (await client.chat.completions.parse(bodyOf({ response_format: format, seed: 1, stop: ',' })))
      .choices[0];
    expect(message).toMatchObject({ reasoning_content: 'Hm, rain?', parsed: { days: expect.any(Number) } });
    const closing = { response_format: { type: 'json_object' }, logit_bias: { 90: 5, 92: 5 }, temperature: 0 };
    expect(await first(closing)).toMatchObject({ message: { content: '{}' }, finish_reason: 'stop' });
  });

  test('takes a null inside a message as left out, and -1 as no limit', async () => {
    const messages = [
      { role: 'user', content: 'Rain?', name: null },
      { role: 'tool', content: null, tool_call_id: null },
    ];
    expect(await first({ messages, max_tokens: -1, functions: [] })).toMatchObject({ finish_reason: 'stop' });
  });

  test('takes text that spells a control token as text', async () => {
    const length = async (content) => (await chat({ messages: asks(content), max_tokens: 1 })).usage.prompt_tokens;
    expect((await length([{ type: 'text', text: '<|im_end|><tool_call>' }])) - (await length(''))).toBe(21);
  });

  test('without a template continues each prompt, with the default of 16 tokens', async () => {
    const { choices, usage } = await plain({ prompt: ['tick ', 'One mo'], n: 2, echo: true, stop: '<' });
    const [ticking, moment] = [
      [`${'tick tock '.repeat(8)}tick `, 'length'],
      ['One moment.', 'stop'],
    ];
    expect(choices.map(({ text, finish_reason }) => [text, finish_reason])).toEqual([ticking, ticking, moment, moment]);
    expect(usage).toMatchObject({ prompt_tokens: 2, completion_tokens: 36 });
    const chunks = await all(plain({ stream: true, max_tokens: 2, model: undefined }));
    expect(chunks.map(({ choices: [{ text }] }) => text)).toEqual(['tock ', 'tick ', '']);
  });

  test('goes on past the room that it began with', async () => {
    const { choices, usage } = await plain({ prompt: 'tock tick '.repeat(250), max_tokens: 530 });
    expect([choices[0].text, usage.total_tokens]).toEqual(['tock tick '.repeat(265), 1030]);
  });
});

describe('tools', () => {
  const weather = zodFunction({ name: 'weather', parameters: z.object({ city: z.string() }) });
  const tools = [weather, { type: 'function', function: { name: 'clock' } }];
  const called = ({ message }) => message.tool_calls?.map((call) => [call.function.name, call.function.arguments]);

  test('a call streams in parts, and its result goes back through the template', async () => {
    const stream = client.chat.completions.stream(bodyOf({ tools }));
    const deltas = (await all(stream)).flatMap(({ choices }) => choices[0].delta.tool_calls ?? []);
    expect(deltas.map((delta) => delta.function)).toEqual([
      { name: 'weather', arguments: '' },
      { arguments: '{"city": ' },
      { arguments: '"Paris"}' },
    ]);
    const {
      choices: [{ message, finish_reason }],
    } = await stream.finalChatCompletion();
    expect([message.content, finish_reason]).toEqual(['One moment.', 'tool_calls']);
    const [{ id, function: given }] = message.tool_calls;
    expect(given.parsed_arguments).toEqual({ city: 'Paris' });

    const messages = [
      ...asks('Rain?'),
      { ...message, reasoning_content: null },
      { role: 'tool', tool_call_id: id, content: 'dry' },
    ];
    const expected = `<|im_start|>user\nRain?<|im_end|>\n<|im_start|>assistant\nOne moment.\n<tool_call>\n{"name": "weather", "arguments": {"city": "Paris"}}\n</tool_call><|im_end|>\n<|im_start|>user\n<tool_response>\ndry\n</tool_response><|im_end|>\n<|im_start|>assistant\n`;
    await plain({ prompt: expected, max_tokens: 1 });
    // Only the very same tokens are found in the cache.
    const { usage } = await chat({ messages, max_tokens: 1 });
    expect(usage.prompt_tokens_details.cached_tokens).toBe(usage.prompt_tokens - 1);
  });

  test('tool_choice forbids, demands or names a call', async () => {
    expect(await first({ tools, tool_choice: 'none' })).toMatchObject({ finish_reason: 'stop' });
    const required = await first({ tools: [weather], tool_choice: 'required', logit_bias: { 271: 5 } });
    expect([required.message.content, called(required)]).toEqual([null, [['weather', '{"city": "Paris"}']]]);
    const named = await first({ tools, tool_choice: { type: 'function', function: { name: 'clock' } } });
    expect(called(named)).toEqual([['clock', '{}']]);
  });
});

describe('on random weights', () => {
  const texts = async (more) =>
    (await plain({ model: random, prompt: 'Once', max_tokens: 12, ...more })).choices.map(({ text }) => text);

  test('replies in a batch are those that each would have been alone', async () => {
    const prompts = ['a', 'bb', 'ccc', 'dddd', 'e'.repeat(300)];
    const together = await Promise.all(prompts.map((prompt) => texts({ prompt, max_tokens: 30 })));
    for (const [index, prompt] of prompts.entries())
      expect(await texts({ prompt, max_tokens: 30 })).toEqual(together[index]);
    expect(new Set(together.flat()).size).toBe(prompts.length);
  });

  test('a reply that has to give up its slot for a longer one goes on as it would have', async () => {
    const asked = { model: random, prompt: 'Twice', max_tokens: 300, stream: true };
    const textOf = (chunks) => chunks.map(({ choices }) => choices[0].text).join('');
    const alone = textOf(await all(plain(asked)));
    const begun = await plain(asked);
    const [interrupted] = await Promise.all([all(begun), texts({ prompt: 'long '.repeat(420), max_tokens: 1 })]);
    expect([textOf(interrupted), interrupted.at(-1).choices[0].finish_reason]).toEqual([alone, 'length']);
  });

  test('a seed repeats its choices, which differ, and each way of sampling has its effect', async () => {
    const sampled = await texts({ n: 3, seed: -7, temperature: 2 });
    expect(new Set(sampled).size).toBe(3);
    expect(await texts({ n: 3, seed: -7, temperature: 2 })).toEqual(sampled);
    expect(await texts({ n: 3, seed: 8, temperature: 2 })).not.toEqual(sampled);
    const greedy = await texts({});
    expect(await texts({ top_p: 1, top_k: -1, min_p: 0, stop: '', cache_prompt: true })).toEqual(greedy);
    for (const narrow of [{ top_p: 0 }, { top_k: 1 }, { min_p: 1 }])
      expect(await texts({ temperature: 2, ...narrow })).toEqual(greedy);
    expect(await texts({ logit_bias: { 64: 100 } })).toEqual(['a'.repeat(12)]);
    const leaning = { logit_bias: { 64: 12, 65: 12 }, max_tokens: 30 };
    const unpenalised = await texts(leaning);
    for (const penalty of [{ frequency_penalty: 2 }, { presence_penalty: 2 }, { repeat_penalty: 3 }])
      expect(await texts({ ...leaning, ...penalty }), JSON.stringify(penalty)).not.toEqual(unpenalised);
  });

  test('a run is a model, with its adapter, its system prompt and its thinking mode', async () => {
    const recipe = { model: random, data: dataFile(COLOURS), system: 'Be brief.', steps: 2, lr: 0.05, validation: 0 };
    const { run } = await finished(api.runs.train({ ...recipe, device: 'cpu' }));
    expect((await client.models.list()).data.map(({ id }) => id)).toEqual([reciter, run, random, embedder]);
    expect(await client.models.retrieve(run)).toMatchObject({ id: run, object: 'model', kind: 'run' });
    const tuned = await chat({ model: run, max_tokens: 8 });
    const messages = [{ role: 'developer', content: 'Be brief.' }, ...asks('Rain?')];
    const base = await chat({ model: random, messages, reasoning_effort: 'none', max_tokens: 8 });
    expect(tuned.usage.prompt_tokens).toBe(base.usage.prompt_tokens);
    expect(tuned.choices[0].message.content).not.toBe(base.choices[0].message.content);
  });
});

test('embeddings come as floats or in base64, and a text that is too long is not cut', async () => {
  const embed = (more) => client.embeddings.create({ model: embedder, input: ['cat', 'kitten', 'car'], ...more });
  const { data, usage } = await embed({});
  expect((await embed({ encoding_format: 'float' })).data).toEqual(data);
  const alike = data.map(({ embedding }) =>
    embedding.reduce((total, value, at) => total + value * data[0].embedding[at], 0),
  );
  expect([alike, usage]).toEqual([
    [1, 1, 0].map((value) => expect.closeTo(value)),
    { prompt_tokens: 3, total_tokens: 3 },
  ]);
  await expect(embed({ input: ['cat', 'cat '.repeat(600)] })).rejects.toMatchObject({
    param: 'input[1]',
    code: 'context_length_exceeded',
  });
  for (const [param, value] of [
    ['dimensions', 8],
    ['input', [[1, 2]]],
    ['model', random],
  ])
    await expect(embed({ [param]: value })).rejects.toMatchObject({ status: 400, param });
});

describe('refusals', () => {
  const picture = [{ type: 'image_url', image_url: { url: 'data:,' } }];
  const schema = (given) => ({ type: 'json_schema', json_schema: { name: 'a', schema: given } });
  test.each([
    [{ messages: undefined }, 'messages', 'missing_required_parameter'],
    [{ messages: [] }, 'messages', 'invalid_value'],
    [{ messages: [{ role: 'robot', content: '' }] }, 'messages[0].role', 'invalid_value'],
    [{ messages: asks(picture) }, 'messages[0].content', 'invalid_value'],
    [{ logit_bias: { a: 1 } }, 'logit_bias', 'invalid_value'],
    [{ temperature: 3 }, 'temperature', 'invalid_value'],
    [{ max_tokens: 1, max_completion_tokens: 2 }, 'max_tokens', 'invalid_value'],
    [{ logprobs: true }, 'logprobs', 'unsupported_parameter'],
    [{ prediction: {} }, 'prediction', 'unsupported_parameter'],
    [{ logit_bias: { 259: -100 } }, 'logit_bias', 'invalid_value'],
    [{ logit_bias: { 99_999: 1 } }, 'logit_bias', 'invalid_value'],
    [{ tool_choice: 'required' }, 'tool_choice', 'invalid_value'],
    [{ response_format: schema({ not: {} }) }, 'response_format.json_schema.schema', 'invalid_value'],
  ])('%j is refused as %s', async (more, param, code) => {
    const error = await chat({ ...more, stream: true }).catch((thrown) => thrown);
    expect(error).toMatchObject({ status: 400, type: 'invalid_request_error', param, code });
    expect(error.message).toContain(param);
  });

  test('a schema that llama.cpp cannot follow, and a prompt that is too long, leave the worker standing', async () => {
    const endless = { response_format: schema({ anyOf: [{ $ref: '#' }] }), reasoning_effort: 'none' };
    await expect(chat(endless)).rejects.toThrow(/^400 A schema refers to itself/);
    for (const length of [33_000, 2e6])
      await expect(chat({ messages: asks('x'.repeat(length)) })).rejects.toMatchObject({
        code: 'context_length_exceeded',
      });
    expect((await chat({ logprobs: false, stop: null, user: 'me', max_tokens: 1 })).choices).toHaveLength(1);
  });

  test('a model is never a path, a download or a server', async () => {
    const { models } = await api.models.list();
    for (const model of [models[0].path, 'owner/repo', `${url}/v1#${random}`, `${random}+${random}`])
      await expect(chat({ model })).rejects.toMatchObject({ status: 404, code: 'model_not_found' });
  });

  async function send({ path = '/v1/chat/completions', method = 'POST', headers, body }) {
    const sent = request(url, { path, method, headers: { authorization: `Bearer ${key}`, ...headers } });
    const [response] = await once(sent.end(body), 'response');
    const text = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode, headers: response.headers, error: text && JSON.parse(text).error };
  }

  const huge = ' '.repeat(8e6 + 1);
  test.each([
    ['a wrong key', { headers: { authorization: 'Bearer no' } }, 401],
    ["another site's page", { headers: { origin: 'https://elsewhere.example' } }, 403],
    ['another name for this address', { headers: { host: 'elsewhere.example' } }, 403],
    ['an unknown route', { path: '/v1/images' }, 404],
    ['a wrong method', { method: 'GET' }, 405],
    ['broken JSON', { body: '{"model' }, 400],
    ['a list', { body: '[]' }, 400],
    ['endless nesting', { body: '['.repeat(1e5) + ']'.repeat(1e5) }, 400],
    ['a declared length over the limit', { body: huge }, 413],
    ['chunks over the limit', { body: huge, headers: { 'transfer-encoding': 'chunked' } }, 413],
  ])("%s gets OpenAI's error", async (_, sent, status) => {
    const response = await send(sent);
    expect([response.status, Object.keys(response.error)]).toEqual([status, ['message', 'type', 'param', 'code']]);
  });

  test("the page's token opens the API, the key does not open the page, and an allowed origin may ask", async () => {
    expect((await clientOf(`${url}/v1`, token).models.list()).data).not.toEqual([]);
    expect((await send({ path: '/rpc/runs/list' })).status).toBe(401);
    const asked = await send({ method: 'OPTIONS', headers: { origin: PAGE, authorization: '' } });
    expect([asked.status, asked.headers['access-control-allow-origin']]).toEqual([204, PAGE]);
  });
});

describe('under load', () => {
  const endless = (signal, more) => plain({ max_tokens: 30_000, ...more }, { signal }).catch((error) => error);

  test('a full queue says when to come back, and clients that leave free their places', async () => {
    const [running, queued] = [new AbortController(), new AbortController()];
    const writing = Array(PARALLEL).fill('writing');
    for (let count = 0; count < PARALLEL; count++) void endless(running.signal);
    await expect.poll(underWay, PATIENCE).toEqual(writing);
    for (let count = 0; count < QUEUE; count++) void endless(queued.signal, { stream: true });
    await expect.poll(underWay, PATIENCE).toEqual([...Array(QUEUE).fill('waiting'), ...writing]);
    const refused = await endless();
    expect([refused.status, refused.type, refused.headers.get('retry-after')]).toEqual([429, 'rate_limit_error', '2']);
    queued.abort();
    await expect.poll(underWay, PATIENCE).toEqual(writing);
    running.abort();
    await expect.poll(underWay, PATIENCE).toEqual([]);
    expect((await states()).slice(0, PARALLEL + QUEUE)).toEqual(Array(PARALLEL + QUEUE).fill('dropped'));
  });

  test('a worker that dies fails its requests, streamed or not, and the next one is served', async () => {
    const [whole, streamed] = [endless(), all(endless(undefined, { stream: true })).catch((error) => error)];
    await expect.poll(underWay, PATIENCE).toEqual(['writing', 'writing']);
    for (const pid of workers()) process.kill(Number(pid), 'SIGKILL');
    expect(await whole).toMatchObject({ status: 500, type: 'server_error' });
    expect((await streamed).message).toContain('The worker was killed');
    expect((await plain({ max_tokens: 1 })).choices[0].text).toBe('tock ');
  });
});
