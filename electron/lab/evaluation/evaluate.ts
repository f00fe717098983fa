import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { Habits, mergeHabits } from '../chat/habits.ts';
import { Sampling } from '../chat/language-model.ts';
import { ColumnOptions } from '../datasets/example.ts';
import { chooseCompute, DeviceChoice, type Compute } from '../devices/compute.ts';
import { AgentOptions, ModeChoice, researchOptionOf } from '../documents/asking/request.ts';
import { locateCorpus, type CorpusRef } from '../documents/library/corpus.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { resolveSpeaker, type Speaker } from '../models/resolve.ts';
import { judgeBytes, settleReward, type SettledReward } from '../rewards/settle.ts';
import { Reward, RewardOptions, type Score } from '../rewards/spec.ts';
import { kebabCase } from '../settings.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { keepingRows } from './kept-rows.ts';
import type { Estimate } from './statistics.ts';

export const EvalRequest = z.strictObject({
  model: z.string().min(1),
  data: z.string().min(1),
  ...RewardOptions.shape,
  reward: Reward.default('exact'),
  /** Replies to each row. */
  samples: z.number().int().min(1).max(1024).default(1),
  /** Scores only the first rows. */
  limit: z.number().int().min(1).optional(),
  /** Scores only the rows whose prompts fall, by their hash, into this half. */
  half: z.literal([1, 2]).optional(),
  /** Answers each row in this way of reading: from its context, or from these documents or this library. */
  mode: ModeChoice.optional(),
  documents: z.array(z.string().min(1)).min(1).optional(),
  library: z.string().min(1).optional(),
  ...AgentOptions.shape,
  device: DeviceChoice.default('auto'),
  ...ColumnOptions.shape,
  ...Habits.shape,
  ...Sampling.shape,
});
export type EvalRequest = z.infer<typeof EvalRequest>;

export interface Scoring extends Omit<EvalRequest, 'model'> {
  /** What all rows are asked of: documents, or a run's snapshot of some. */
  readonly corpus?: CorpusRef | string;
}

export interface EvalInput {
  readonly workspace: Workspace;
  readonly request: Scoring;
  readonly model: Speaker;
  readonly reward: SettledReward;
  readonly compute: Compute;
  /** Where finished rows are kept. */
  readonly folder?: string;
}

/** What an answer took. Only research counts its tokens, those read and those written. */
export interface Cost {
  readonly tokens?: number;
  readonly toolCalls?: number;
  readonly seconds: number;
}

export interface ScoredReply extends Readonly<Score> {
  /** With a mode. */
  readonly cost?: Cost;
  readonly output: string;
  readonly cutOff: boolean;
}

/** With several samples: the first one's output, their mean reward and components, and the first failure. */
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
  /** Null for a server, with a mode, and for an architecture that cannot be trained. */
  readonly loss: number | null;
  readonly reward: EvalRequest['reward'];
  /** The mean of each check, over the replies that it scored. */
  readonly components: Score['components'];
  /** The share of replies that met the limit on tokens. */
  readonly cutOff: number;
  /** With a mode, the rows whose reference is "not found" apart from the others. */
  readonly reading?: {
    readonly present: { readonly rows: number; readonly score: number | null };
    readonly absent: { readonly rows: number; readonly falseAnswers: number };
  };
  /** With a mode, the mean over all answers. */
  readonly cost?: Cost;
  readonly rows: ScoredRow[];
}

/** Speaks to the model with its habits as they are. */
export async function evaluateResolved(
  workspace: Workspace,
  model: Speaker,
  request: Scoring,
  context: JobContext,
  settled?: SettledReward,
): Promise<Evaluation> {
  const reward = settled ?? (await settleReward(workspace, request, context));
  return keepingRows(workspace, { models: [model], request, reward }, (folder) =>
    evaluateInWorker({ workspace, request, model, reward, folder }, context),
  );
}

export async function evaluateInWorker(input: Omit<EvalInput, 'compute'>, context: JobContext): Promise<Evaluation> {
  const { workspace, request, model, reward } = input;
  if (request.mode && !['research', 'sweep'].includes(request.mode) && 'url' in model)
    throw new UsageError(`--mode ${request.mode} needs weights; choose research or sweep, or a model on this machine.`);
  await using worker = new JobWorker();
  const loadsModel = 'file' in model || (await judgeBytes(reward)) > 0;
  const compute = loadsModel ? await chooseCompute(workspace, worker, request.device, context) : { useGpu: false };
  return await worker.run('evaluate', { ...input, compute }, context);
}

/** Documents, or an option of research, say that rows are answered in some mode. */
export function modeOf(request: Scoring): Scoring['mode'] {
  const [option, hasCorpus] = [researchOptionOf(request), (request.documents ?? request.library) !== undefined];
  const mode = request.mode ?? (option ? 'research' : hasCorpus ? 'auto' : undefined);
  if (option && mode !== 'research' && mode !== 'auto')
    throw new UsageError(`--${kebabCase(option)} is for research; choose --mode research, or leave it out.`);
  return mode;
}

export async function withCorpus(workspace: Workspace, request: Scoring, context: JobContext): Promise<Scoring> {
  const { documents: files, library } = request;
  const hasCorpus = (files ?? library) !== undefined;
  return {
    ...request,
    mode: modeOf(request),
    corpus: hasCorpus ? await locateCorpus(workspace, { files, library, answers: [request.data] }, context) : undefined,
  };
}

export async function evaluate(workspace: Workspace, asked: EvalRequest, context: JobContext): Promise<Evaluation> {
  // Before any download.
  await stat(asked.data);
  const request = await withCorpus(workspace, asked, context);
  const reward = await settleReward(workspace, request, context);
  const model = await resolveSpeaker(workspace, asked.model, context);
  return evaluateResolved(
    workspace,
    { ...model, habits: mergeHabits(model.habits, request) },
    request,
    context,
    reward,
  );
}
