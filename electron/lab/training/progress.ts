// Beside the trainer's state, all that a run's next step depends on.
import { z } from 'zod';
import { RlState } from './rl/state.ts';

/** Supervised runs have a loss, and the others a score. */
const outcome = { loss: z.number().optional(), score: z.number().optional() };

export const Validation = z.object({
  ...outcome,
  /** Each row's own, so that two runs can be compared row by row. */
  rows: z.array(z.object({ line: z.number(), value: z.number() })),
});
export type Validation = z.infer<typeof Validation>;

export const Best = z.object({ step: z.number(), ...outcome });

export const Progress = z.object({
  /** A supervised run's order of rows follows from this and the seed. */
  step: z.number(),
  best: Best.optional(),
  validationsSinceBest: z.number(),
  /** The run stopped between this step and its validation. */
  validationDue: z.boolean().optional(),
  /** The rows of this very step's validation. */
  validated: Validation.shape.rows.optional(),
  seconds: z.number(),
  rl: RlState.optional(),
});
export type Progress = z.infer<typeof Progress>;

const meritOf = ({ loss = 0, score }: Omit<Validation, 'rows'>): number => score ?? -loss;

/** Scores on a few rows often tie. The later model has seen more, so it is kept, but a tie is no gain. */
export function afterValidation(progress: Progress, { rows, ...outcome }: Validation): Progress {
  const gain = progress.best ? meritOf(outcome) - meritOf(progress.best) : Infinity;
  const isBest = gain > 0 || (gain === 0 && outcome.score !== undefined);
  return {
    ...progress,
    best: isBest ? { step: progress.step, ...outcome } : progress.best,
    validationsSinceBest: gain > 0 ? 0 : progress.validationsSinceBest + 1,
    validationDue: false,
    validated: rows,
  };
}
