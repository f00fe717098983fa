import { appendFile } from 'node:fs/promises';
import type { Compute } from '../../devices/compute.ts';
import { takingTurns } from '../../documents/asking/search-turns.ts';
import { loadCorpus, type CorpusRef } from '../../documents/library/corpus.ts';
import { searcherOf } from '../../documents/search/search.ts';
import { readQuestions, type Question } from '../../evaluation/questions.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { claimMemory } from '../../jobs/memory-budget.ts';
import { capacityOf, spread } from '../../chat/server-work.ts';
import { Voices } from '../../chat/voices.ts';
import { jsonLines } from '../../json.ts';
import { questionOf } from '../../rewards/attempt.ts';
import { openScorer } from '../../rewards/scorer.ts';
import { judgeBytes, type SettledReward } from '../../rewards/settle.ts';
import { rangeOf } from '../../rewards/terms.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { rowOf } from '../recorded.ts';
import { openToolbox } from '../tools/toolbox.ts';
import { castBytes, researchersOf } from './cast.ts';
import { copiesOf, thresholdsOf, type Candidate } from './filters.ts';
import { Sieve } from './sieve.ts';
import { folderFor, lotOf, Teaching, type Course, type Lesson } from './teaching.ts';
import type { Dropped } from './verdicts.ts';

interface Order extends Course {
  readonly workspace: Workspace;
  readonly corpus: CorpusRef;
  readonly reward: SettledReward;
  readonly compute: Compute;
  /** Where the two files are made. */
  readonly files: { readonly rows: string; readonly unsolved: string };
}

export interface Tally {
  readonly questions: number;
  readonly runs: number;
  /** Of the runs, those that were not recorded before. */
  readonly recorded: number;
  readonly kept: number;
  /** The kept runs, with their copies. */
  readonly rows: number;
  /** Questions without a kept run. */
  readonly unsolved: number;
  readonly dropped: Dropped;
  /** The folder that keeps the runs. */
  readonly recordings: string;
}

async function questionsOf({ request, corpus, compute }: Order, context: JobContext): Promise<Question[]> {
  const scoring = { ...request, mode: 'research', corpus, reward: 'exact', samples: 1 } as const;
  const { questions } = await readQuestions(scoring, undefined, compute, context);
  return [...new Map(questions.map((row) => [JSON.stringify([questionOf(row), row.reference]), row])).values()];
}

export async function distilRuns(order: Order, context: JobContext): Promise<Tally> {
  const { workspace, request, cast, settings, reward, compute, files } = order;
  const questions = await questionsOf(order, context);
  const bytes = (await castBytes(cast)) + (await judgeBytes(reward));
  await using _memory = bytes > 0 ? await claimMemory(`distilling ${cast.teacher.name}`, bytes, context) : undefined;
  await using scorer = await openScorer(reward, compute, context);
  await using voices = new Voices(compute, context);
  const corpus = await loadCorpus(workspace, order.corpus);
  const search = takingTurns(searcherOf(workspace, corpus, compute, context));
  const toolbox = await openToolbox({ corpus, search, workspace }, settings);
  const recordings = await folderFor(workspace, order, order.corpus);
  const teaching = new Teaching(order, recordings, voices, toolbox, context.signal);
  const thresholds = thresholdsOf(request, settings, rangeOf(reward.term).high);
  const sieve = new Sieve(thresholds, scorer, context);

  const progress = progressReporter(context, 'Researching', questions.length * request.attempts);
  const tally = { questions: questions.length, runs: 0, kept: 0, rows: 0, unsolved: 0 };
  const underWay = new Map<Question, { lesson: Promise<Lesson>; runs: (Candidate | undefined)[]; left: number }>();
  const chosen = new Map<Question, Candidate[]>();
  const attempts = questions.flatMap((row) => Array.from({ length: request.attempts }, (_, index) => ({ row, index })));
  // The limits of all roles are known before the first request.
  capacityOf([...researchersOf(cast), cast.rewriter], context);
  progress(0);
  await spread(attempts, capacityOf(researchersOf(cast), context), async ({ row, index }) => {
    context.signal.throwIfAborted();
    const state = underWay.get(row) ?? { lesson: teaching.of(questionOf(row)), runs: [], left: request.attempts };
    underWay.set(row, state);
    const lesson = await state.lesson;
    state.runs[index] = await sieve.attempt(row, lesson, index, lotOf(questionOf(row), request.seed ?? 0));
    progress(++tally.runs);
    if (--state.left > 0) return;
    underWay.delete(row);
    const passed = state.runs.filter((run) => run !== undefined);
    chosen.set(row, await sieve.choose(row, lesson, passed));
  });
  for (const row of questions) {
    const [question, { task, reference: answer }, kept] = [questionOf(row), row, chosen.get(row) ?? []];
    const rows = kept.flatMap((run) =>
      Array.from({ length: copiesOf(run, thresholds) }, () => ({ ...rowOf(question, run.steps), task })),
    );
    if (rows.length > 0) await appendFile(files.rows, jsonLines(rows));
    else await appendFile(files.unsolved, jsonLines([{ question, answer, task }]));
    tally.kept += kept.length;
    tally.rows += rows.length;
    tally.unsolved += Number(rows.length === 0);
  }
  return { ...tally, recorded: teaching.recorded, dropped: sieve.dropped, recordings };
}
