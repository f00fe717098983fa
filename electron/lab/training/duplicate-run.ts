// A changed copy of a run. It has the very rows, split, order and seed, so only the changes can make a difference.
import { cp, rm } from 'node:fs/promises';
import { z } from 'zod';
import { unlessMissing, UsageError } from '../errors.ts';
import { rewardKey } from '../rewards/spec.ts';
import { createAtomically } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { changedRecipe } from './changed-recipe.ts';
import { checkpointAt, findCheckpoint, parseCheckpointName, saveProgress } from './checkpoints.ts';
import { anchorPaths, establishRun, settleRecipe, type LockedRun } from './create-run.ts';
import { givenOf } from './defaults.ts';
import { rewindMetrics } from './metrics.ts';
import { Recipe, Seeds } from './recipe.ts';
import { rolloutFile, rolloutSteps } from './rl/rollout-store.ts';
import type { RunRecord } from './run-record.ts';
import { newRunPlace, openRun, runFile, updateRun, type Run } from './run-store.ts';

export const DuplicateRequest = Recipe.partial().extend({ from: z.string().min(1), seeds: Seeds });
export type DuplicateRequest = z.infer<typeof DuplicateRequest>;

const copyIfThere = (from: string, to: string): Promise<void> => unlessMissing(cp(from, to), undefined);

/** The copy validates at that step again, since its changes may measure another thing. */
async function copyHistory(original: Run, copy: Run, step: number): Promise<void> {
  await createAtomically(checkpointAt(copy, step).folder, (partial) =>
    cp(checkpointAt(original, step).folder, partial, { recursive: true }),
  );
  await saveProgress(copy, step, { best: undefined, validationsSinceBest: 0, validationDue: true });
  await cp(runFile(original, 'metrics'), runFile(copy, 'metrics'));
  await rewindMetrics(runFile(copy, 'metrics'), step);
  for (const earlier of await rolloutSteps(original))
    if (earlier <= step) await copyIfThere(rolloutFile(original, earlier), rolloutFile(copy, earlier));
}

export async function duplicateRun(
  workspace: Workspace,
  place: Omit<Run, 'record'>,
  { from, ...given }: Omit<DuplicateRequest, 'seeds'>,
) {
  const { id, step: named } = parseCheckpointName(from);
  const original = await openRun(workspace, id);
  const step = named === undefined ? 0 : (await findCheckpoint(original, named)).step;
  if (step > 0 && original.record.cluster)
    throw new UsageError(`${id} left its optimiser on the cluster; go on from its adapter with --model ${from}.`);
  const changes = givenOf(await anchorPaths(given));
  const settled = await settleRecipe(changedRecipe(original, step, changes), original);
  const { base, parent, heldOutRows, startingLoss, startingScore, bandChanges = [] } = original.record;
  const band = changes.entropyBand;
  const moved = band ? [...bandChanges.filter((change) => change.step <= step), { step: step + 1, band }] : bandChanges;
  const measuresAlike = rewardKey(settled.recipe) === rewardKey(original.record.recipe);
  return establishRun(place, async () => {
    const record: RunRecord = {
      ...{ created: new Date().toISOString(), status: 'queued', notices: [], duplicateOf: from, changes },
      ...{ ...settled, base, parent, heldOutRows },
      ...(step > 0 && {
        forkStep: step,
        ...(measuresAlike ? { startingLoss, startingScore } : { measuredFrom: step }),
      }),
      ...(moved.length > 0 && (step > 0 || !band) && { bandChanges: moved }),
    };
    for (const file of ['rows', 'heldOut', 'corpus', 'parentAdapter'] as const)
      await copyIfThere(runFile(original, file), runFile(place, file));
    if (step > 0) await copyHistory(original, { ...place, record }, step);
    return record;
  });
}

/** The first run, and after it one more duplicate for each further seed. All of them are made, or none is left. */
export async function seriesOf(
  workspace: Workspace,
  first: LockedRun,
  { seeds = 1, ...request }: DuplicateRequest,
): Promise<LockedRun[]> {
  const { id, record } = first.run;
  const series = [first];
  try {
    while (series.length < seeds) {
      const seed = (record.recipe.seed + series.length) % 2 ** 31;
      series.push(await duplicateRun(workspace, newRunPlace(workspace), { ...request, seed }));
    }
    for (const { run } of series.length > 1 ? series : [])
      await updateRun(run, { series: id, duplicateOf: record.duplicateOf });
    return series;
  } catch (error) {
    for (const { run } of series) await rm(run.folder, { recursive: true, force: true });
    throw error;
  }
}
