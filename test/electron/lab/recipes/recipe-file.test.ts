import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readRecipeFile, recipeYaml } from '../../../../electron/lab/recipes/recipe-file.ts';
import { Recipe } from '../../../../electron/lab/training/recipe.ts';
import { scratchFile } from '../../../support/scratch.ts';

test('a written recipe reads back the same', async () => {
  const recipe = Recipe.parse({
    model: 'qwen3-0.6b',
    data: path.resolve('a.csv'),
    maxLength: 9,
    thinking: 'off',
    system: 'a: "b"\n# c',
  });
  expect(await readRecipeFile(scratchFile('r.yaml', recipeYaml(recipe)))).toEqual(recipe);
});

test("names may be spelled in any of the usual ways, and paths start from the recipe's folder", async () => {
  const file = scratchFile(
    'r.yaml',
    '\uFEFFdata: a.csv\r\nmax_length: 9\r\ncheckpointEvery: 2\r\nweight-decay: 1e-2\r\nrank:\r\n',
  );
  expect(await readRecipeFile(file)).toMatchObject({
    data: path.join(path.dirname(file), 'a.csv'),
    maxLength: 9,
    checkpointEvery: 2,
    weightDecay: 0.01,
  });
});

test('a reward may be written out or be a file beside the recipe, and lists may be written either way', async () => {
  const file = scratchFile('r.yaml', 'reward: mine.js\nphases: 200,400\nentropy-band: [0.2, 0.6]');
  writeFileSync(path.join(path.dirname(file), 'mine.js'), 'function reward() {}');
  const recipe = await readRecipeFile(file);
  expect(recipe).toEqual({
    reward: { kind: 'script', code: 'function reward() {}' },
    phases: [200, 400],
    entropyBand: [0.2, 0.6],
  });
  expect(await readRecipeFile(scratchFile('r.yaml', recipeYaml(recipe)))).toEqual(recipe);
});

test.each([
  ['phases: 400,200', /^"phases" in .*rising lengths/],
  ['epocs: 2', /^"epocs" in .*r\.yaml is not a setting/],
  ['batch: 2.5', /^"batch" in .* must be a whole number/],
  ['lr: 1\n  oops: [', /line \d is not valid YAML/],
  ['- a list', /is not a recipe/],
])('%j is refused', (text, message) => expect(readRecipeFile(scratchFile('r.yaml', text))).rejects.toThrow(message));
