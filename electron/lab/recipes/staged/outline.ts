// What a recipe would do, for a user who has yet to start it.
import { isMap, isNode } from 'yaml';
import { isRecord } from '../../datasets/raw-rows.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { aboutInput, inputsAt, sizesOf } from './inputs.ts';
import { planStages, type Order, type RecipeProblem } from './plan.ts';
import { DEFAULT_SIZE, type KindName, type RecipeChoice, type RecipeRequest } from './request.ts';
import { builtInNames, readSource, RecipeFile } from './source.ts';
import { sourcesOf, type Stage } from './stages.ts';

export interface StageOutline {
  readonly name: string;
  readonly kind: KindName;
  /** Such as `graph`, `grpo` or `sce`. */
  readonly method?: string;
  readonly agent?: string;
  /** The stages whose outputs it is made from. Those that only its scores read are not among them. */
  readonly dependsOn: string[];
  readonly optional: boolean;
  readonly scores: readonly { readonly name: string }[];
}

export interface RecipeInput {
  readonly name: string;
  readonly about?: string;
  /** As it is written at this size, where `$model` stands for that input. Null if it has none. */
  readonly default: unknown;
  readonly value: unknown;
}

export interface RecipeOutline {
  /** What `check` and `run` take. */
  readonly source: string;
  readonly title: string;
  readonly about?: string;
  readonly size: string;
  readonly sizes: string[];
  readonly inputs: RecipeInput[];
  readonly stages: StageOutline[];
}

export interface RecipeCheck extends RecipeOutline {
  /** Empty if it can start. */
  readonly problems: readonly RecipeProblem[];
}

function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = keys.reduce<unknown>((outer, key) => (isRecord(outer) ? outer[key] : undefined), value);
  return typeof found === 'string' ? found : undefined;
}

export function outlineOf({ name, kind, optional, tasks }: Stage): StageOutline {
  const work = kind === 'eval' ? tasks : tasks.slice(0, 1);
  const settings = work[0]?.settings;
  return {
    ...{ name, kind, optional },
    method:
      textAt(settings, 'method') ??
      textAt(settings, 'config', 'merge_method') ??
      (kind === 'train' ? 'sft' : undefined),
    agent: textAt(settings, 'agent'),
    dependsOn: sourcesOf(work),
    scores: tasks.flatMap(({ score }) => (score === undefined ? [] : [{ name: score }])),
  };
}

export async function orderOf({ source, size = DEFAULT_SIZE, inputs }: RecipeRequest): Promise<Order> {
  return { source: await readSource(source), size, inputs, workingFolder: process.cwd() };
}

export async function checkRecipe(workspace: Workspace, request: RecipeRequest): Promise<RecipeCheck> {
  const order = await orderOf(request);
  const { file, inputs, stages, problems } = await planStages(workspace, order);
  return {
    ...{ source: request.source, title: file.title, about: file.content.about, size: order.size, sizes: sizesOf(file) },
    inputs: Object.entries(inputsAt(file, order.size)).map(([name, written]) => ({
      name,
      about: aboutInput(file, name),
      default: written,
      value: inputs.values.get(name),
    })),
    stages: stages.map(outlineOf),
    problems,
  };
}

/** At their usual size. Their problems are the inputs that they still need. */
export const builtInRecipes = async (workspace: Workspace): Promise<RecipeCheck[]> =>
  Promise.all((await builtInNames()).map((source) => checkRecipe(workspace, { source, inputs: {} })));

/** With a size, a copy that has only that one, so that each number stands in one place. */
export async function recipeText({ source, size }: RecipeChoice): Promise<string> {
  const file = new RecipeFile(await readSource(source));
  if (size === undefined) return file.source.text;
  const { document } = file;
  const ofSize = document.getIn(['sizes', size]);
  for (const name of Object.keys(inputsAt(file, size))) {
    const value = isMap(ofSize) ? ofSize.get(name, true) : undefined;
    if (isNode(value))
      document.setIn(['inputs', name], Object.assign(value, { comment: aboutInput(file, name)?.replace(/^/, ' ') }));
  }
  document.delete('sizes');
  return document.toString({ lineWidth: 120, nullStr: '' });
}
