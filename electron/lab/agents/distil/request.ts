import { z } from 'zod';
import { Habits } from '../../chat/habits.ts';
import { Sampling } from '../../chat/language-model.ts';
import { ColumnOptions } from '../../datasets/example.ts';
import { DeviceChoice } from '../../devices/compute.ts';
import { RewardOptions } from '../../rewards/spec.ts';
import { ResearchOptions } from '../settings.ts';

const whole = z.number().int();
const name = z.string().min(1);

export const MEMBERS = ['planner', 'searcher', 'reflector', 'verifier'] as const;
export type Member = (typeof MEMBERS)[number];

/** They act on runs that are recorded already. `filters.ts` has their defaults. */
export const FilterOptions = z.object({
  minReward: z.number().optional(),
  /** Of any ten words. */
  maxRepeats: whole.min(1).optional(),
  minActions: whole.min(0).optional(),
  /** The share of questions that may keep a run without a reflection. */
  unreflective: z.number().min(0).max(1).optional(),
  /** How often a run is written whose first check failed. */
  correctedCopies: whole.min(1).max(16).optional(),
  maxLength: whole.min(1).optional(),
  minCalls: whole.min(0).optional(),
  /** Runs of each question. */
  keep: whole.min(1).optional(),
});
export type FilterOptions = z.infer<typeof FilterOptions>;

export const DistilRequest = z.strictObject({
  /** The teacher, and whoever of the others has no MODEL of its own. */
  model: name,
  data: name,
  documents: z.array(name).min(1).optional(),
  library: name.optional(),
  out: name,
  overwrite: z.boolean().optional(),
  limit: whole.min(1).optional(),
  attempts: whole.min(1).max(64).default(5),
  team: z.boolean().optional(),
  planner: name.optional(),
  searcher: name.optional(),
  reflector: name.optional(),
  verifier: name.optional(),
  rewriteThoughts: z.boolean().optional(),
  rewriter: name.optional(),
  device: DeviceChoice.default('auto'),
  ...ResearchOptions.shape,
  ...FilterOptions.shape,
  ...RewardOptions.shape,
  ...ColumnOptions.shape,
  ...Habits.omit({ reader: true }).shape,
  ...Sampling.omit({ thinkingBudget: true }).shape,
});
export type DistilRequest = z.infer<typeof DistilRequest>;
