// What callers are told about the recipes that have been started.
import { describeFailure } from '../../errors.ts';
import { readActivity, type Activity } from '../../training/activity.ts';
import { isLocked } from '../../workspace/lock.ts';
import { fromStoredPath, type Workspace } from '../../workspace/workspace.ts';
import { expectRecipe, openRecipe, recipeFolder, recipeIds, recipeLock } from './recipe-store.ts';
import type { RecipeRecord, StageState } from './recipe-store.ts';

export interface StageReport extends Omit<StageState, 'keys'> {
  /** While it runs. */
  readonly progress?: Activity;
}

export interface RecipeReport {
  readonly recipe: string;
  readonly title: string;
  readonly created: string;
  /** The built-in name or the file, as it was given. */
  readonly source: string;
  readonly size: string;
  /** Those that were given. */
  readonly inputs: Readonly<Record<string, unknown>>;
  readonly yaml: string;
  /** `stopped` also stands for one whose process died. */
  readonly status: RecipeRecord['status'];
  readonly error?: string;
  /** Once it is complete: what its last train or merge stage made, as a MODEL. */
  readonly model?: string;
  readonly stages: StageReport[];
}

export const isDone = ({ status }: Pick<StageState, 'status'>): boolean =>
  status === 'completed' || status === 'reused' || status === 'skipped';

export async function showRecipe(workspace: Workspace, recipe: string): Promise<RecipeReport> {
  await expectRecipe(workspace, recipe);
  // In this order, so that one that ends meanwhile is not taken for one that died.
  const isAlive = await isLocked(recipeLock(workspace, recipe));
  const { title, created, order, status, error, stages } = await openRecipe(workspace, recipe);
  const progress = isAlive ? await readActivity({ folder: recipeFolder(workspace, recipe) }) : undefined;
  const whole = (file?: string): string | undefined => file && fromStoredPath(workspace, file);
  const now = <Status>(said: Status) => (said === 'running' && !isAlive ? 'stopped' : said);
  return {
    ...{ recipe, title, created, source: order.source.label, size: order.size, inputs: order.inputs },
    ...{ yaml: order.source.text, status: now(status), error },
    model: status === 'completed' ? stages.findLast(({ model }) => model)?.model : undefined,
    stages: stages.map((stage) => ({
      ...{ ...stage, keys: undefined },
      status: now(stage.status),
      progress: stage.status === 'running' ? progress : undefined,
      path: whole(stage.path),
      scores: stage.scores.map((score) => ({ ...score, path: whole(score.path) })),
    })),
  };
}

export interface RecipeSummary extends Partial<Pick<RecipeReport, 'created' | 'size' | 'model'>> {
  readonly recipe: string;
  readonly title: string;
  readonly status: RecipeReport['status'] | 'damaged';
  readonly headline: string;
}

/** The newest first. */
export async function listRecipes(workspace: Workspace): Promise<RecipeSummary[]> {
  const summaries: RecipeSummary[] = [];
  for (const recipe of await recipeIds(workspace)) {
    try {
      const { title, created, size, model, status, stages } = await showRecipe(workspace, recipe);
      const headline = `${stages.filter(isDone).length} of ${stages.length} stages`;
      summaries.push({ recipe, title, created, size, model, status, headline });
    } catch (error) {
      summaries.push({ recipe, title: recipe, status: 'damaged', headline: describeFailure(error) });
    }
  }
  return summaries.sort((a, b) => (b.created ?? '').localeCompare(a.created ?? ''));
}
