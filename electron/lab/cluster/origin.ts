import { z } from 'zod';

/** On the held-out rows. Plain text has a loss and no score. */
export const HeldOutScores = z.object({ loss: z.number(), score: z.number().nullable() });
export type HeldOutScores = z.infer<typeof HeldOutScores>;

export const ScoreCheck = z.object({
  here: HeldOutScores,
  /** Of the rows that ask something. */
  answers: z.number(),
  sameAnswers: z.number(),
  verdict: z.enum(['same', 'close', 'differs']),
  message: z.string(),
});
export type ScoreCheck = z.infer<typeof ScoreCheck>;

/** What a run keeps of the job that trained it. */
export const ClusterOrigin = z.object({
  job: z.string(),
  /** What transformers loaded. */
  weights: z.string(),
  there: HeldOutScores.optional(),
  check: ScoreCheck.optional(),
});
export type ClusterOrigin = z.infer<typeof ClusterOrigin>;
