import { appendFile } from 'node:fs/promises';
import type { Compute } from '../../devices/compute.ts';
import { loadCorpus, type CorpusRef } from '../../documents/library/corpus.ts';
import { searcherOf } from '../../documents/search/search.ts';
import { readQuestions, type Question } from '../../evaluation/questions.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { claimMemory } from '../../jobs/memory-budget.ts';
import { questionOf } from '../../rewards/attempt.ts';
import { openScorer } from '../../rewards/scorer.ts';
import { judgeBytes, type SettledReward } from '../../rewards/settle.ts';
import { rangeOf } from '../../rewards/terms.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { jsonLines } from '../planted/plant-chains.ts';
import { rowOf } from '../recorded.ts';
import { openToolbox } from '../tools/toolbox.ts';
import { castBytes, Voices } from './cast.ts';
import { copiesOf, thresholdsOf, type Candidate } from './filters.ts';
import { Sieve } from './sieve.ts';
import { folderFor, lotOf, Teaching, type Course } from './teaching.ts';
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
  const search = searcherOf(workspace, corpus, compute, context);
  const toolbox = await openToolbox({ corpus, search, workspace }, settings);
  const recordings = await folderFor(workspace, order, order.corpus);
  const teaching = new Teaching(order, recordings, voices, toolbox, context.signal);
  const thresholds = thresholdsOf(request, settings, rangeOf(reward.term).high);
  const sieve = new Sieve(thresholds, scorer, context);

  const progress = progressReporter(context, 'Researching', questions.length * request.attempts);
  const tally = { questions: questions.length, runs: 0, kept: 0, rows: 0, unsolved: 0 };
  progress(0);
  for (const row of questions) {
    const [question, { task, reference: answer }] = [questionOf(row), row];
    const [lesson, lot] = [await teaching.of(question), lotOf(question, request.seed ?? 0)];
    const passed: Candidate[] = [];
    for (let index = 0; index < request.attempts; index++) {
      context.signal.throwIfAborted();
      const run = await sieve.attempt(row, lesson, index, lot);
      if (run) passed.push(run);
      progress(++tally.runs);
    }
    const kept = await sieve.choose(row, lesson, passed);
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
