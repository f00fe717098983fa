import { existsSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import { readAllText } from '../datasets/text-stream.ts';
import { UsageError } from '../errors.ts';
import { namesRewardFile, rewardOption } from '../rewards/reward-option.ts';
import { camelCase, describeIssues, kebabCase } from '../settings.ts';
import { givenOf, withoutDefaults } from '../training/defaults.ts';
import { PlantingOptions, Recipe, type NewRun, type TrainRequest } from '../training/recipe.ts';
import { csvLine } from '../wording.ts';
import { statOf } from '../workspace/files.ts';
import { yamlDocument } from '../yaml.ts';

const MAX_RECIPE_BYTES = 1e6;

/** With the command line's names for its settings. */
export const recipeYaml = (recipe: NewRun): string =>
  stringify(Object.fromEntries(Object.entries(recipe).map(([key, value]) => [kebabCase(key), value])));

/** For a POSIX shell, or for PowerShell on Windows. */
function shellWord(word: string): string {
  if (/^[\w./:+=-][\w@./:+=-]*$/.test(word)) return word;
  return `'${process.platform === 'win32' ? word.replace(/['\u2018-\u201b]/g, '$&$&') : word.replaceAll("'", `'\\''`)}'`;
}

export function trainCommand({ documents, ...settings }: Partial<NewRun> & { from?: string }): string {
  const options = Object.entries<Recipe[keyof Recipe]>(givenOf(settings)).flatMap(([key, value]) => [
    `--${kebabCase(key)}`,
    optionText(value),
  ]);
  if (documents) options.push('--documents', ...documents);
  return ['whetstone', 'train', ...options].map(shellWord).join(' ');
}

/** The command that trains the same, without the settings that are at their defaults. */
export function recipeCommand(recipe: NewRun): string {
  // The recipe that plants facts has defaults of its own.
  if (recipe.data === undefined) return trainCommand(recipe);
  const { model, data, ...settings } = withoutDefaults({ ...recipe, data: recipe.data });
  return trainCommand({ model, data, ...settings });
}

function optionText(value: Recipe[keyof Recipe]): string {
  if (Array.isArray(value)) return csvLine(value.map(String));
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export interface RecipeText {
  readonly yaml: string;
  readonly command: string;
}

export const describeRecipe = ({ seeds = 1, ...recipe }: TrainRequest): RecipeText => ({
  yaml: recipeYaml(recipe),
  command: recipeCommand(recipe) + (seeds > 1 ? ` --seeds ${seeds}` : ''),
});

function parseYaml(file: string, text: string): unknown {
  const document = yamlDocument(text);
  const [error] = document.errors;
  if (error)
    throw new UsageError(
      `${file} line ${error.linePos?.[0].line ?? 1} is not valid YAML; write one "setting: value" a line.`,
    );
  return document.toJS();
}

/** The settings that a recipe file gives. Its paths start from its own folder. */
export async function readRecipeFile(file: string): Promise<Partial<NewRun>> {
  if (((await statOf(file))?.size ?? 0) > MAX_RECIPE_BYTES)
    throw new UsageError(`${file} is too large for a recipe; give data with --data.`);
  const given = z.record(z.string(), z.unknown()).safeParse(parseYaml(file, await readAllText(file))).data;
  if (!given) throw new UsageError(`${file} is not a recipe; write one "setting: value" a line.`);
  const settings = Object.fromEntries(
    Object.entries(given).flatMap(([key, value]) => (value === null ? [] : [[camelCase(key), value]])),
  );
  const beside = (name: string): string => path.resolve(path.dirname(file), name);
  if (typeof settings.reward === 'string' && namesRewardFile(settings.reward))
    settings.reward = await rewardOption(beside(settings.reward));
  const { data: recipe, error } = Recipe.extend(PlantingOptions.shape).partial().safeParse(settings);
  if (error) throw new UsageError(describeIssues(error.issues, settings, (key) => `"${kebabCase(key)}" in ${file}`));
  return {
    ...recipe,
    ...(recipe.data && { data: beside(recipe.data) }),
    ...(recipe.documents && { documents: recipe.documents.map(beside) }),
    ...(recipe.heldOut && { heldOut: beside(recipe.heldOut) }),
    ...(recipe.judge && existsSync(beside(recipe.judge)) && { judge: beside(recipe.judge) }),
    ...(recipe.model && existsSync(beside(recipe.model)) && { model: beside(recipe.model) }),
  };
}
