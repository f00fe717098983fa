import { z } from 'zod';
import { RetunedRope } from '../../../native/model/retuned-rope.ts';
import type { ExecutionPlan } from '../../../native/train/plan.ts';
import { ClusterOrigin } from '../cluster/origin.ts';
import { withDefaults } from './defaults.ts';
import { Best } from './progress.ts';
import { Recipe } from './recipe.ts';
import { Signal } from './rl/rollout-record.ts';
import { BandChoice } from './rl/settings.ts';

const Plan = z.object({
  treeTokens: z.number(),
  branchTokens: z.number().optional(),
  chunkTokens: z.number(),
  blockTokens: z.number(),
  headTokens: z.number(),
  keepBytes: z.number(),
  transposedCopies: z.boolean(),
}) satisfies z.ZodType<ExecutionPlan>;

/** What `run.json` holds. */
export const RunRecord = z.object({
  created: z.string(),
  status: z.enum(['queued', 'running', 'completed', 'stopped', 'failed']),
  /** Why it failed. */
  error: z.string().optional(),
  /** With every default filled in, so that later releases may change theirs. */
  recipe: z.object({ ...Recipe.shape, rank: z.number(), alpha: z.number() }).transform(withDefaults),
  base: z.object({ name: z.string(), path: z.string(), source: z.string(), fingerprint: z.string() }),
  /** The checkpoint or file whose adapter it continues. */
  parent: z.string().optional(),
  /** The run or checkpoint that it is a changed copy of. */
  duplicateOf: z.string().optional(),
  changes: Recipe.partial().optional(),
  /** The steps that a duplicate of a checkpoint took over. */
  forkStep: z.number().optional(),
  /** Up to this step it was measured by another reward, or by its loss. */
  measuredFrom: z.number().optional(),
  /** The settings that were read off the rows. */
  fromRows: z.array(z.string()).optional(),
  /** The id of the first of the runs that differ from this one only in their seed. */
  series: z.string().optional(),
  /** Where it was trained as a job on a cluster. Its checkpoints then hold no optimiser. */
  cluster: ClusterOrigin.optional(),
  notices: z.array(z.string()),
  device: z.string().optional(),
  plan: Plan.optional(),
  /** The size of the cache that replies are sampled on. */
  cacheTokens: z.number().optional(),
  rows: z.object({ training: z.number(), validation: z.number() }).optional(),
  heldOutRows: z.number().optional(),
  totalSteps: z.number().optional(),
  estimate: z.object({ memoryBytes: z.number(), seconds: z.number() }).optional(),
  /** The validation loss before any training. */
  startingLoss: z.number().optional(),
  /** For reinforcement learning, the validation score instead. */
  startingScore: z.number().optional(),
  best: Best.optional(),
  /** The stages; or by a reward the warm-up, if there is one, and then each range of lengths. */
  phases: z
    .array(z.object({ label: z.string(), firstStep: z.number(), lastStep: z.number(), rows: z.number() }))
    .optional(),
  /** Where they are not the base's own. Each holds from its step on. */
  positions: z.array(z.object({ fromStep: z.number(), rope: RetunedRope })).optional(),
  /** Each holds from its step on. */
  bandChanges: z.array(z.object({ step: z.number(), band: BandChoice })).optional(),
  signal: Signal.optional(),
  /** Validation stopped improving. */
  stoppedEarly: z.boolean().optional(),
  /** `user` for a run that was declared complete before its end, `quit` for one that stopped because the app did. */
  endedBy: z.enum(['user', 'quit']).optional(),
  /** Spent on steps, validation and checkpoints. */
  seconds: z.number().optional(),
  peakMemoryBytes: z.number().optional(),
});
export type RunRecord = z.infer<typeof RunRecord>;

/** The phases of reinforcement learning are no stages. */
export const stagesOf = ({ recipe, phases }: RunRecord): NonNullable<RunRecord['phases']> =>
  (recipe.stages !== undefined && phases) || [];

export const endsStage = (record: RunRecord, step: number): boolean =>
  stagesOf(record).some(({ lastStep }) => lastStep === step);

/** `interrupted` is a run whose processes died before they could say so. */
export type RunStatus = RunRecord['status'] | 'interrupted';
