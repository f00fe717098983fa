import { z } from 'zod';

/** A shuffled queue of rows: which shuffle, and how many it has given. */
export const QueuePlace = z.object({ round: z.number(), taken: z.number() });
export type QueuePlace = z.infer<typeof QueuePlace>;

/** Where the drawing of prompts stands. Rows are numbered as the run's training rows are. */
export const DrawState = z.object({
  /** Its limit on length. */
  phase: z.number(),
  /** A duplicate may ask for others. */
  bins: z.number(),
  select: z.string().optional(),
  /** The rows of the phase, after any selection and any binning by difficulty. */
  chosen: z.array(z.number()).optional(),
  turns: z.number(),
  /** One for each task. */
  queues: z.array(QueuePlace),
});
export type DrawState = z.infer<typeof DrawState>;

/** What a checkpoint holds of reinforcement learning. */
export const RlState = z.object({
  gate: z.enum(['open', 'positive-only']),
  /** Those from which the band calibrates itself. */
  firstEntropies: z.array(z.number()),
  draw: DrawState.optional(),
  /** Each row with its latest mean reward, where a later phase may carry it. */
  meanRewards: z.array(z.tuple([z.number(), z.number()])),
});
export type RlState = z.infer<typeof RlState>;

export const FIRST_STATE: RlState = { gate: 'open', firstEntropies: [], meanRewards: [] };
