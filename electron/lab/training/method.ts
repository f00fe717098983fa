// What the one training loop asks of a method, be it supervised or by reward.
import type { Model } from '../../../native/model/model.ts';
import type { Sequence } from '../../../native/model/token-tree.ts';
import type { ExecutionPlan, Workload } from '../../../native/train/plan.ts';
import { learningRateAt } from '../../../native/train/schedule.ts';
import type { StepSettings, Trainer } from '../../../native/train/trainer.ts';
import type { Item } from '../datasets/encode.ts';
import type { Compute } from '../devices/compute.ts';
import type { FullRecipe } from './defaults.ts';
import type { Metric } from './metrics.ts';
import type { Stretch } from './positions.ts';
import type { Progress, Validation } from './progress.ts';
import type { RunRecord } from './run-record.ts';

/** A run's base, and the length that its rows may have where that is past the base's context. */
export interface Ground {
  readonly base: string;
  readonly reach?: number;
  readonly compute: Compute;
}

/** A method with its rows, before any weights are loaded. */
export interface Method extends AsyncDisposable {
  readonly totalSteps: number;
  readonly training: readonly Item[];
  readonly validation: readonly Item[];
  readonly phases?: RunRecord['phases'];
  readonly stretches: readonly Stretch[];
  /** The tokens that may branch from one prompt. */
  readonly branchTokens?: number;
  /** Among them the largest that it will train on. */
  typicalBatches(): Sequence[][];
  /** The least that it needs beside the trainer. */
  reservedBytes(workload: Workload): Promise<number>;
  /** Takes what more it can use, and says how much that is. */
  takeMemory(workload: Workload, spareBytes: number): number;
  begin(bench: Bench): Promise<Course>;
}

export type Outline = Pick<Method, 'phases' | 'stretches'>;

export interface Bench {
  readonly model: Model;
  readonly trainer: Trainer;
  readonly plan: ExecutionPlan;
}

export type Measures = Omit<Metric, 'step' | 'seconds' | 'secondsLeft' | 'memoryBytes'>;

export interface Outlook {
  readonly stepsDone: number;
  readonly validationsLeft: number;
  /** The caller waits for this alone, so it may take longer and look at more rows. */
  readonly thorough: boolean;
}

export interface Course {
  estimate(outlook: Outlook): Promise<{ seconds: number; signal?: RunRecord['signal'] }>;
  /** The step after `progress`. If it throws, the trainer is as it was. */
  step(progress: Progress, isCheck: boolean): Promise<{ measures: Measures; rl?: Progress['rl'] }>;
  validate(): Promise<Validation>;
}

type Pacing = Pick<FullRecipe, 'lr' | 'warmup' | 'rampSteps' | 'schedule' | 'weightDecay' | 'clip'>;

export function stepSettings(recipe: Pacing, step: number, totalSteps: number): StepSettings {
  const warmupSteps = Math.floor(Math.max(recipe.warmup * totalSteps, Math.min(recipe.rampSteps ?? 0, totalSteps / 2)));
  return {
    learningRate: learningRateAt(step, { peak: recipe.lr, totalSteps, warmupSteps, decay: recipe.schedule }),
    weightDecay: recipe.weightDecay,
    maxGradientNorm: recipe.clip,
  };
}
