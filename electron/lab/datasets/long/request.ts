import { z } from 'zod';
import { Planting } from '../../documents/memory/planted-rows.ts';

/** Every fourth row is a short one, so that the model stays good at those. */
export const SHORT_EVERY = 4;

export const LONG_TASKS = ['fill', 'keyword', 'position', 'reorder'] as const;
export type LongTask = (typeof LONG_TASKS)[number];

export const LongRows = z.object({
  /** Of a whole row, as the model is trained on it: template, question and answer too. */
  tokens: z.array(z.number().int().min(512).max(2e6)).min(1).max(16),
  /** For each length. */
  rows: z.number().int().min(1).max(100_000).default(64),
  tasks: z
    .array(z.enum(LONG_TASKS))
    .min(1)
    .default([...LONG_TASKS]),
  seed: Planting.shape.seed,
});
export type LongRows = z.infer<typeof LongRows>;
