import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { JobContext } from '../jobs/events.ts';
import { claimName, liveClaims } from '../workspace/lock.ts';
import { runsFolder, type Workspace } from '../workspace/workspace.ts';
import { createRun } from './create-run.ts';
import { inWorker } from './in-worker.ts';
import type { TrainRequest } from './recipe.ts';
import type { RunRecord } from './run-record.ts';
import { readRun } from './run-store.ts';

export type RunPlan = Pick<
  RunRecord,
  'device' | 'rows' | 'heldOutRows' | 'totalSteps' | 'estimate' | 'notices' | 'phases' | 'positions' | 'signal'
>;

/** What the recipe would take, found by preparing it as a real run that is then thrown away. */
export async function planRecipe(
  workspace: Workspace,
  { seeds = 1, ...recipe }: TrainRequest,
  context: JobContext,
): Promise<RunPlan> {
  // Named as claims are, so that what a killed process left is cleared here.
  const plans = path.join(runsFolder(workspace), '.plans');
  await liveClaims(plans);
  const place = { id: 'estimate', folder: path.join(plans, claimName()) };
  try {
    const { run } = await createRun(workspace, place, recipe, context);
    await inWorker('plan', workspace, run, context);
    const { device, rows, heldOutRows, totalSteps, estimate, notices, phases, positions, signal } = (
      await readRun(place)
    ).record;
    const ofAllSeeds = estimate && { ...estimate, seconds: seeds * estimate.seconds };
    return { device, rows, heldOutRows, totalSteps, estimate: ofAllSeeds, notices, phases, positions, signal };
  } finally {
    await rm(place.folder, { recursive: true, force: true });
  }
}
