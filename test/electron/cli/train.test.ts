import { cpSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readFolderTensors, readSafetensors } from '../../../electron/lab/models/safetensors.ts';
import { whetstoneIn } from '../../support/command.js';
import { COLOURS, dataFile, louderHead, remainders } from '../../support/lessons.ts';
import { scratchFile, scratchFolder } from '../../support/scratch.ts';
import { writeTinyFolder } from '../../support/tiny-models.ts';

const home = scratchFolder();
const { json, run } = whetstoneIn(home);
const ON_CPU = ['--device', 'cpu'];

describe('a run', async () => {
  const folder = writeTinyFolder({ architecture: 'llama', tiedHead: false, change: louderHead });
  const { path: model } = await json('models', 'import', folder, '--quant', 'q8_0');
  const data = dataFile(COLOURS);
  const recipe = scratchFile(
    'recipe.yaml',
    `model: ${model}\ndata: ${data}\nsteps: 5\nlr: 0.01\nsystem: Be brief.\nrank: 8\ndevice: cpu\n`,
  );
  const first = await json('train', recipe, '--steps', 120, '--checkpoint-every', 30);
  const lossOf = async (name, rows = data) =>
    (await json('eval', '--model', name, '--data', rows, '--max-new-tokens', 1, ...ON_CPU)).loss;

  test('follows its recipe and the options over it, and is listed with its metrics', async () => {
    expect(first).toMatchObject({
      status: 'completed',
      steps: 120,
      checkpoints: [30, 60, 90, 120],
      recipe: { rank: 8, alpha: 16 },
    });
    expect((await json('runs', 'list')).runs).toContainEqual(
      expect.objectContaining({ run: first.run, status: 'completed' }),
    );
    const { metrics } = await json('runs', 'show', first.run);
    expect(metrics.map(({ step }) => step)).toEqual(Array.from({ length: 120 }, (_, index) => index + 1));
    expect(await lossOf(`${first.run}@30`)).toBeCloseTo(metrics[30].loss, 4);
  });

  test('is continued by a new run, which starts where it ended', async () => {
    const second = await json('train', '--model', first.run, '--data', data, '--steps', 1, ...ON_CPU);
    expect(second).toMatchObject({ parent: `${first.run}@120`, recipe: { rank: 8, system: 'Be brief.' } });
    expect(second.loss).toBeCloseTo(await lossOf(first.run), 4);
    expect(await run('train', '--model', first.run, '--data', data, '--rank', 4)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has rank 8'),
    });
  });

  test('exports an adapter that answers as it does, with its system prompt, and overwrites nothing', async () => {
    const out = path.join(scratchFolder(), 'a+b.gguf');
    expect(await json('export', first.run, '--format', 'lora-gguf', '--out', out)).toMatchObject({
      path: out,
      system: 'Be brief.',
    });
    expect(await json('chat', 'snow', '--model', `${model}+${out}`, ...ON_CPU)).toMatchObject({ text: 'white' });
    expect(await run('export', first.run, '--format', 'lora-gguf', '--out', out)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('exists already'),
    });
  });

  test("exports a PEFT folder with a pair of factors for each of the base's matrices", async () => {
    const { path: out } = await json('export', first.run, '--format', 'peft', '--out', scratchFolder());
    const settings = JSON.parse(readFileSync(path.join(out, 'adapter_config.json'), 'utf8'));
    expect(settings).toMatchObject({ peft_type: 'LORA', r: 8, lora_alpha: 16, base_model_name_or_path: folder });
    const expected = (await readFolderTensors(folder))
      .filter(({ name }) => name.endsWith('_proj.weight'))
      .flatMap(({ name, shape }) =>
        [
          ['A', [shape[0], 8]],
          ['B', [8, shape[1]]],
        ].map(([factor, sizes]) => [`base_model.model.${name.replace('weight', `lora_${factor}.weight`)}`, sizes]),
      );
    expect(
      (await readSafetensors(path.join(out, 'adapter_model.safetensors'))).map(({ name, shape }) => [name, shape]),
    ).toEqual(expected);
  });

  test('comes back from its PEFT folder as a model that answers, is trained further and is listed', async () => {
    const { path: out } = await json(
      'export',
      first.run,
      '--format',
      'peft',
      '--out',
      path.join(scratchFolder(), 'Back'),
    );
    expect(await json('models', 'import', out)).toMatchObject({ name: 'back', base: 'tiny-llama-q8_0' });
    expect(await json('chat', 'snow', '--model', 'back', ...ON_CPU)).toMatchObject({ text: 'white' });
    const further = await json('train', '--model', 'back', '--data', data, '--steps', 1, ...ON_CPU);
    expect(further.recipe).toMatchObject({ rank: 8, alpha: 16, system: 'Be brief.' });
    expect(further.loss).toBeCloseTo(first.loss, 3);
    expect((await run('models', 'list')).stdout).toMatch(/^back +llama .* trains; an adapter of tiny-llama-q8_0$/m);
  });

  test('works in a copy of the workspace, and names its base when that is gone', async () => {
    const copy = scratchFolder();
    cpSync(home, copy, { recursive: true });
    const elsewhere = whetstoneIn(copy);
    expect(await elsewhere.json('chat', 'sky', '--model', first.run, ...ON_CPU)).toMatchObject({ text: 'blue' });
    rmSync(path.join(copy, 'models'), { recursive: true });
    expect((await elsewhere.run('chat', 'sky', '--model', first.run)).stderr).toMatch(
      /^The base of run-.* is gone; get tiny-llama-q8_0 again/,
    );
  });

  test('ends early when validation stops improving, and stands for its best step', async () => {
    const noise = dataFile(remainders(24).map(({ prompt }, n) => ({ prompt, answer: (n * 7919).toString(36) })));
    const settings = ['--steps', 400, '--lr', 0.01, '--validation', 0.25, '--validate-every', 5, '--patience', 3];
    const ended = await json('train', '--model', model, '--data', noise, ...settings, ...ON_CPU);
    const { metrics } = await json('runs', 'show', ended.run);
    const [best] = metrics
      .filter(({ validationLoss }) => validationLoss)
      .sort((a, b) => a.validationLoss - b.validationLoss);
    expect(ended).toMatchObject({
      status: 'completed',
      stoppedEarly: true,
      steps: best.step + 15,
      resultStep: best.step,
      rows: { training: 18, validation: 6 },
    });
    expect(await lossOf(ended.run, noise)).toBe(await lossOf(`${ended.run}@${best.step}`, noise));
  });

  test('learns plain text with cpt', async () => {
    const text = scratchFile('notes.txt', 'one two three\nfour five six\n'.repeat(12));
    const tuned = await json(
      'train',
      '--model',
      model,
      '--data',
      text,
      '--method',
      'cpt',
      '--max-length',
      64,
      '--steps',
      40,
      '--lr',
      0.01,
      ...ON_CPU,
    );
    expect(await lossOf(tuned.run, text)).toBeLessThan((await lossOf(model, text)) / 3);
  });
});
