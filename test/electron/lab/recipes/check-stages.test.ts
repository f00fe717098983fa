import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { hasStages } from '../../../../electron/lab/recipes/staged/source.ts';
import { COLOURS } from '../../../support/lessons.ts';
import { jsonLines, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';

const root = scratchFolder();
const { recipes } = createService({ workspace: { root } }).api;

function recipeFile(text) {
  const file = scratchFile('mine.yaml', text);
  writeFileSync(path.join(path.dirname(file), 'rows.jsonl'), jsonLines(COLOURS));
  return file;
}

const SOUND = `inputs:
  model: qwen3-0.6b
stages:
  - filter: rows
    data: rows.jsonl
  - train: first
    model: $model
    data: $rows
`;
const checked = (text, request = {}) => recipes.check({ source: recipeFile(text), ...request });

test.each([
  ['train: x|model: $first|data: $rows|learning-rate: 1', 12, /"learning-rate" is not a setting/],
  ['train: x|model: $first|data: $rows|steps: many', 12, /"steps" must be a number/],
  ['train: x|model: $first|data: $rows|group: 4', 12, /--group is for reinforcement learning; add/],
  ['train: x|model: $first|data: $rows|method: grpo|reward: hybrid', 9, /judge but no model/],
  ['train: x|model: $first|data: $rows|method: grpo|agent: research', 9, /something to search/],
  ['train: x|model: $frist|data: $rows', 10, /\$frist is neither an input nor a stage \(before it come rows, first\)/],
  ['train: x|model: $x|data: $rows', 10, /not made yet/],
  ['train: x|model: $last|data: $rows', 10, /not made yet/],
  ['train: x|model: $rows|data: $rows', 10, /is rows, where a model is needed/],
  ['train: x|model: $first|data: $first', 11, /is a model, where rows are needed/],
  ['train: x|model: $first|data: $rows.held-out', 11, /is no output; choose one of rows/],
  ['train: x|model: $first|data: $rows|system: $first', 12, /this setting cannot take/],
  ['train: x|model: $first|data: gone.jsonl', 11, /gone\.jsonl does not exist/],
  ['train: x|model: gone.gguf|data: $rows', 10, /is not a file, a run or a model/],
  ['train: x|model: http://127.0.0.1:1/v1|data: $rows', 10, /this needs weights/],
  ['train: x|model: $first|data: $rows|optional: true', 12, /for a stage that makes rows/],
  ['train: x|model: $first|data: $rows|scores:|  a: {data: $rows}|  b: {data: $rows, mode: fast}', 14, /"mode" must/],
  ['filter: x|data: $rows|scores: {a: {data: $rows}}', 11, /makes no model to score/],
  ['filter: x|data: $rows|difficulty:|  model: $first|  max-solved: 2', 13, /must be at most 1/],
  ['synth: x|model: $first', 9, /nothing to read/],
  ['synth: x|model: $first|library: lost', 11, /lost/],
  ['synth: x|model: $first|documents: .|runs: $rows', 12, /--runs is for --method actions/],
  ['distil: x|model: $first|data: $rows|documents: .|team: true|agent: resum', 14, /--agent chain/],
  ['merge: x|config: {merge_method: sce}', 9, /either "models" or "slices"/],
  ['merge: x|config:|  merge_method: sce|  models: [{model: $rows}]', 12, /where a model is needed/],
  ['export: x|model: $first|format: peft|quant: q4_0|out: x', 12, /leave out --quant/],
  ['export: x|model: $first|out: rows.jsonl', 11, /exists already/],
  ['export: x|model: $first|out: rows.jsonl/in/x.gguf', 11, /rows\.jsonl is a file, not a folder/],
  ['export: x|model: $first|out: $$/my-$model.gguf', 11, /\$model stands only for a whole value/],
  ['synth: x|model: $first|documents: .|criterion: useful', 12, /"name: what must be true"/],
])('%s is refused at its line', async (stage, line, message) => {
  const text = `${SOUND}  - ${stage.replaceAll('|', '\n    ')}\n  - train: last\n    model: $first\n    data: $rows\n`;
  const { problems } = await checked(text);
  expect(problems).toEqual([
    { file: expect.stringMatching(/mine\.yaml$/), line, stage: 'x', message: expect.stringMatching(message) },
  ]);
});

test('settings may be written as on the command line, and a split that holds nothing out has no such rows', async () => {
  const synth = `${SOUND}  - synth: x
    model: $first
    documents: .
    criterion: 'useful: It is.'
    no-context: true
    length: 2000,8000
    skip: robustness,grounding
    hold-out: 0
`;
  expect((await checked(synth)).problems).toEqual([]);
  const { problems } = await checked(`${synth}  - { eval: y, model: $first, data: $x.held-out }\n`);
  expect(problems).toMatchObject([{ stage: 'y', message: expect.stringMatching(/x holds nothing out/) }]);
});

test('a run is refused with the faults of all stages, before it makes anything', async () => {
  const source = recipeFile(`${SOUND}    epoch: 1\n  - eval: late\n    model: $first\n    data: gone.csv\n`);
  await expect(finished(recipes.run({ source }))).rejects.toThrow(
    /line 9, stage "first": "epoch" is not.*\n.*line 12, stage "late": .*gone\.csv does not exist/,
  );
  expect(readdirSync(root)).toEqual([]);
});

test('stages need a kind and a name of their own', async () => {
  const { problems } = await checked(`${SOUND}  - train: first\n  - tune: x\n  - eval: model\n  - eval: {data: x}\n`);
  expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual(
    [/^9 .*already/, /^10 .*no kind/, /^11 .*already/, /^12 .*the stage's name/].map((one) =>
      expect.stringMatching(one),
    ),
  );
});

const doubling = (name) =>
  Array.from({ length: 40 }, (_, n) => `  a${n + 1}: &a${n + 1} [${name}a${n}, ${name}a${n}]`).join('\n');

test.each(
  [
    ['stages: [', {}, /line \d is not valid YAML/],
    ['- a list', {}, /is not a recipe/],
    [`${SOUND}steps: 3`, {}, /line 9: "steps" is not a setting/],
    [`${SOUND}sizes:\n  smoke:\n    modle: x`, {}, /line 11: "modle" is no input/],
    [SOUND, { size: 'huge' }, /no size "huge"; choose laptop/],
    [SOUND, { inputs: { writer: 'x' } }, /no input "writer"; it has model/],
    [SOUND.replace('qwen3-0.6b', '$other'), {}, /line 2: \$other is no input above/],
    [
      SOUND.replace('inputs:', `inputs:\n  a0: &a0 x\n${doubling('*')}`),
      {},
      /alias that is undefined or used too often/,
    ],
    [SOUND.replace('inputs:', `inputs:\n  a0: x\n${doubling('$')}`), {}, /too large once/],
    [SOUND.replace('qwen3-0.6b', '&a [*a]'), {}, /alias/],
    [`${SOUND}#${'x'.repeat(300_000)}`, {}, /too large for a recipe/],
  ].map(([text, request, message]) => ({ text, request, message })),
)('the whole file is refused: $message', async ({ text, request, message }) => {
  await expect(checked(text, request)).rejects.toThrow(message);
});

test('the stages of a single run are lengths, not stages of a recipe', async () => {
  for (const stages of ['[8192, "32768:1e6"]', '\n  - 8192\n  - 32768:1e6', '8192,32768:1e6'])
    expect(await hasStages(recipeFile(`data: rows.jsonl\nstages: ${stages}`))).toBe(false);
  expect(await hasStages(recipeFile(SOUND))).toBe(true);
});

test('each built-in recipe needs only documents, and a printed copy is the same recipe', async () => {
  const inputs = { documents: [scratchFile('notes.txt', 'Ada owns the mill.')] };
  const { recipes: builtIn } = await recipes.builtIn();
  expect(builtIn).toHaveLength(10);
  for (const { source, sizes, stages, inputs: described } of builtIn) {
    expect(sizes).toEqual(['laptop', 'smoke']);
    expect(described.filter(({ about }) => !about)).toEqual([]);
    for (const size of sizes) {
      const original = await recipes.check({ source, size, inputs });
      const copy = await checked((await recipes.print({ source, size })).yaml, { inputs });
      expect([original.problems, copy.problems, copy.stages, copy.inputs]).toEqual([[], [], stages, original.inputs]);
    }
  }
});
