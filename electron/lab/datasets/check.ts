import path from 'node:path';
import { z } from 'zod';
import { Habits, mergeHabits } from '../chat/habits.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import { resolveModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { AnswerSurvey, type AnswerSummary } from './answer-survey.ts';
import { ColumnOptions, emptyFile, type DataSource, type Example, type Problem } from './example.ts';
import { HeldOutOptions, heldOutSource } from './held-out.ts';
import { describeReading, ProblemList, readExamples, type Reading } from './read-examples.ts';
import { RepeatFinder, type Repeats } from './repeats.ts';

const SHOWN_EXAMPLES = 20;

export const CheckRequest = z.strictObject({
  data: z.string().min(1),
  model: z.string().min(1).optional(),
  maxLength: z.number().int().min(2).optional(),
  ...HeldOutOptions.shape,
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

export interface DataReport extends Reading {
  readonly usable: number;
  readonly unusable: number;
  readonly problems: Problem[];
  readonly examples: CheckedExample[];
  /** Choices made in reading the file that could be wrong. */
  readonly notices: string[];
  /** Rows with an earlier row's prompt and answer. */
  readonly duplicates: Repeats;
  /** Rows with an earlier row's prompt and another answer. */
  readonly conflicts: Repeats;
  /** Rows whose prompt is in the held-out file, where `sameAs` is its line. */
  readonly overlap?: Repeats;
  readonly answers: AnswerSummary;
  readonly tokens?: {
    readonly total: number;
    readonly trained: number;
    readonly longest: number;
    readonly shortenedRows: number;
    /** The first hundred lines that the limit on length cuts or leaves out. */
    readonly tooLong: number[];
  };
}

export type SurveySource = DataSource & z.infer<typeof HeldOutOptions>;

async function addHeldOut(repeats: RepeatFinder, source: DataSource, signal: AbortSignal): Promise<void> {
  const problems = new ProblemList(source.data);
  let usable = 0;
  for await (const example of readExamples(source, problems, signal)) {
    repeats.addHeldOut(example);
    usable++;
  }
  // With no usable row, "no overlap" would be a false comfort.
  problems.conclude(usable, { signal, report: () => undefined });
}

/** `inspect` gives a row's further details, or nothing if it turns out unusable. */
export async function surveyData(
  source: SurveySource,
  signal: AbortSignal,
  inspect: (example: Example, problems: ProblemList) => (() => CheckedExample) | undefined = (example) => () => example,
): Promise<DataReport> {
  using repeats = new RepeatFinder();
  const heldOut = await heldOutSource(source);
  if (heldOut) await addHeldOut(repeats, heldOut, signal);
  const [list, answers] = [new ProblemList(source.data), new AnswerSurvey()];
  const examples: CheckedExample[] = [];
  let usable = 0;
  for await (const example of readExamples(source, list, signal)) {
    const show = inspect(example, list);
    if (!show) continue;
    if (usable++ < SHOWN_EXAMPLES) examples.push(show());
    repeats.add(example);
    answers.add(example);
  }
  if (usable + list.count === 0) throw new Error(emptyFile(source.data));
  const { overlap, ...withinFile } = await repeats.results(signal);
  return {
    usable,
    unusable: list.count,
    problems: list.problems,
    examples,
    ...list.reading,
    notices: describeReading(path.basename(source.data), list.reading),
    ...withinFile,
    ...(heldOut && { overlap }),
    answers: answers.summary(),
  };
}

/** To be called for each row. A small file says nothing. */
export function rowProgress(context: JobContext): () => void {
  const report = progressReporter(context, 'Reading rows');
  let rows = 0;
  return () => {
    if (++rows % 1000 === 0) report(rows);
  };
}

export async function checkData(workspace: Workspace, request: z.infer<typeof CheckRequest>, context: JobContext) {
  if (request.model === undefined) {
    const progress = rowProgress(context);
    return surveyData(request, context.signal, (example) => {
      progress();
      return () => example;
    });
  }
  const { file, habits, rope } = await resolveModel(workspace, request.model, context);
  return runJob(
    'checkTokens',
    { ...request, ...mergeHabits(habits, request), file, trainedLength: rope?.trainedLength },
    context,
  );
}
