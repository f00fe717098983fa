// What callers are told about runs. It all comes from files, so any process sees any run.
import { habitsOf } from './agents/researcher.ts';
import { setTimeout } from 'node:timers/promises';
import { ranges } from '../../../native/numbers.ts';
import type { Habits } from '../chat/habits.ts';
import { describeFailure } from '../errors.ts';
import type { RecipeText } from '../recipes/recipe-file.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readActivity, type Activity } from './activity.ts';
import { checkpointSteps, resultStep } from './checkpoints.ts';
import { withRlDefaults } from './defaults.ts';
import { findingsOf, type Finding } from './findings.ts';
import { nameOf } from './manage-runs.ts';
import { MetricsReader, readMetrics, type Metric } from './metrics.ts';
import { describeRepeat } from './repeat-run.ts';
import { pendingBand } from './rl/band-changes.ts';
import { rlFindingsOf } from './rl/findings.ts';
import { isRl, type BandChoice } from './rl/settings.ts';
import { stagesOf, type RunRecord, type RunStatus } from './run-record.ts';
import { hasResult } from './run-result.ts';
import { inspectRun, runFile, runIds, runPlace } from './run-store.ts';
import { readSamples, type Samples } from './samples.ts';

const WATCH_INTERVAL = 300;
/** A long run's history arrives in parts, between which a page can draw. */
const METRICS_PER_UPDATE = 5000;

export interface RunSummary {
  readonly run: string;
  readonly name: string;
  readonly status: RunStatus;
  /** Its processes died, or the app quit under it. */
  readonly cutShort?: boolean;
  /** Whether it has a checkpoint, and so can be given as a MODEL. */
  readonly usable?: boolean;
  readonly created?: string;
  readonly model?: string;
  readonly data?: string;
  readonly method?: RunRecord['recipe']['method'];
  readonly series?: string;
  readonly duplicateOf?: string;
  readonly habits?: Habits;
  readonly error?: string;
}

export interface RunDetails extends Omit<RunRecord, 'status'>, RecipeText {
  readonly run: string;
  readonly name: string;
  readonly status: RunStatus;
  /** Also while a complete run is compared with its base. */
  readonly atWork: boolean;
  readonly activity?: Activity;
  readonly hasResult: boolean;
  readonly samples?: Samples;
  readonly findings: Finding[];
  /** The entropy band that was asked for, until a step takes it up. */
  readonly pendingBand?: BandChoice;
  readonly folder: string;
  readonly checkpoints: number[];
  /** The checkpoint that the run's id stands for. */
  readonly resultStep?: number;
}

export interface RunReport extends RunDetails {
  readonly steps: number;
  readonly metrics: Metric[];
}

/** The newest first. A run that cannot be read is listed as failed, with the reason. */
export async function listRuns(workspace: Workspace): Promise<RunSummary[]> {
  const summarise = async (id: string): Promise<RunSummary> => {
    try {
      const run = await inspectRun(workspace, id);
      const { status, record } = run;
      return {
        run: id,
        name: await nameOf(run),
        status,
        cutShort: status === 'interrupted' || (status === 'stopped' && record.endedBy === 'quit'),
        usable: (await checkpointSteps(run)).length > 0,
        created: record.created,
        model: record.base.name,
        data: record.recipe.data,
        method: record.recipe.method,
        series: record.series,
        duplicateOf: record.duplicateOf,
        habits: habitsOf(record.recipe),
        error: record.error,
      };
    } catch (error) {
      return { run: id, name: id, status: 'failed', error: describeFailure(error) };
    }
  };
  const runs = await Promise.all((await runIds(workspace)).map(summarise));
  return runs.sort((a, b) => (b.created ?? '').localeCompare(a.created ?? ''));
}

/** They go over every step, and a watcher asks several times a second. */
const knownFindings = new WeakMap<readonly Metric[], { totalSteps?: number; findings: Finding[] }>();

function findingsIn(metrics: readonly Metric[], record: RunRecord): Finding[] {
  const { recipe, totalSteps } = record;
  const known = knownFindings.get(metrics);
  if (known && known.totalSteps === totalSteps) return known.findings;
  // Other rows, or another RoPE base, make a loss jump, which is no sign of trouble.
  const stage = stagesOf(record).findLast(({ firstStep }) => firstStep <= (metrics.at(-1)?.step ?? 0));
  const alike = metrics.filter(({ step }) => step > (record.measuredFrom ?? 0) && step >= (stage?.firstStep ?? 0));
  const startingLoss = (recipe.stages ?? recipe.ropeBase) === undefined ? record.startingLoss : undefined;
  const findings = isRl(recipe.method)
    ? rlFindingsOf({ ...record, recipe: withRlDefaults(recipe), metrics: alike })
    : findingsOf({ totalSteps, startingLoss, lr: recipe.lr, metrics: alike });
  knownFindings.set(metrics, { totalSteps, findings });
  return findings;
}

async function detailsOf(workspace: Workspace, id: string, metrics: readonly Metric[]): Promise<RunDetails> {
  const run = await inspectRun(workspace, id);
  const checkpoints = await checkpointSteps(run);
  return {
    run: id,
    ...run.record,
    name: await nameOf(run),
    status: run.status,
    atWork: run.atWork,
    activity: run.atWork ? await readActivity(run) : undefined,
    hasResult: await hasResult(run),
    samples: await readSamples(run),
    findings: findingsIn(metrics, run.record),
    pendingBand: await pendingBand(run),
    ...describeRepeat(run),
    folder: run.folder,
    checkpoints,
    resultStep: resultStep(run, checkpoints),
  };
}

export async function showRun(workspace: Workspace, id: string): Promise<RunReport> {
  const metrics = await readMetrics(runFile(await runPlace(workspace, id), 'metrics'));
  return { ...(await detailsOf(workspace, id, metrics)), steps: metrics.at(-1)?.step ?? 0, metrics };
}

export interface RunUpdate {
  readonly details: RunDetails;
  /** New since the last update, unless `fromStart`. */
  readonly metrics: Metric[];
  readonly fromStart: boolean;
}

/** The run as it is, and then each change, until the signal. */
export async function* watchRun(workspace: Workspace, id: string, signal: AbortSignal): AsyncGenerator<RunUpdate> {
  const reader = new MetricsReader(runFile(await runPlace(workspace, id), 'metrics'));
  let all: Metric[] = [];
  for (let last = ''; !signal.aborted; await setTimeout(WATCH_INTERVAL)) {
    const { metrics, fromStart } = await reader.next();
    if (fromStart || metrics.length > 0) all = fromStart ? metrics : all.concat(metrics);
    const details = await detailsOf(workspace, id, all);
    const current = JSON.stringify(details);
    if (metrics.length === 0 && (current !== last || (fromStart && details.totalSteps)))
      yield { details, metrics, fromStart };
    for (const { start, length } of ranges(metrics.length, METRICS_PER_UPDATE)) {
      yield { details, metrics: metrics.slice(start, start + length), fromStart: fromStart && start === 0 };
    }
    last = current;
  }
}
