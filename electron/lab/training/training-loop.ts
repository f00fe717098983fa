import { appendFile } from 'node:fs/promises';
import type { Trainer } from '../../../native/train/trainer.ts';
import { isAbort } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { jsonLine } from '../json.ts';
import { flush } from '../workspace/files.ts';
import { isAskedFor, pruneCheckpoints, saveProgress } from './checkpoints.ts';
import type { FullRecipe } from './defaults.ts';
import type { Course } from './method.ts';
import { rewindMetrics, type Metric } from './metrics.ts';
import { afterValidation, type Progress } from './progress.ts';
import { endsStage, stagesOf } from './run-record.ts';
import { runFile, updateRun, type Run } from './run-store.ts';
import type { Sampler } from './sampler.ts';
import { saveSnapshot } from './snapshot.ts';

/** The most work that a crash can cost. */
const SAVE_INTERVAL_SECONDS = 60;
const VALIDATIONS = { perRun: 10, leastInterval: 5 };
/** The steps after which the pace seen counts for as much as the estimate. */
const ESTIMATE_WEIGHT = 2;

export interface Training {
  readonly run: Run;
  readonly trainer: Trainer;
  readonly course: Course;
  readonly totalSteps: number;
  readonly validates: boolean;
  readonly sampler?: Sampler;
  readonly start: Progress;
  readonly estimatedSeconds: number;
  /** Gives the model the RoPE base of that step. */
  turnTo(step: number): void;
  peakMemory(): number;
}

export const validationInterval = ({ validateEvery }: FullRecipe, totalSteps: number): number =>
  validateEvery ?? Math.max(VALIDATIONS.leastInterval, Math.ceil(totalSteps / VALIDATIONS.perRun));

const outOfPatience = ({ validationsSinceBest }: Progress, { patience }: FullRecipe): boolean =>
  patience > 0 && validationsSinceBest >= patience;

const now = (): number => performance.now() / 1000;

/** Trains until the last step, until validation stops improving, or until the signal; then saves. */
export async function train(training: Training, context: JobContext): Promise<'completed' | 'stopped'> {
  const { signal, report } = context;
  const { run, trainer, course, totalSteps, validates, start, estimatedSeconds } = training;
  const { recipe } = run.record;
  const stages = stagesOf(run.record);
  const began = now();
  let progress: Progress = { ...start, validationDue: validates && start.validationDue };
  let saved = { step: start.step, at: began };

  const save = async (): Promise<void> => {
    progress = { ...progress, seconds: start.seconds + now() - began };
    if (progress.step > saved.step) {
      await flush(runFile(run, 'metrics'));
      await saveSnapshot(run, trainer, progress);
    }
    await updateRun(run, { best: progress.best, seconds: progress.seconds, peakMemoryBytes: training.peakMemory() });
    await pruneCheckpoints(run);
    saved = { step: progress.step, at: now() };
  };

  const isCheckStep = (step: number): boolean =>
    step % validationInterval(recipe, totalSteps) === 0 || step === totalSteps || endsStage(run.record, step);

  const validateIfDue = async (): Promise<Partial<Metric> | undefined> => {
    if (!progress.validationDue) return undefined;
    const validation = await course.validate();
    // Before the last stage the model lacks the length that was asked for, so it is neither kept nor given up on.
    const counts = progress.step >= (stages.at(-1)?.firstStep ?? 0);
    progress = counts ? afterValidation(progress, validation) : { ...progress, validationDue: false };
    return { validationLoss: validation.loss, validationScore: validation.score };
  };

  const takeStep = async (step: number): Promise<void> => {
    const stepBegan = now();
    training.turnTo(step);
    const { measures, rl } = await course.step(progress, isCheckStep(step));
    const seconds = now() - stepBegan;
    progress = { ...progress, step, rl, validated: undefined, validationDue: validates && isCheckStep(step) };
    // The update is made, so the step is recorded even if a stop cuts its validation short.
    const validation = await validateIfDue().catch((error: unknown) => {
      if (!isAbort(error)) throw error;
      return undefined;
    });
    const pace =
      (now() - began + (ESTIMATE_WEIGHT * estimatedSeconds) / (totalSteps - start.step)) /
      (step - start.step + ESTIMATE_WEIGHT);
    const metric: Metric = {
      step,
      ...measures,
      ...validation,
      seconds,
      secondsLeft: Math.round(pace * (totalSteps - step)),
      memoryBytes: training.peakMemory(),
    };
    await appendFile(runFile(run, 'metrics'), jsonLine(metric));
    report({ kind: 'step', metric, totalSteps });
  };

  let status: 'completed' | 'stopped' = 'completed';
  try {
    if (validates && start.step === 0 && (run.record.startingLoss ?? run.record.startingScore) === undefined) {
      const { loss: startingLoss, score: startingScore } = await course.validate();
      await updateRun(run, { startingLoss, startingScore });
    }
    const validation = await validateIfDue();
    if (validation) {
      await rewindMetrics(runFile(run, 'metrics'), progress.step, validation);
      await saveProgress(run, progress.step, progress);
      if (run.record.measuredFrom === progress.step)
        await updateRun(run, { startingLoss: validation.validationLoss, startingScore: validation.validationScore });
    }
    while (progress.step < totalSteps && !outOfPatience(progress, recipe)) {
      await takeStep(progress.step + 1);
      if (progress.validationDue) signal.throwIfAborted();
      const { step, best } = progress;
      if (isAskedFor(run, step) || best?.step === step || now() - saved.at > SAVE_INTERVAL_SECONDS) await save();
      if (isCheckStep(step)) await training.sampler?.sample(step, trainer.currentAdapter(), context);
    }
  } catch (error) {
    if (!isAbort(error)) throw error;
    status = 'stopped';
  }
  await save();
  return status;
}
