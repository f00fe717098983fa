// Sixteen official clients at once for five minutes, with every kind of request. It fails if any request does.
import { setTimeout } from 'node:timers/promises';
import OpenAI from 'openai';
import { residentSizes } from './measure.js';

const CLIENTS = 16;
const SECONDS = 300;
const SAMPLE_EVERY = 15;
const EMBEDDER = 'sentence-transformers/all-MiniLM-L6-v2';

const TOPICS = 'rivers, bread, Saturn, chess, bees, trains, glass, winter, maps, violins, salt'.split(', ');
const WEATHER = { type: 'object', properties: { city: { type: 'string', maxLength: 20 } }, required: ['city'] };
const RATING = {
  type: 'object',
  properties: { topic: { enum: TOPICS }, stars: { type: 'integer', minimum: 1, maximum: 5 } },
  required: ['topic', 'stars'],
};

function check(holds, reply) {
  if (!holds) throw new Error(`A wrong reply: ${JSON.stringify(reply)}`);
  return reply.usage;
}

/** Each gives the usage of its request. */
function requestsOf(client, model, embedder) {
  const chat = (content, more) => ({ model, messages: [{ role: 'user', content }], max_tokens: 48, ...more });
  const streamed = (body) =>
    client.chat.completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion();
  return {
    async chat(topic, seed) {
      const reply = await client.chat.completions.create(chat(`Tell me about ${topic}.`, { temperature: 0.7, seed }));
      return check(reply.choices[0].message.content, reply);
    },
    async stream(topic) {
      const reply = await streamed(chat(`Write two sentences on ${topic}.`, { stop: '.' }));
      return check(/^[^.]+$/.test(reply.choices[0].message.content), reply);
    },
    async plain(topic) {
      const reply = await client.completions.create({ model, prompt: `The history of ${topic}`, max_tokens: 24 });
      return check(reply.choices[0].text, reply);
    },
    async schema(topic) {
      const format = { type: 'json_schema', json_schema: { name: 'rating', schema: RATING } };
      const reply = await client.chat.completions.create(chat(`Rate ${topic}.`, { response_format: format }));
      const rating = JSON.parse(reply.choices[0].message.content);
      return check(TOPICS.includes(rating.topic) && rating.stars >= 1 && rating.stars <= 5, reply);
    },
    async tool() {
      const tool = { type: 'function', function: { name: 'weather', parameters: WEATHER } };
      const reply = await streamed(
        chat('Is it raining in Oslo?', { tools: [tool], tool_choice: tool, max_tokens: 80 }),
      );
      return check(JSON.parse(reply.choices[0].message.tool_calls[0].function.arguments).city !== undefined, reply);
    },
    async embedding(topic) {
      const reply = await client.embeddings.create({ model: embedder, input: [topic, `A book on ${topic}`] });
      return check(reply.data[1].embedding.length === 384, reply);
    },
    async dropped(topic) {
      const stream = await client.chat.completions.create(
        chat(`Write on ${topic}.`, { stream: true, max_tokens: 2000 }),
      );
      for await (const chunk of stream) if (chunk.choices[0].delta.content) break;
    },
  };
}

async function soak(requests, pid) {
  const tally = { requests: {}, failures: [], read: 0, written: 0, waits: [] };
  const [began, kinds] = [performance.now(), Object.keys(requests)];
  const elapsed = () => (performance.now() - began) / 1000;
  async function keepAsking(client) {
    for (let turn = client; elapsed() < SECONDS; turn++) {
      const [kind, asked] = [kinds[turn % kinds.length], elapsed()];
      try {
        const usage = await requests[kind](TOPICS[(turn + 3 * client) % TOPICS.length], turn);
        tally.read += usage?.prompt_tokens ?? 0;
        tally.written += usage?.completion_tokens ?? 0;
      } catch (error) {
        tally.failures.push(`${kind}: ${error.message}`);
      }
      tally.requests[kind] = (tally.requests[kind] ?? 0) + 1;
      tally.waits.push(elapsed() - asked);
    }
  }
  async function watchMemory() {
    for (let second = SAMPLE_EVERY; second <= SECONDS; second += SAMPLE_EVERY) {
      await setTimeout(1000 * (second - elapsed()));
      const sizes = (await residentSizes(pid)).map((bytes) => Math.round(bytes / 1e6));
      const total = sizes.reduce((all, size) => all + size, 0);
      console.log(`  ${second} s: ${tally.waits.length} requests, ${total} MB (${sizes.join(' + ')})`);
    }
  }
  await Promise.all([watchMemory(), ...Array.from({ length: CLIENTS }, (_, client) => keepAsking(client))]);
  return { ...tally, seconds: elapsed() };
}

export const servingBenchmarks = ({ whetstone, model }) => ({
  async serving() {
    console.log(`${CLIENTS} clients for ${SECONDS} s; memory is that of the service and of each worker`);
    const embedder = await whetstone.json('models', 'pull', EMBEDDER);
    const server = whetstone.start('serve', '--model', model, '--device', 'cpu', '--json');
    try {
      const started = JSON.parse((await server.printed(/\{.*\}/))[0]);
      const client = new OpenAI({ baseURL: started.api, apiKey: started.key, maxRetries: 0 });
      const { requests, failures, read, written, waits, seconds } = await soak(
        requestsOf(client, started.model, embedder.name),
        server.pid,
      );
      const wait = (share) => waits.toSorted((a, b) => a - b)[Math.floor(share * (waits.length - 1))].toFixed(1);
      console.log(`  ${waits.length} requests in ${seconds.toFixed(0)} s, ${failures.length} failed`, requests);
      console.log(
        `  ${read} tokens of prompts, ${written} written; a request took ${wait(0.5)} s, at most ${wait(1)} s`,
      );
      if (failures.length > 0) throw new Error(failures.slice(0, 10).join('\n'));
    } finally {
      server.signalGroup('SIGTERM');
      await server.ended;
    }
  },
});
