import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { compileTemplate } from '../../electron/lab/chat/jinja.ts';
import { exportOllama } from '../../electron/lab/export/gguf-task.ts';
import { installInOllama } from '../../electron/lab/export/ollama/client.ts';
import { whetstoneIn } from '../support/command.js';
import { AWKWARD_SYSTEM, CONVERSATIONS, trainingPrompts, tunedModel, turns } from '../support/exports.ts';
import { recordingContext, scratchFolder } from '../support/scratch.ts';
import { QWEN3_TEMPLATE, tinyGguf } from '../support/tiny-models.ts';
import { llamaCppSources, ollamaServer, tunedRun } from './peers.js';

const ollama = await ollamaServer(scratchFolder());
afterAll(ollama.stop);

const chat = (model, messages, request = {}) =>
  ollama.post('/api/chat', {
    model,
    messages,
    stream: false,
    ...request,
    options: { num_thread: 2, ...request.options },
  });
const promptOf = async (model, messages, request) =>
  (await chat(model, messages, { _debug_render_only: true, ...request }))._debug_info.rendered_template;

let count = 0;

/** Installs it both ways: through the API, and with Ollama's own command from the Modelfile. */
async function installed(model) {
  const [folder, name] = [path.join(scratchFolder(), 'out'), `tiny-${++count}`];
  const settings = await exportOllama({ model, quant: 'f16', out: folder }, recordingContext());
  await installInOllama(`http://${ollama.host}`, { name, folder, settings }, recordingContext());
  await ollama.command(['create', `${name}-file`], folder);
  return [name, `${name}-file`];
}

describe('a tiny qwen3', async () => {
  const file = await tinyGguf({ realTokenizer: true });
  const systems = [undefined, '', '"Sort" {{ .Prompt }}\n\tit as "', AWKWARD_SYSTEM];

  test.each(['on', 'off'].flatMap((thinking) => systems.map((system) => ({ thinking, system }))))(
    'reads its training prompt with thinking $thinking and the system prompt $system',
    async (habits) => {
      const model = await tunedModel(file, habits);
      const expected = await trainingPrompts(model);
      for (const name of await installed(model)) {
        for (const [index, messages] of CONVERSATIONS.entries()) {
          expect(await promptOf(name, messages)).toBe(expected[index].text);
        }
        const asked = { model: name, prompt: 'Hello', stream: false, options: { num_thread: 2, num_predict: 1 } };
        const { context, prompt_eval_count } = await ollama.post('/api/generate', asked);
        expect(context.slice(0, prompt_eval_count)).toEqual(expected[0].tokens);
        const { capabilities, parameters } = await ollama.post('/api/show', { model: name });
        expect(capabilities.includes('thinking')).toBe(habits.thinking === 'on');
        expect(parameters).toMatch(/^stop +"<\|im_end\|>"$/m);
        expect(parameters).toMatch(habits.thinking === 'on' ? /^temperature +0\.6$/m : /^temperature +0$/m);
      }
    },
  );

  test('that thinks can be told not to, drops earlier reasoning, and lays tools out as its template does', async () => {
    const [name] = await installed(await tunedModel(file, { thinking: 'on', system: 'Rules' }));
    const [off] = await trainingPrompts({ file, habits: { thinking: 'off', system: 'Rules' } });
    expect(await promptOf(name, CONVERSATIONS[0], { think: false })).toBe(off.text);

    const parameters = { type: 'object', properties: { q: { type: 'string' } } };
    const tool = { type: 'function', function: { name: 'find', description: 'Finds', parameters } };
    const call = { function: { name: 'find', arguments: { q: 'x' } } };
    const reply = (content, thinking, more) => ({
      role: 'assistant',
      content,
      thinking,
      reasoning_content: thinking,
      ...more,
    });
    const messages = [
      ...turns('a'),
      reply('b', 'Dropped'),
      ...turns('c'),
      reply('', 'Kept', { tool_calls: [call, call] }),
      ...['1', '2'].map((content) => ({ role: 'tool', content })),
      reply('Again', '', { tool_calls: [call] }),
      { role: 'tool', content: '3' },
    ];
    const expected = compileTemplate(QWEN3_TEMPLATE)({
      messages: [{ role: 'system', content: 'Rules' }, ...messages],
      tools: [tool, tool],
      add_generation_prompt: true,
    });
    // Go writes JSON without spaces.
    const compact = (text) => text.replace(/([:,]) (?=["{])/g, '$1');
    expect(compact(await promptOf(name, messages, { tools: [tool, tool] }))).toBe(compact(expected));
  });
});

const SYSTEM_IN_FIRST_TURN =
  "{% for m in messages %}{% if loop.first or messages[loop.index0 - 1].role != 'system' %}" +
  "[{{ 'model' if m.role == 'assistant' else 'user' }}]{% endif %}" +
  "{{ m.content }}{{ '; ' if m.role == 'system' else '<|im_end|>' }}{% endfor %}" +
  '{% if add_generation_prompt %}[model]{% endif %}';

const shipped = async (name) => [
  name,
  readFileSync(path.join(await llamaCppSources(), 'models', 'templates', `${name}.jinja`), 'utf8'),
];

test.each([
  await shipped('Qwen-Qwen2.5-7B-Instruct'),
  await shipped('meta-llama-Llama-3.2-3B-Instruct'),
  await shipped('microsoft-Phi-3.5-mini-instruct'),
  ['a model that reads its system prompt in the first turn', SYSTEM_IN_FIRST_TURN],
])('the template of %s gives its training prompt', async (_, template) => {
  const model = await tunedModel(await tinyGguf({ architecture: 'llama', template }), { thinking: 'off' });
  const conversations = [turns('a'), [{ role: 'system', content: 'Rules' }, ...turns('a', 'b', 'c')]];
  const [, name] = await installed(model);
  for (const [index, { text }] of (await trainingPrompts(model, conversations)).entries()) {
    expect(await promptOf(name, conversations[index])).toBe(text);
  }
});

test("the tuned real model, installed by the command, gives the app's answers", async () => {
  const { home, run, rows } = await tunedRun();
  const whetstone = whetstoneIn(home, { OLLAMA_HOST: ollama.host });
  const words = ['export', run, '--format', 'ollama', '--install', '--name', 'tickets'];
  expect(await whetstone.json(...words)).toMatchObject({
    installedAs: 'tickets',
    check: { verdict: expect.stringMatching(/^(same|close)$/) },
  });
  const answers = [];
  for (const { prompt } of rows) answers.push((await chat('tickets', turns(prompt))).message.content);
  expect(new Set(answers).size).toBeGreaterThan(3);
  expect(answers).toEqual(rows.map(({ output }) => output));
  expect(await whetstone.run(...words)).toMatchObject({ code: 1, stderr: expect.stringContaining('already') });
});
