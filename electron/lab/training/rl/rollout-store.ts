// A file for each step, so that any process can browse a run's rollouts.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from '../../errors.ts';
import { writeAtomically } from '../../workspace/files.ts';
import { FORMAT, readRecord } from '../../workspace/records.ts';
import { stepsIn } from '../checkpoints.ts';
import { runFile, type Run } from '../run-store.ts';
import { StepRollouts } from './rollout-record.ts';

/** The latest steps are all kept, and of the earlier ones every tenth. */
const KEPT = { latest: 200, every: 10 };

type Place = Pick<Run, 'folder'>;

export const rolloutFile = (run: Place, step: number): string =>
  path.join(runFile(run, 'rollouts'), `step-${step}.json`);

export const rolloutSteps = (run: Place): Promise<number[]> => stepsIn(runFile(run, 'rollouts'), '.json');

export async function saveRollouts(run: Place, rollouts: StepRollouts): Promise<void> {
  // Not indented as other records are: that would put every token on a line of its own.
  await writeAtomically(rolloutFile(run, rollouts.step), JSON.stringify({ format: FORMAT, ...rollouts }));
  const aged = rollouts.step - KEPT.latest;
  if (aged % KEPT.every !== 0) await rm(rolloutFile(run, aged), { force: true });
}

/** Forgets the steps after a checkpoint, which are about to be taken again. */
export async function rewindRollouts(run: Place, step: number): Promise<void> {
  for (const later of await rolloutSteps(run)) if (later > step) await rm(rolloutFile(run, later), { force: true });
}

export interface RolloutPage {
  readonly steps: number[];
  /** Absent where the step has none that are kept. */
  readonly rollouts?: StepRollouts;
}

/** Of the latest step, unless one is named. */
export async function readRollouts(run: Place, wanted?: number): Promise<RolloutPage> {
  const steps = await rolloutSteps(run);
  const file = rolloutFile(run, wanted ?? steps.at(-1) ?? 0);
  return { steps, rollouts: await unlessMissing(readRecord(file, StepRollouts), undefined) };
}
