import { copyFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { adapterAlpha, matchAdapter } from '../../../native/model/adapter-gguf.ts';
import { readConfig } from '../../../native/model/config.ts';
import { mergeHabits } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import { collectingNotices, type JobContext } from '../jobs/events.ts';
import { resolveModel, type ResolvedModel } from '../models/resolve.ts';
import { recipeYaml } from '../recipes/recipe-file.ts';
import { createAtomically, statOf, writeAtomically } from '../workspace/files.ts';
import { acquireLock, type Release } from '../workspace/lock.ts';
import { toStoredPath, type Workspace } from '../workspace/workspace.ts';
import { DEFAULT_RANK, type Recipe } from './recipe.ts';
import { copyRows } from './run-rows.ts';
import { fingerprint, runFile, updateRun, type Run } from './run-store.ts';

/** A continued adapter brings its own. */
async function settleRank(
  { file, adapterFile }: ResolvedModel,
  asked: Recipe,
): Promise<{ rank: number; alpha: number }> {
  const base = await readGguf(file);
  readConfig(base);
  if (!adapterFile) return { rank: asked.rank ?? DEFAULT_RANK, alpha: asked.alpha ?? 2 * (asked.rank ?? DEFAULT_RANK) };
  const adapter = await readGguf(adapterFile);
  const rank = matchAdapter(adapter, base)[0]?.target.rank ?? DEFAULT_RANK;
  const alpha = adapterAlpha(adapter) || rank;
  if ((asked.rank ?? rank) !== rank || Math.fround(asked.alpha ?? alpha) !== alpha) {
    throw new UsageError(
      `${asked.model} has rank ${rank} and alpha ${alpha}, which continuing it keeps; leave out --rank and --alpha.`,
    );
  }
  return { rank, alpha };
}

/** Makes the run's folder and gives it back locked. The data is read first, since the model may be a long download. */
export async function createRun(
  workspace: Workspace,
  place: Omit<Run, 'record'>,
  given: Recipe,
  outer: JobContext,
): Promise<{ run: Run; release: Release }> {
  const asked = { ...given, data: path.resolve(given.data), heldOut: given.heldOut && path.resolve(given.heldOut) };
  await stat(asked.data);
  const release = await acquireLock(runFile(place, 'lock'));
  const notices: string[] = [];
  const context = collectingNotices(outer, (message) => notices.push(message));
  try {
    const { survey, heldOutRows } = await copyRows(asked, place, context);
    const model = await resolveModel(workspace, asked.model, context);
    // Rows decide the thinking mode of a continued adapter too.
    const habits = mergeHabits({ system: model.habits.system }, asked);
    for (const message of survey.warnings({ ...habits, system: asked.system }))
      context.report({ kind: 'notice', message });
    const modelName =
      model.checkpoint && !asked.model.includes('+')
        ? model.checkpoint
        : (await statOf(asked.model))
          ? path.resolve(asked.model)
          : asked.model;
    const recipe = { ...asked, model: modelName, ...(await settleRank(model, asked)), ...survey.settle(habits) };
    const { adapterFile } = model;
    if (adapterFile)
      await createAtomically(runFile(place, 'parentAdapter'), (partial) => copyFile(adapterFile, partial));
    await writeAtomically(runFile(place, 'recipe'), recipeYaml(recipe));
    const base = {
      name: model.name,
      path: toStoredPath(workspace, model.file),
      source: model.source,
      fingerprint: await fingerprint(model.file),
    };
    const parent = model.checkpoint ?? adapterFile;
    const run: Run = {
      ...place,
      record: { created: new Date().toISOString(), status: 'queued', recipe, base, parent, notices, heldOutRows },
    };
    await updateRun(run, {});
    return { run, release };
  } catch (error) {
    await rm(place.folder, { recursive: true, force: true });
    throw error;
  }
}
