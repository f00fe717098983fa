import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { Habits, mergeHabits } from '../chat/habits.ts';
import { Sampling } from '../chat/language-model.ts';
import { ColumnOptions } from '../datasets/example.ts';
import { chooseCompute, DeviceChoice } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { resolveModel, type ResolvedModel } from '../models/resolve.ts';
import { RULE_NAMES } from '../rewards/rules.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Estimate } from './statistics.ts';

export const EvalRequest = z.strictObject({
  model: z.string().min(1),
  data: z.string().min(1),
  reward: z.enum(RULE_NAMES).default('exact'),
  /** Replies to each row. */
  samples: z.number().int().min(1).max(1024).default(1),
  /** Scores only the first rows. */
  limit: z.number().int().min(1).optional(),
  device: DeviceChoice.default('auto'),
  ...ColumnOptions.shape,
  ...Habits.shape,
  ...Sampling.shape,
});
export type EvalRequest = z.infer<typeof EvalRequest>;

export interface ScoredReply {
  readonly output: string;
  readonly reward: number;
  readonly cutOff: boolean;
}

/** With several samples: the first one's output, and their mean reward. */
export interface ScoredRow extends ScoredReply {
  readonly line: number;
  readonly prompt: string;
  readonly reference: string;
  /** The mean over its trained tokens. */
  readonly loss?: number;
  readonly samples?: ScoredReply[];
}

export interface Evaluation {
  /** Null for plain text, which has no replies to score. */
  readonly score: number | null;
  /** Where the score on all such rows lies, 19 times in 20. */
  readonly interval?: Omit<Estimate, 'value'>;
  /** With several samples: the chance that k of them hold one with the full reward. */
  readonly passAt?: { readonly k: number; readonly score: number }[];
  /** Null for an architecture that cannot be trained. */
  readonly loss: number | null;
  readonly reward: EvalRequest['reward'];
  /** The share of replies that met the limit on tokens. */
  readonly cutOff: number;
  readonly rows: ScoredRow[];
}

/** Speaks to the model with its habits as they are. */
export async function evaluateResolved(
  workspace: Workspace,
  model: ResolvedModel,
  request: Omit<EvalRequest, 'model'>,
  context: JobContext,
): Promise<Evaluation> {
  await using worker = new JobWorker();
  const compute = await chooseCompute(workspace, worker, request.device, context);
  return await worker.run('evaluate', { request, model, compute }, context);
}

export async function evaluate(workspace: Workspace, request: EvalRequest, context: JobContext): Promise<Evaluation> {
  // Before any download.
  await stat(request.data);
  const model = await resolveModel(workspace, request.model, context);
  return evaluateResolved(workspace, { ...model, habits: mergeHabits(model.habits, request) }, request, context);
}
