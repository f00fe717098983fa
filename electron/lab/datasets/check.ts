import { z } from 'zod';
import { Habits, mergeHabits } from '../chat/habits.ts';
import type { JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import { resolveModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { ColumnOptions, type Example, type Problem } from './example.ts';
import { emptyFile, ProblemList, readExamples, type DataSource } from './read-examples.ts';

const SHOWN_EXAMPLES = 20;

export const CheckRequest = z.strictObject({
  data: z.string().min(1),
  model: z.string().min(1).optional(),
  maxLength: z.number().int().min(2).optional(),
  ...ColumnOptions.shape,
  ...Habits.shape,
});

export interface MaskedTokens {
  readonly tokens: number[];
  readonly mask: number[];
  /** The text, cut where the mask changes. */
  readonly spans: { readonly text: string; readonly trained: boolean }[];
}

/** `tokens` and `mask` are the last turn's. `earlier` holds turns that the template writes differently once they are past. */
export type CheckedExample = Example & Partial<MaskedTokens> & { readonly earlier?: MaskedTokens[] };

export interface DataReport {
  readonly usable: number;
  readonly unusable: number;
  readonly problems: Problem[];
  readonly examples: CheckedExample[];
  readonly tokens?: {
    readonly total: number;
    readonly trained: number;
    readonly longest: number;
    readonly shortenedRows: number;
  };
}

/** `inspect` gives a row's further details, or nothing if it turns out unusable. */
export async function surveyData(
  source: DataSource,
  signal: AbortSignal,
  inspect: (example: Example, problems: ProblemList) => (() => CheckedExample) | undefined = (example) => () => example,
): Promise<DataReport> {
  const list = new ProblemList(source.data);
  const examples: CheckedExample[] = [];
  let usable = 0;
  for await (const example of readExamples(source, list, signal)) {
    const show = inspect(example, list);
    if (show && usable++ < SHOWN_EXAMPLES) examples.push(show());
  }
  if (usable + list.count === 0) throw new Error(emptyFile(source.data));
  return { usable, unusable: list.count, problems: list.problems, examples };
}

export async function checkData(workspace: Workspace, request: z.infer<typeof CheckRequest>, context: JobContext) {
  if (request.model === undefined) return surveyData(request, context.signal);
  const { file, habits } = await resolveModel(workspace, request.model, context);
  return runJob('checkTokens', { ...request, ...mergeHabits(habits, request), file }, context);
}
