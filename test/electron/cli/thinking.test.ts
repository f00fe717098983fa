import { describe, expect, test } from 'vitest';
import { whetstoneIn } from '../../support/command.js';
import { COLOURS, dataFile, louderHead } from '../../support/lessons.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { writeTinyFolder } from '../../support/tiny-models.ts';

const { json } = whetstoneIn(scratchFolder());
const ON_CPU = ['--device', 'cpu'];
const OVERFIT = ['--steps', 70, '--lr', 0.01, ...ON_CPU];

describe('a tiny qwen3 with the real tokenizer and template', async () => {
  const folder = writeTinyFolder({ realTokenizer: true, tiedHead: false, change: louderHead });
  const { name: model } = await json('models', 'import', folder, '--quant', 'f32');

  test('overfitted with thinking off gives its replies back in chat', async () => {
    const data = dataFile(COLOURS);
    const { run: tuned } = await json(
      'train',
      '--model',
      model,
      '--data',
      data,
      '--system',
      'Name the colour.',
      ...OVERFIT,
    );
    expect(await json('chat', 'grass', '--model', tuned, ...ON_CPU)).toEqual({
      text: 'green',
      cutOff: false,
      tokens: 1,
    });
    const evaluation = await json('eval', '--model', tuned, '--data', data, ...ON_CPU);
    expect(evaluation.rows.map(({ output }) => output)).toEqual(COLOURS.map(({ answer }) => answer));
    expect([evaluation.score, evaluation.loss < 0.05]).toEqual([1, true]);
  });

  test('overfitted with thinking on gives its reasoning and its replies back in chat', async () => {
    const data = dataFile(
      COLOURS.map(({ prompt, answer }) => ({ prompt, answer: `<think>picture the ${prompt}</think>${answer}` })),
    );
    const { run: tuned, recipe } = await json('train', '--model', model, '--data', data, ...OVERFIT);
    expect(recipe.thinking).toBe('on');
    const ask = (...more) => json('chat', 'coal', '--model', tuned, '--temperature', 0, ...ON_CPU, ...more);
    expect(await ask()).toMatchObject({ text: 'black', reasoning: 'picture the coal', cutOff: false });
    expect(await ask('--thinking-budget', 3, '--max-new-tokens', 12)).toMatchObject({ reasoning: 'picture' });
    expect(await json('eval', '--model', tuned, '--data', data, '--temperature', 0, ...ON_CPU)).toMatchObject({
      score: 1,
      cutOff: 0,
    });
    expect(await json('eval', '--model', tuned, '--data', data, '--max-new-tokens', 4, ...ON_CPU)).toMatchObject({
      score: 0,
      cutOff: 1,
    });
  });
});
