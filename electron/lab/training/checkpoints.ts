import { rm } from 'node:fs/promises';
import path from 'node:path';
import { listed } from '../wording.ts';
import { namesIn } from '../workspace/files.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { Progress } from './progress.ts';
import { endsStage } from './run-record.ts';
import { runFile, type Run } from './run-store.ts';

/** The latest, and one more in case that is damaged. */
const RESUMABLE = 2;

export function checkpointFiles(folder: string) {
  const file = (name: string): string => path.join(folder, name);
  return {
    folder,
    adapterFile: file('adapter.gguf'),
    optimiserFile: file('optimiser.gguf'),
    stateFile: file('state.json'),
  };
}

export const checkpointAt = (run: Run, step: number) => ({
  step,
  ...checkpointFiles(path.join(runFile(run, 'checkpoints'), `step-${step}`)),
});

/** Amends what a checkpoint says beside its weights. */
export async function saveProgress(run: Run, step: number, changes: Partial<Progress>): Promise<void> {
  const { stateFile } = checkpointAt(run, step);
  await writeRecord(stateFile, { ...(await readRecord(stateFile, Progress.loose())), ...changes });
}

/** The numbers of the entries named step-N, with this ending, in order. */
export async function stepsIn(folder: string, ending = ''): Promise<number[]> {
  return (await namesIn(folder))
    .flatMap(
      (name) => (name.endsWith(ending) && /^step-(\d+)$/.exec(name.slice(0, name.length - ending.length))?.[1]) || [],
    )
    .map(Number)
    .sort((a, b) => a - b);
}

export const checkpointSteps = (run: Run): Promise<number[]> => stepsIn(runFile(run, 'checkpoints'));

/** Reads RUN or RUN@STEP. */
export function parseCheckpointName(text: string): { id: string; step?: number } {
  const [, id = '', step] = /^(.*?)(?:@(\d+))?$/s.exec(text) ?? [];
  return { id, step: step === undefined ? undefined : Number(step) };
}

/** The step that the run's bare id stands for: its best once it is over, and its latest while it can go on. */
export function resultStep({ record: { status, best } }: Run, steps: readonly number[]): number | undefined {
  const isOver = status === 'completed' || status === 'failed';
  return isOver && best && steps.includes(best.step) ? best.step : steps.at(-1);
}

export async function findCheckpoint(run: Run, wanted: number | undefined) {
  const steps = await checkpointSteps(run);
  const step = wanted ?? resultStep(run, steps);
  if (step !== undefined && steps.includes(step)) return checkpointAt(run, step);
  if (steps.length === 0)
    throw new Error(
      `${run.id} has saved nothing yet; wait for it, or resume it with "whetstone train --resume ${run.id}".`,
    );
  throw new Error(`${run.id} has no checkpoint at step ${step}; choose one of ${listed(steps, 20)}.`);
}

export const isAskedFor = ({ record }: Run, step: number): boolean =>
  (record.recipe.checkpointEvery !== undefined && step % record.recipe.checkpointEvery === 0) ||
  endsStage(record, step);

/** Keeps the best and those that the user asked for, whole, so that a duplicate can go on from any of them. */
export async function pruneCheckpoints(run: Run): Promise<void> {
  for (const step of (await checkpointSteps(run)).slice(0, -RESUMABLE)) {
    const wanted = step === run.record.best?.step || isAskedFor(run, step);
    if (!wanted) await rm(checkpointAt(run, step).folder, { recursive: true, force: true });
  }
}
