// What callers are told about runs. It all comes from files, so any process sees any run.
import { setTimeout } from 'node:timers/promises';
import { describeFailure } from '../errors.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { checkpointSteps, resultStep } from './checkpoints.ts';
import { MetricsReader, readMetrics, type Metric } from './metrics.ts';
import type { RunRecord, RunStatus } from './run-record.ts';
import { inspectRun, runFile, runIds } from './run-store.ts';

const WATCH_INTERVAL = 300;

export interface RunSummary {
  readonly run: string;
  readonly status: RunStatus;
  readonly created?: string;
  readonly model?: string;
  readonly data?: string;
  readonly error?: string;
}

export interface RunDetails extends Omit<RunRecord, 'status'> {
  readonly run: string;
  readonly status: RunStatus;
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
      const { status, record } = await inspectRun(workspace, id);
      return {
        run: id,
        status,
        created: record.created,
        model: record.base.name,
        data: record.recipe.data,
        error: record.error,
      };
    } catch (error) {
      return { run: id, status: 'failed', error: describeFailure(error) };
    }
  };
  const runs = await Promise.all((await runIds(workspace)).map(summarise));
  return runs.sort((a, b) => (b.created ?? '').localeCompare(a.created ?? ''));
}

async function detailsOf(workspace: Workspace, id: string): Promise<RunDetails> {
  const run = await inspectRun(workspace, id);
  const checkpoints = await checkpointSteps(run);
  return {
    run: id,
    ...run.record,
    status: run.status,
    folder: run.folder,
    checkpoints,
    resultStep: resultStep(run, checkpoints),
  };
}

export async function showRun(workspace: Workspace, id: string): Promise<RunReport> {
  const details = await detailsOf(workspace, id);
  const metrics = await readMetrics(runFile(details, 'metrics'));
  return { ...details, steps: metrics.at(-1)?.step ?? 0, metrics };
}

export interface RunUpdate {
  readonly details: RunDetails;
  /** New since the last update, unless `fromStart`. */
  readonly metrics: Metric[];
  readonly fromStart: boolean;
}

/** The run as it is, and then each change, until the signal. */
export async function* watchRun(workspace: Workspace, id: string, signal: AbortSignal): AsyncGenerator<RunUpdate> {
  let reader: MetricsReader | undefined;
  for (let last = ''; !signal.aborted; await setTimeout(WATCH_INTERVAL)) {
    const details = await detailsOf(workspace, id);
    reader ??= new MetricsReader(runFile(details, 'metrics'));
    const { metrics, fromStart } = await reader.next();
    const current = JSON.stringify(details);
    if (current !== last || fromStart || metrics.length > 0) yield { details, metrics, fromStart };
    last = current;
  }
}
