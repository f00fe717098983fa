// A recipe that has been started, as files. Any process can follow it there.
import path from 'node:path';
import { z } from 'zod';
import { namesIn, statOf } from '../../workspace/files.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import { recipesFolder, type Workspace } from '../../workspace/workspace.ts';
import { Order } from './plan.ts';
import { KindName } from './request.ts';
import { Begun, Measured, Yield } from './stage-store.ts';

const RECIPE_ID = /^recipe-[0-9a-f]{8}$/;

/** Only its name, until it is measured. `path` holds every row's reply. */
const StageScore = Measured.partial().extend({ name: z.string(), path: z.string().optional() });
export type StageScore = z.infer<typeof StageScore>;

export const StageState = z.object({
  name: z.string(),
  kind: KindName,
  method: z.string().optional(),
  agent: z.string().optional(),
  dependsOn: z.array(z.string()),
  optional: z.boolean(),
  /** `skipped` is an optional stage without rows, or a warm-up that was not needed. */
  status: z.enum(['waiting', 'running', 'completed', 'reused', 'skipped', 'stopped', 'failed']),
  /** Why it was skipped, or failed. */
  message: z.string().optional(),
  ...Begun.shape,
  ...Yield.pick({ rows: true, heldOutRows: true }).shape,
  /** What it made, as a MODEL. */
  model: z.string().optional(),
  /** Its rows, or its merged or exported file. */
  path: z.string().optional(),
  /** That making and scoring it took, whenever that was. */
  seconds: z.number().optional(),
  scores: z.array(StageScore),
  /** The folders of `stages` that it uses. */
  keys: z.array(z.string()),
});
export type StageState = z.infer<typeof StageState>;

export const RecipeRecord = z.object({
  title: z.string(),
  created: z.string(),
  order: Order,
  status: z.enum(['running', 'completed', 'stopped', 'failed']),
  error: z.string().optional(),
  stages: z.array(StageState),
});
export type RecipeRecord = z.infer<typeof RecipeRecord>;

export const recipeFolder = (workspace: Workspace, id: string): string => path.join(recipesFolder(workspace), id);
export const recipeLock = (workspace: Workspace, id: string): string => path.join(recipeFolder(workspace, id), '.lock');
const recordFile = (workspace: Workspace, id: string): string => path.join(recipeFolder(workspace, id), 'recipe.json');

export const recipeExists = async (workspace: Workspace, id: string): Promise<boolean> =>
  RECIPE_ID.test(id) && (await statOf(recordFile(workspace, id))) !== undefined;

export async function expectRecipe(workspace: Workspace, id: string): Promise<void> {
  if (!(await recipeExists(workspace, id)))
    throw new Error(`No recipe "${id}" has been started; "whetstone recipes list" shows their ids.`);
}

export async function openRecipe(workspace: Workspace, id: string): Promise<RecipeRecord> {
  await expectRecipe(workspace, id);
  return readRecord(recordFile(workspace, id), RecipeRecord);
}

/** Only for the holder of its lock. */
export const saveRecipe = (workspace: Workspace, id: string, record: RecipeRecord): Promise<void> =>
  writeRecord(recordFile(workspace, id), record);

export async function recipeIds(workspace: Workspace): Promise<string[]> {
  const ids: string[] = [];
  for (const id of await namesIn(recipesFolder(workspace))) if (await recipeExists(workspace, id)) ids.push(id);
  return ids;
}
