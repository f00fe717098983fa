import { z } from 'zod';
import { Habits } from '../chat/habits.ts';
import { ColumnOptions } from '../datasets/example.ts';
import { HeldOutOptions } from '../datasets/held-out.ts';
import { DeviceChoice } from '../devices/compute.ts';
import { Goal } from '../evaluation/goals.ts';
import { RL_METHODS, RlOptions } from './rl/settings.ts';

const whole = z.number().int();

/** What a run asks of the machine. These alone may change when it is resumed. */
export const Resources = z.object({
  device: DeviceChoice.optional(),
  /** In gigabytes. */
  memoryLimit: z.number().positive().optional(),
});
export type Resources = z.infer<typeof Resources>;

export const RunName = z.string().trim().min(1).max(200);

/** Everything that decides a run. */
export const Recipe = z.strictObject({
  name: RunName.optional(),
  model: z.string().min(1),
  data: z.string().min(1),
  /** With one, some rows are held out, and base and tuned model are compared on them at the end. */
  goal: Goal.optional(),
  ...HeldOutOptions.shape,
  /** Their share of the data, where no file holds them. */
  holdOut: z.number().min(0).max(0.5).optional(),
  method: z.enum(['sft', 'cpt', ...RL_METHODS]).default('sft'),
  epochs: z.number().positive().max(10_000).default(2),
  /** Goes before `epochs`. */
  steps: whole.min(1).max(1e7).optional(),
  batch: whole.min(1).max(65_536).default(8),
  lr: z.number().min(0).default(2e-4),
  schedule: z.enum(['linear', 'cosine', 'constant']).default('linear'),
  /** The share of all steps. */
  warmup: z.number().min(0).lt(1).default(0.03),
  weightDecay: z.number().min(0).default(0),
  clip: z.number().min(0).default(1),
  rank: whole.min(1).max(512).optional(),
  alpha: z.number().positive().max(1e6).optional(),
  maxLength: whole.min(2).optional(),
  validation: z.number().min(0).lt(1).optional(),
  validateEvery: whole.min(1).optional(),
  /** Validations in a row without a better loss, after which the run ends. Zero never ends it. */
  patience: whole.min(0).default(4),
  checkpointEvery: whole.min(1).optional(),
  /** Rows that are answered along the way. */
  samples: whole.min(0).max(8).default(0),
  seed: whole
    .min(0)
    .max(2 ** 31)
    .default(0),
  ...RlOptions.shape,
  ...ColumnOptions.shape,
  ...Habits.shape,
  ...Resources.shape,
});
export type Recipe = z.infer<typeof Recipe>;

export const DEFAULT_RANK = 16;
