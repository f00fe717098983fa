import { z } from 'zod';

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
  seed: z
    .number()
    .int()
    .min(0)
    .max(2 ** 31)
    .default(0),
});
export type LongRows = z.infer<typeof LongRows>;
