import { appendFile } from 'node:fs/promises';
import { targetCount, type Sequence } from '../../../native/model/token-tree.ts';
import { sum } from '../../../native/numbers.ts';
import { learningRateAt } from '../../../native/train/schedule.ts';
import { likelihood, type Trainer } from '../../../native/train/trainer.ts';
import { isAbort } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { flush } from '../workspace/files.ts';
import { pruneCheckpoints } from './checkpoints.ts';
import type { Batches } from './curriculum.ts';
import { metricLine, rewindMetrics, type Metric } from './metrics.ts';
import type { Recipe } from './recipe.ts';
import { runFile, updateRun, type Run } from './run-store.ts';
import type { Sampler } from './sampler.ts';
import { saveSnapshot, type Progress } from './snapshot.ts';

/** The most work that a crash can cost. */
const SAVE_INTERVAL_SECONDS = 60;
const VALIDATIONS = { perRun: 10, leastInterval: 5 };
/** The steps after which the pace seen counts for as much as the estimate. */
const ESTIMATE_WEIGHT = 2;

export interface Training {
  readonly run: Run;
  readonly trainer: Trainer;
  readonly batches: Batches;
  readonly validation: readonly Sequence[];
  readonly sampler?: Sampler;
  readonly start: Progress;
  readonly estimatedSeconds: number;
  peakMemory(): number;
}

export const validationInterval = ({ validateEvery }: Recipe, totalSteps: number): number =>
  validateEvery ?? Math.max(VALIDATIONS.leastInterval, Math.ceil(totalSteps / VALIDATIONS.perRun));

function afterValidation(progress: Progress, loss: number): Progress {
  if (progress.best && loss >= progress.best.loss)
    return { ...progress, validationsSinceBest: progress.validationsSinceBest + 1 };
  return { ...progress, best: { step: progress.step, loss }, validationsSinceBest: 0 };
}

const outOfPatience = ({ validationsSinceBest }: Progress, { patience }: Recipe): boolean =>
  patience > 0 && validationsSinceBest >= patience;

const now = (): number => performance.now() / 1000;

/** Trains until the last step, until validation stops improving, or until the signal; then saves. */
export async function train(training: Training, context: JobContext): Promise<'completed' | 'stopped'> {
  const { signal, report } = context;
  const { run, trainer, batches, validation, start, estimatedSeconds } = training;
  const { recipe } = run.record;
  const { totalSteps } = batches;
  const schedule = {
    peak: recipe.lr,
    totalSteps,
    warmupSteps: Math.floor(recipe.warmup * totalSteps),
    decay: recipe.schedule,
  };
  const began = now();
  let progress = start;
  let saved = { step: start.step, at: began };

  const save = async (): Promise<void> => {
    progress = { ...progress, seconds: start.seconds + now() - began };
    if (progress.step > saved.step) {
      await flush(runFile(run, 'metrics'));
      await saveSnapshot(run, { adapter: trainer.adapter, state: trainer.state, progress });
    }
    await updateRun(run, { best: progress.best, seconds: progress.seconds, peakMemoryBytes: training.peakMemory() });
    await pruneCheckpoints(run);
    saved = { step: progress.step, at: now() };
  };

  const isCheckStep = (step: number): boolean =>
    step % validationInterval(recipe, totalSteps) === 0 || step === totalSteps;

  const validateIfDue = async (): Promise<number | undefined> => {
    if (!progress.validationDue) return undefined;
    const loss = await trainer.meanLoss(validation, signal);
    progress = afterValidation({ ...progress, validationDue: false }, loss);
    return loss;
  };

  const takeStep = async (step: number): Promise<void> => {
    const stepBegan = now();
    const objective = likelihood(batches.at(step));
    const learningRate = learningRateAt(step, schedule);
    const result = await trainer.step(
      objective,
      { learningRate, weightDecay: recipe.weightDecay, maxGradientNorm: recipe.clip },
      signal,
    );
    const seconds = now() - stepBegan;
    progress = { ...progress, step, validationDue: validation.length > 0 && isCheckStep(step) };
    // The update is made, so the step is recorded even if a stop cuts its validation short.
    const validationLoss = await validateIfDue().catch((error: unknown) => {
      if (!isAbort(error)) throw error;
      return undefined;
    });
    const pace =
      (now() - began + (ESTIMATE_WEIGHT * estimatedSeconds) / (totalSteps - start.step)) /
      (step - start.step + ESTIMATE_WEIGHT);
    const metric: Metric = {
      step,
      ...result,
      validationLoss,
      learningRate,
      tokens: sum(objective.sequences.map(({ tokens }) => tokens.length)),
      trainedTokens: sum(objective.sequences.map(targetCount)),
      seconds,
      secondsLeft: Math.round(pace * (totalSteps - step)),
      memoryBytes: training.peakMemory(),
    };
    await appendFile(runFile(run, 'metrics'), metricLine(metric));
    report({ kind: 'step', metric, totalSteps });
  };

  let status: 'completed' | 'stopped' = 'completed';
  try {
    if (validation.length > 0 && run.record.startingLoss === undefined) {
      await updateRun(run, { startingLoss: await trainer.meanLoss(validation, signal) });
    }
    const validationLoss = await validateIfDue();
    if (validationLoss !== undefined) await rewindMetrics(runFile(run, 'metrics'), progress.step, { validationLoss });
    while (progress.step < totalSteps && !outOfPatience(progress, recipe)) {
      await takeStep(progress.step + 1);
      if (progress.validationDue) signal.throwIfAborted();
      const { step, best } = progress;
      const asked = recipe.checkpointEvery !== undefined && step % recipe.checkpointEvery === 0;
      if (asked || best?.step === step || now() - saved.at > SAVE_INTERVAL_SECONDS) await save();
      if (isCheckStep(step)) await training.sampler?.sample(step, trainer.adapter, context);
    }
  } catch (error) {
    if (!isAbort(error)) throw error;
    status = 'stopped';
  }
  await save();
  return status;
}
