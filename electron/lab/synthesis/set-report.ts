// What a question set's files say: its funnel, and its questions as the user's reviews left them.
import { z } from 'zod';
import { describeFailure, UsageError } from '../errors.ts';
import { counted } from '../wording.ts';
import { namesIn } from '../workspace/files.ts';
import { isLocked } from '../workspace/lock.ts';
import { questionSetsFolder, type Workspace } from '../workspace/workspace.ts';
import { whyItEnded } from './endings.ts';
import { failedCriterion, funnelOf, REASONS, type FunnelStep, type Rejections } from './reasons.ts';
import { DEFAULT_COUNT, OneSet, type SynthMethod, type SynthRequest } from './request.ts';
import { Entry, linesIn, openSet, readProgress, readReviews, SET_ID, setFile, setLock } from './set-store.ts';
import type { Ending, Progress, Review, SetRecord } from './set-store.ts';

/** An entry as it was written, and what became of it. */
export interface Question extends Entry {
  readonly review?: Review;
  readonly isRow: boolean;
}

export interface SetReport extends Progress {
  readonly set: string;
  readonly title: string;
  readonly created: string;
  readonly method: SynthMethod;
  readonly writer: string;
  readonly request: SynthRequest;
  /** `stopped` also stands for a job whose process died. One that kept nothing has `failed`. */
  readonly status: 'running' | 'completed' | 'stopped' | 'failed';
  readonly ending?: Ending;
  /** Why it failed, or ended short of its count, and what to do. */
  readonly message?: string;
  readonly count: number;
  /** The next four are the checks' work: `kept` and `rejected` add up to `drafts`. */
  readonly drafts: number;
  readonly kept: number;
  readonly rejected: Rejections;
  readonly funnel: FunnelStep[];
  /** The next three count the user's reviews too. */
  readonly reviewed: { readonly accepted: number; readonly edited: number; readonly rejected: number };
  readonly rows: number;
  readonly heldOutRows: number;
}

/** Up to the one that fills the count. */
export async function questionsOf(
  workspace: Workspace,
  set: string,
  { request }: SetRecord,
  count = request.count,
): Promise<Question[]> {
  const [reviews, questions] = [await readReviews(workspace, set), [] as Question[]];
  const seen = new Set<string>();
  let wanted = count ?? DEFAULT_COUNT;
  for await (const entry of linesIn(setFile(workspace, set, 'entries'), Entry)) {
    if (seen.size === seen.add(entry.id).size) continue;
    const review = reviews[entry.id];
    questions.push({ ...entry, review, isRow: review ? review.verdict === 'accepted' : !entry.rejected });
    if (!entry.rejected && --wanted === 0) break;
  }
  return questions;
}

export const isEdited = ({ review }: Question): boolean =>
  (review?.question ?? review?.answer ?? review?.text) !== undefined;

export async function reportOf(workspace: Workspace, set: string, isOver = false): Promise<SetReport> {
  // In this order, so that a job that ends meanwhile is not taken for one that died.
  const isRunning = !isOver && SET_ID.test(set) && (await isLocked(setLock(workspace, set)));
  const record = await openSet(workspace, set);
  const { title, created, request, writer, ending, error } = record;
  const [questions, progress] = [await questionsOf(workspace, set, record), await readProgress(workspace, set)];
  const howMany = (test: (question: Question) => unknown): number => questions.filter(test).length;
  const rejected: Record<string, number> = {};
  for (const { rejected: reason } of questions) if (reason) rejected[reason] = (rejected[reason] ?? 0) + 1;
  const [count, kept] = [request.count ?? DEFAULT_COUNT, howMany((question) => !question.rejected)];
  const tally = { method: request.method, count, drafts: questions.length, kept, funnel: funnelOf(rejected) };
  const hasFailed = error !== undefined || (ending !== undefined && kept === 0);
  return {
    ...{ set, title, created, writer, request, ending, ...tally, rejected },
    status: isRunning ? 'running' : hasFailed ? 'failed' : ending ? 'completed' : 'stopped',
    message: error ?? (ending && whyItEnded(ending, { ...tally, ...progress, set, writer })),
    reviewed: {
      accepted: howMany((question) => question.review && question.isRow && !isEdited(question)),
      edited: howMany((question) => question.isRow && isEdited(question)),
      rejected: howMany(({ review }) => review?.verdict === 'rejected'),
    },
    rows: howMany(({ isRow, split }) => isRow && split === 'train'),
    heldOutRows: howMany(({ isRow, split }) => isRow && split === 'held-out'),
    ...progress,
    activity: isRunning ? progress.activity : undefined,
  };
}

export interface SetSummary extends Partial<Pick<SetReport, 'created' | 'method' | 'writer'>> {
  readonly set: string;
  readonly title: string;
  readonly status: SetReport['status'] | 'damaged';
  readonly headline: string;
}

/** The newest first. */
export async function listSets(workspace: Workspace): Promise<SetSummary[]> {
  const summaries: SetSummary[] = [];
  for (const set of (await namesIn(questionSetsFolder(workspace))).filter((name) => SET_ID.test(name))) {
    try {
      const { title, created, method, writer, status, rows, heldOutRows } = await reportOf(workspace, set);
      summaries.push({ set, title, created, method, writer, status, headline: counted(rows + heldOutRows, 'row') });
    } catch (error) {
      summaries.push({ set, title: set, status: 'damaged', headline: describeFailure(error) });
    }
  }
  return summaries.sort((a, b) => (b.created ?? '').localeCompare(a.created ?? ''));
}

export const QuestionsRequest = OneSet.extend({
  /** `kept` or `rejected` by the checks, or one reason. All by default. */
  only: z.string().min(1).optional(),
  offset: z.number().int().min(0).default(0),
  limit: z.number().int().min(1).max(1000).default(50),
});

export interface QuestionPage {
  readonly total: number;
  readonly questions: Question[];
}

export async function pageOf(workspace: Workspace, request: z.infer<typeof QuestionsRequest>): Promise<QuestionPage> {
  const { set, only, offset, limit } = request;
  const record = await openSet(workspace, set);
  const choices = [
    'kept',
    'rejected',
    ...Object.keys(REASONS),
    ...Object.keys(record.request.criteria ?? {}).map(failedCriterion),
  ];
  if (only !== undefined && !choices.includes(only))
    throw new UsageError(`--only must be one of ${choices.join(', ')}.`);
  const chosen = (await questionsOf(workspace, set, record)).filter(
    ({ rejected }) => only === undefined || only === rejected || only === (rejected ? 'rejected' : 'kept'),
  );
  return { total: chosen.length, questions: chosen.slice(offset, offset + limit) };
}
