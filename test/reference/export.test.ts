import path from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { exportGguf } from '../../electron/lab/export/gguf-task.ts';
import { exportPeft } from '../../electron/lab/export/peft-task.ts';
import { exportSafetensors } from '../../electron/lab/export/safetensors-task.ts';
import { whetstoneIn } from '../support/command.js';
import { AWKWARD_SYSTEM, CONVERSATIONS, trainingPrompts, tunedModel, turns } from '../support/exports.ts';
import { recordingContext, scratchFolder } from '../support/scratch.ts';
import { tinyGguf, writeTinyFolder } from '../support/tiny-models.ts';
import { askPeer, llamaServer, tunedRun } from './peers.js';

async function exported(write, model, more) {
  const out = path.join(scratchFolder(), 'out');
  await write({ model, quant: 'f32', out, ...more }, recordingContext());
  return out;
}

async function served(file) {
  const server = await llamaServer(file);
  onTestFinished(server.stop);
  return server;
}

describe('a tiny qwen3', async () => {
  const file = await tinyGguf({ realTokenizer: true });

  test.each([
    { thinking: 'off', system: AWKWARD_SYSTEM },
    { thinking: 'off' },
    { thinking: 'on', system: 'Be brief.' },
  ])('reads its training prompt in llama-server and transformers with thinking $thinking', async (habits) => {
    const model = await tunedModel(file, habits);
    const expected = await trainingPrompts(model);
    const server = await served(await exported(exportGguf, model));
    const promptOf = async (messages, more) => (await server.post('/apply-template', { messages, ...more })).prompt;
    for (const [index, messages] of CONVERSATIONS.entries())
      expect(await promptOf(messages)).toBe(expected[index].text);

    const [thinking, chat_template_kwargs] =
      habits.thinking === 'on' ? ['off', { enable_thinking: false }] : ['on', { think: true }];
    const [otherwise] = await trainingPrompts({ file, habits: { ...habits, thinking } });
    expect(await promptOf(CONVERSATIONS[0], { chat_template_kwargs })).toBe(otherwise.text);

    const folder = await exported(exportSafetensors, model);
    expect(await askPeer('rendered_prompts', { folder, conversations: CONVERSATIONS })).toEqual(expected);
  });
});

test.each([
  [
    'llama',
    {
      tiedHead: false,
      settings: {
        rope_scaling: {
          rope_type: 'llama3',
          factor: 32,
          low_freq_factor: 1,
          high_freq_factor: 4,
          original_max_position_embeddings: 8192,
        },
        max_position_embeddings: 16_384,
      },
    },
  ],
  ['qwen2', { settings: { rope_scaling: { rope_type: 'yarn', factor: 4, original_max_position_embeddings: 1024 } } }],
  ['qwen3', {}],
])("transformers loads a sharded %s export, with PEFT's logits for base and adapter", async (architecture, options) => {
  const base = writeTinyFolder({ architecture, ...options });
  const model = await tunedModel(await tinyGguf({ folder: base }));
  const folder = await exported(exportSafetensors, model, { shardBytes: 150_000 });
  const tokens = Array.from({ length: 200 }, (_, index) => (index * 7) % 256);
  const errors = await askPeer('logit_error', { folder, base, adapter: await exported(exportPeft, model), tokens });
  expect(errors.problems).toEqual([]);
  expect(errors.fused).toBeLessThan(1e-4);
  expect(errors.base).toBeGreaterThan(0.05);
});

describe('the tuned real model', () => {
  let home, run, rows;
  beforeAll(async () => {
    ({ home, run, rows } = await tunedRun());
  });
  const exporting = (...words) => whetstoneIn(home).json('export', run, '--out', scratchFolder(), ...words);
  const expected = () => rows.map(({ output }) => output);

  test("gives the app's answers in llama-server, which is given only the user's message", async () => {
    const { path: file, check } = await exporting('--format', 'gguf');
    // Rounding to Q8_0 may tip a near tie, which the check calls close.
    expect(check).toMatchObject({ verdict: expect.stringMatching(/^(same|close)$/), prompts: 'run' });
    const [server, answers] = [await served(file), []];
    for (const { prompt } of rows) {
      const { choices } = await server.post('/v1/chat/completions', { messages: turns(prompt), max_tokens: 8 });
      answers.push(choices[0].message.content);
    }
    expect(answers).toEqual(expected());
  });

  test("gives the app's answers in transformers", async () => {
    const { path: folder, check } = await exporting('--format', 'safetensors');
    expect(check.verdict).toBe('same');
    expect(await askPeer('answers', { folder, adapter: null, prompts: rows.map(({ prompt }) => prompt) })).toEqual(
      expected(),
    );
  });
});
