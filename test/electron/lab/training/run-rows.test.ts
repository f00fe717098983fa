import { expect, test } from 'vitest';
import { Recipe } from '../../../../electron/lab/training/recipe.ts';
import { copyRows } from '../../../../electron/lab/training/run-rows.ts';
import { dataFile, remainders } from '../../../support/lessons.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';

test.each([
  [10, 1, 2],
  [40, 10, 8],
  [50, 10, 10],
  [1000, 1, 40],
])('of %i prompts that come %i times each, %i are held out', async (prompts, times, expected) => {
  const data = dataFile(Array.from({ length: times }, () => remainders(prompts)).flat());
  const recipe = Recipe.parse({ model: 'unused', data, goal: 'replies' });
  const { survey, heldOutRows } = await copyRows(recipe, { folder: scratchFolder() }, recordingContext());
  expect([heldOutRows, survey.rows]).toEqual([expected, (prompts - expected) * times]);
});
