// Two runs against each other, row by held-out row. A run of a series stands for all of its seeds.
import { at } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import { compareRows, mean, meanInterval, type Difference } from '../evaluation/statistics.ts';
import { rewardKey } from '../rewards/spec.ts';
import { counted, listed } from '../wording.ts';
import { readRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findCheckpoint, parseCheckpointName } from './checkpoints.ts';
import { Progress } from './progress.ts';
import { isRl } from './rl/settings.ts';
import { hasResult, readResult } from './run-result.ts';
import { fingerprint, openRun, runFile, type Run } from './run-store.ts';
import { listRuns } from './run-views.ts';

export interface Side {
  readonly run: string;
  readonly members: { readonly run: string; readonly seed: number; readonly score: number }[];
  /** Over its members. */
  readonly mean: number;
  readonly low: number;
  readonly high: number;
}

export interface RunComparison {
  readonly measure: string;
  readonly lowerIsBetter: boolean;
  readonly rows: number;
  readonly sides: Side[];
  /** The second less the first, with the 95% interval over rows. */
  readonly difference: Difference & { readonly low: number; readonly high: number };
  readonly summary: string;
}

const BY_EVAL = '"whetstone eval --model A --model B"';

interface Scores {
  readonly measure: string;
  /** These two tell one reward from another, and one file of rows. */
  readonly reward: string;
  readonly source: string;
  readonly rows: readonly { readonly line: number; readonly value: number }[];
}

async function membersOf(workspace: Workspace, id: string): Promise<{ complete: Run[]; unfinished: string[] }> {
  if (parseCheckpointName(id).step !== undefined)
    throw new UsageError(`${id} is a checkpoint; compare those with ${BY_EVAL}.`);
  const { series } = (await openRun(workspace, id)).record;
  const members = (await listRuns(workspace)).filter((one) => (series ? one.series === series : one.run === id));
  const unfinished = members.filter(({ status }) => status !== 'completed').map(({ run }) => run);
  if (unfinished.length === members.length) throw new Error(`${id} is not complete yet; compare it once it is.`);
  const runs = await Promise.all(
    members.flatMap(({ run }) => (unfinished.includes(run) ? [] : [openRun(workspace, run)])),
  );
  return { complete: runs.sort((a, b) => a.record.recipe.seed - b.record.recipe.seed), unfinished };
}

async function heldOutScores(run: Run): Promise<Scores> {
  const { measure, rows } = await readResult(run);
  return {
    measure: `held-out ${measure}`,
    reward: measure === 'reward' ? rewardKey(run.record.recipe) : '',
    source: await fingerprint(runFile(run, 'heldOut')),
    rows: rows.map(({ line, scores }) => ({ line, value: scores.tuned })),
  };
}

async function validationScores(run: Run): Promise<Scores> {
  const { validated: rows } = await readRecord((await findCheckpoint(run, undefined)).stateFile, Progress);
  const lack = run.record.rows?.validation ? 'ended before its first validation' : 'held no rows out';
  if (!rows) throw new UsageError(`${run.id} ${lack}; compare it with ${BY_EVAL}.`);
  const measure = isRl(run.record.recipe.method) ? 'validation reward' : 'validation loss';
  return { measure, reward: rewardKey(run.record.recipe), source: await fingerprint(runFile(run, 'rows')), rows };
}

function expectAlike(ids: readonly string[], all: readonly Scores[]): void {
  const differ = (of: (scores: Scores) => string): boolean => new Set(all.map(of)).size > 1;
  const both = ids.join(' and ');
  if (differ(({ measure, reward }) => measure + reward))
    throw new UsageError(
      `${both} are not scored by the same reward or measure; compare them under one with ${BY_EVAL}.`,
    );
  if (differ(({ source, rows }) => source + rows.map(({ line }) => line).join()))
    throw new UsageError(
      `${both} held out different rows; make one a duplicate of the other, or compare them with ${BY_EVAL}.`,
    );
}

function summaryOf(
  { measure, rows, sides, difference }: Omit<RunComparison, 'summary'>,
  seedsOverlap: boolean,
): string {
  const [first, second] = [at(sides, 0), at(sides, 1)];
  const signed = (value: number): string => `${value < 0 ? '' : '+'}${value.toFixed(3)}`;
  const isSteady = difference.low > 0 || difference.high < 0;
  const doubt = isSteady ? 'Too few rows differ to rule out chance.' : 'Chance could explain that.';
  const verdict = {
    better: 'The second is better.',
    worse: 'The second is worse.',
    unclear: seedsOverlap ? 'Their seeds overlap, so chance could explain that.' : doubt,
  }[difference.verdict];
  const oneSeed = sides.some(({ members }) => members.length < 2) ? ' One seed does not show how much runs vary.' : '';
  return `The ${measure} is ${first.mean.toFixed(3)} and ${second.mean.toFixed(3)} on ${counted(rows, 'row')}: a difference of ${signed(difference.mean)} (95% range ${signed(difference.low)} to ${signed(difference.high)}). ${verdict}${oneSeed}`;
}

export async function compareRuns(workspace: Workspace, ids: readonly [string, string]): Promise<RunComparison> {
  const found = await Promise.all(ids.map((id) => membersOf(workspace, id)));
  const [series, unfinished] = [found.map(({ complete }) => complete), found.flatMap((side) => side.unfinished)];
  const runs = series.flat();
  if (new Set(runs.map(({ id }) => id)).size < runs.length)
    throw new UsageError(`${ids.join(' and ')} are of one series; compare it with another.`);
  const scoresOf = (await Promise.all(runs.map(hasResult))).every(Boolean) ? heldOutScores : validationScores;
  const all = await Promise.all(series.map((members) => Promise.all(members.map(scoresOf))));
  expectAlike(ids, all.flat());
  const { measure, rows } = at(all.flat(), 0);

  const sides = series.map((members, side): Side => {
    const scores = at(all, side).map((one) => mean(one.rows.map(({ value }) => value)));
    return {
      run: at(ids, side),
      members: members.map(({ id, record }, index) => ({
        run: id,
        seed: record.recipe.seed,
        score: at(scores, index),
      })),
      ...{ mean: mean(scores), low: Math.min(...scores), high: Math.max(...scores) },
    };
  });
  const byRow = (side: number): number[] =>
    rows.map((_, row) => mean(at(all, side).map((one) => at(one.rows, row).value)));
  const [before, after, lowerIsBetter] = [byRow(0), byRow(1), measure.endsWith('loss')];
  const { value, low, high } = meanInterval(after.map((score, row) => score - at(before, row)));
  const paired = lowerIsBetter ? compareRows(after, before) : compareRows(before, after);
  const [first, second] = [at(sides, 0), at(sides, 1)];
  // The test over rows cannot see how much one seed differs from another.
  const seedsOverlap = runs.length > 2 && first.low <= second.high && second.low <= first.high;
  const difference = {
    ...paired,
    verdict: seedsOverlap ? ('unclear' as const) : paired.verdict,
    mean: value,
    low,
    high,
  };
  const comparison = { measure, lowerIsBetter, rows: rows.length, sides, difference };
  const leftOut = unfinished.length > 0 ? ` Left out, as not complete: ${listed(unfinished)}.` : '';
  return { ...comparison, summary: summaryOf(comparison, seedsOverlap) + leftOut };
}
