import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { Habits, mergeHabits } from '../chat/habits.ts';
import { Sampling } from '../chat/language-model.ts';
import { ColumnOptions } from '../datasets/example.ts';
import { chooseCompute, DeviceChoice } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { resolveModel } from '../models/resolve.ts';
import { RULE_NAMES } from '../rewards/rules.ts';
import type { Workspace } from '../workspace/workspace.ts';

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
  readonly samples?: ScoredReply[];
}

export interface Evaluation {
  /** Null for plain text, which has no replies to score. */
  readonly score: number | null;
  /** Null for an architecture that cannot be trained. */
  readonly loss: number | null;
  readonly reward: EvalRequest['reward'];
  /** The share of replies that met the limit on tokens. */
  readonly cutOff: number;
  readonly rows: ScoredRow[];
}

export async function evaluate(workspace: Workspace, request: EvalRequest, context: JobContext): Promise<Evaluation> {
  // Before any download.
  await stat(request.data);
  const model = await resolveModel(workspace, request.model, context);
  await using worker = new JobWorker();
  const compute = await chooseCompute(workspace, worker, request.device, context);
  return await worker.run('evaluate', { request, model, compute, habits: mergeHabits(model.habits, request) }, context);
}
