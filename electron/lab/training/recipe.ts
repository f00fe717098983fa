import { z } from 'zod';
import { Budget, Researcher, StrategyName } from '../agents/settings.ts';
import { Habits } from '../chat/habits.ts';
import { ColumnOptions } from '../datasets/example.ts';
import { HeldOutOptions } from '../datasets/held-out.ts';
import { DeviceChoice } from '../devices/compute.ts';
import { Goal } from '../evaluation/goals.ts';
import { RL_METHODS, RlOptions } from './rl/settings.ts';
import { LengthOptions } from './stage-settings.ts';

const whole = z.number().int();
const seed = whole
  .min(0)
  .max(2 ** 31)
  .optional();

/** What a run asks of the machine. These alone may change when it is resumed. */
export const Resources = z.object({
  device: DeviceChoice.optional(),
  /** In gigabytes. */
  memoryLimit: z.number().positive().optional(),
});
export type Resources = z.infer<typeof Resources>;

export const RunName = z.string().trim().min(1).max(200);

/** Everything that decides a run. `defaults.ts` says what it means where it is silent. */
export const Recipe = z.strictObject({
  name: RunName.optional(),
  model: z.string().min(1),
  data: z.string().min(1),
  /** With one, some rows are held out, and base and tuned model are compared on them at the end. */
  goal: Goal.optional(),
  ...HeldOutOptions.shape,
  /** Their share of the data, where no file holds them. */
  holdOut: z.number().min(0).max(0.5).optional(),
  method: z.enum(['sft', 'cpt', ...RL_METHODS]).optional(),
  ...Researcher.partial().shape,
  maxSteps: Budget.shape.maxSteps.optional(),
  /** The loop that the model learns to drive, in place of giving one reply. */
  agent: z.enum(['memory', ...StrategyName.options]).optional(),
  /** What a research agent searches: files and folders, or a library. Without `data`, facts are planted in them. */
  documents: z.array(z.string().min(1)).min(1).optional(),
  library: z.string().min(1).optional(),
  epochs: z.number().positive().max(10_000).optional(),
  /** Goes before `epochs`. */
  steps: whole.min(1).max(1e7).optional(),
  batch: whole.min(1).max(65_536).optional(),
  lr: z.number().min(0).optional(),
  schedule: z.enum(['linear', 'cosine', 'constant']).optional(),
  /** The share of all steps. */
  warmup: z.number().min(0).lt(1).optional(),
  weightDecay: z.number().min(0).optional(),
  clip: z.number().min(0).optional(),
  rank: whole.min(1).max(512).optional(),
  alpha: z.number().positive().max(1e6).optional(),
  maxLength: whole.min(2).optional(),
  validation: z.number().min(0).lt(1).optional(),
  validateEvery: whole.min(1).optional(),
  /** Validations in a row without a better loss, after which the run ends. Zero never ends it. */
  patience: whole.min(0).optional(),
  checkpointEvery: whole.min(1).optional(),
  /** Rows that are answered along the way. */
  samples: whole.min(0).max(8).optional(),
  seed,
  /** Chooses the rows that are held out, where `seed` is not to. */
  splitSeed: seed,
  ...LengthOptions.shape,
  ...RlOptions.shape,
  ...ColumnOptions.shape,
  ...Habits.shape,
  ...Resources.shape,
});
export type Recipe = z.infer<typeof Recipe>;

/** Runs that differ in nothing but their seed. */
export const Seeds = whole.min(1).max(32).optional();

/** In place of `data`: how many rows are made by planting facts in the documents. */
export const PlantingOptions = z.object({ rows: whole.min(1).max(100_000).optional() });

export const TrainRequest = Recipe.partial({ data: true })
  .extend({ ...PlantingOptions.shape, seeds: Seeds })
  .refine(({ data, documents, library }) => (data ?? documents ?? library) !== undefined, { path: ['data'] });
export type TrainRequest = z.infer<typeof TrainRequest>;
export type NewRun = Omit<TrainRequest, 'seeds'>;
