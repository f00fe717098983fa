// From a request to what a test needs: its model, its grid, its routes and its time.
import { at, sum } from '../../../native/numbers.ts';
import { mergeHabits, type Habits } from '../chat/habits.ts';
import { windowPlanner, type WindowPlanner } from '../context/planner.ts';
import type { FittingWindow } from '../context/route.ts';
import { profileOf } from '../documents/asking/profile.ts';
import { keyOf } from '../documents/asking/reading-cache.ts';
import { locateCorpus, type CorpusRef } from '../documents/library/corpus.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { resolveSpeaker, type Speaker } from '../models/resolve.ts';
import { fingerprint } from '../training/run-store.ts';
import { counted, formatBytes, formatDuration } from '../wording.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { answerTokens, TASK_GROUPS, TaskGroup, TaskName } from './catalogue.ts';
import { casesOf, evenDepths, sharedWith, type Case, type Grid } from './grid.ts';
import type { TestRequest } from './request.ts';
import { ascending, usualLengths } from './windows.ts';

/** Unless lengths are given, a test takes as many as it can do in this time. */
const QUICK_SECONDS = 300;
/** All the replies are kept in one record. */
const MOST_PROMPTS = 20_000;
/** Of the tokens that a reply may have. */
const USUAL_REPLY_SHARE = 0.25;

export const ESTIMATED_LENGTHS = "A server's tokens cannot be counted here, so the lengths are estimates.";

export interface Prepared {
  readonly speaker: Speaker;
  readonly habits: Habits;
  readonly corpus?: CorpusRef;
  readonly fingerprint: string;
  readonly grid: Grid;
  /** One for each length. A server has none. */
  readonly windows: FittingWindow[];
  /** For each of these prompts, when they are asked in this order. Nothing is known of a server's speed. */
  readonly secondsFor?: (cases: readonly Case[]) => number[];
}

export interface TestEstimate extends Grid {
  readonly prompts: number;
  readonly seconds: number | null;
  readonly memoryBytes: number | null;
  /** The same, in a sentence. */
  readonly summary: string;
  readonly warnings: string[];
}

function tasksOf(names: TestRequest['tasks']): TaskName[] {
  const named = names.flatMap((name): readonly string[] => {
    const group = TaskGroup.safeParse(name).data;
    return group ? TASK_GROUPS[group] : [name];
  });
  return TaskName.options.filter((task) => named.includes(task));
}

function fitting(planner: WindowPlanner, length: number): FittingWindow {
  const plan = planner.plan(length);
  if ('refusal' in plan) throw new Error(`${counted(length, 'token')} cannot be tested. ${plan.refusal}`);
  return plan;
}

function timing(planner: WindowPlanner, tokensASecond: number, thinkingTokens: number) {
  const known = new Map<number, number>();
  const toRead = (tokens: number): number => {
    if (!known.has(tokens)) {
      const plan = planner.plan(tokens);
      known.set(tokens, 'refusal' in plan ? 0 : plan.seconds);
    }
    return known.get(tokens) ?? 0;
  };
  return (cases: readonly Case[]): number[] =>
    cases.map((one, index) => {
      const [whole, share] = [toRead(one.length), sharedWith(cases[index - 1], one)];
      // A shorter text may go by a slower route.
      const saved = share > 0 ? Math.min(share * whole, toRead(Math.ceil(share * one.length))) : 0;
      return whole - saved + (USUAL_REPLY_SHARE * (answerTokens(one.task) + thinkingTokens)) / tokensASecond;
    });
}

/** The shortest two that fit, and more while the time allows. */
function quickLengths(
  planner: WindowPlanner,
  candidates: readonly number[],
  secondsUpTo: (lengths: number[]) => number,
) {
  const fit = candidates.filter((length) => !('refusal' in planner.plan(length)));
  if (fit.length === 0) return candidates.slice(0, 1);
  return fit.filter((_, index) => index < 2 || secondsUpTo(fit.slice(0, index + 1)) <= QUICK_SECONDS);
}

export async function prepareTest(workspace: Workspace, request: TestRequest, context: JobContext): Promise<Prepared> {
  const { files, library, samples, thinkingBudget } = request;
  // Before any download.
  const corpus = files?.length || library ? await locateCorpus(workspace, request, context) : undefined;
  const speaker = await resolveSpeaker(workspace, request.model, context);
  const merged = mergeHabits(speaker.habits, request);
  const habits: Habits = { system: merged.system, thinking: merged.thinking === 'on' ? 'on' : 'off' };
  const thinkingTokens = habits.thinking === 'on' ? thinkingBudget : 0;
  const gridOf = (lengths: readonly number[]): Grid => {
    return { lengths: ascending(lengths), depths: evenDepths(request.depths), tasks: tasksOf(request.tasks), samples };
  };
  const checked = (grid: Grid): Grid => {
    const prompts = grid.lengths.length * grid.depths.length * grid.tasks.length * samples;
    if (prompts <= MOST_PROMPTS) return grid;
    throw new UsageError(
      `That makes ${counted(prompts, 'prompt')}, and a test may have ${MOST_PROMPTS.toLocaleString('en')}; lower --samples or --depths.`,
    );
  };
  const candidates = (planner?: WindowPlanner): number[] => {
    const roomy = usualLengths(planner).filter((length) => length >= 2 * thinkingTokens);
    return roomy.length > 0 ? roomy : [2 * thinkingTokens];
  };
  const common = { speaker, habits, corpus };
  const versions = corpus?.documents.map(({ version }) => version);
  if ('url' in speaker)
    return {
      ...common,
      fingerprint: keyOf(versions),
      grid: checked(gridOf(request.lengths ?? candidates())),
      windows: [],
    };

  const planner = await windowPlanner(workspace, speaker, request);
  const { rates } = await profileOf(workspace, speaker.file, request.device);
  const secondsFor = timing(planner, rates.writing, thinkingTokens);
  const secondsUpTo = (lengths: number[]): number =>
    samples * sum(secondsFor(casesOf({ ...gridOf(lengths), samples: 1 })));
  const grid = checked(gridOf(request.lengths ?? quickLengths(planner, candidates(planner), secondsUpTo)));
  const weights = [await fingerprint(speaker.file), speaker.adapterFile && (await fingerprint(speaker.adapterFile))];
  const windows = grid.lengths.map((length) => fitting(planner, length));
  return { ...common, fingerprint: keyOf(versions, weights), grid, windows, secondsFor };
}

function warningsOf({ speaker, corpus, grid }: Prepared): string[] {
  const [longest, prose] = [
    at(grid.lengths, grid.lengths.length - 1),
    sum(corpus?.documents.map(({ tokens }) => tokens) ?? []),
  ];
  const warnings = 'url' in speaker ? [ESTIMATED_LENGTHS] : [];
  if (corpus && prose < longest)
    warnings.push(`The documents have about ${counted(Math.round(prose), 'token')}, so longer prompts repeat them.`);
  return warnings;
}

export function estimateOf(prepared: Prepared, cases = casesOf(prepared.grid)): TestEstimate {
  const { grid, windows, secondsFor } = prepared;
  const seconds = secondsFor ? sum(secondsFor(cases)) : null;
  const memoryBytes = windows.length > 0 ? Math.max(...windows.map(({ bytes }) => bytes)) : null;
  const ends = ascending([at(cases, 0).length, at(cases, cases.length - 1).length]);
  const span = ends.map((length) => length.toLocaleString('en')).join(' to ');
  const cost = seconds && memoryBytes ? `: about ${formatDuration(seconds)}, in ${formatBytes(memoryBytes)}` : '';
  const summary = `${counted(cases.length, 'prompt')} of ${span} tokens${cost}.`;
  return { ...grid, prompts: cases.length, seconds, memoryBytes, summary, warnings: warningsOf(prepared) };
}
