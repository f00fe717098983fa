import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { at } from '../../../native/numbers.ts';
import { describeFailure, failureKind, isAbort } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobQueue } from '../jobs/queue.ts';
import { removePartials } from '../workspace/files.ts';
import { acquireLock, acquireLockWithin, type Release } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { publishingActivity } from './activity.ts';
import { checkpointSteps } from './checkpoints.ts';
import { createRun, type LockedRun } from './create-run.ts';
import { duplicateRun, seriesOf, type DuplicateRequest } from './duplicate-run.ts';
import { inWorker } from './in-worker.ts';
import { nameOf } from './manage-runs.ts';
import type { Resources, TrainRequest } from './recipe.ts';
import { forgetResult, hasResult, makeResult, readResult, type RunResult } from './run-result.ts';
import { inspectRun, newRunPlace, openRun, runFile, runPlace, updateRun, type Run } from './run-store.ts';
import { showRun, type RunReport } from './run-views.ts';

const STOP_POLL_INTERVAL = 100;
/** Long enough for the worker of a killed command to save and leave. */
const LOCK_PATIENCE_SECONDS = 15;

/** Hears when a run starts or ends. */
export type ActivityListener = (activity: {
  readonly active: number;
  readonly ended?: { run: string; name: string; status: string };
}) => void;

/**
 * Runs training, one run at a time. The caller's signal counts only until the run exists: from then on the run
 * outlives its caller, such as a window that reloads, and ends by `stop`.
 */
export class TrainingService {
  readonly #queue = new JobQueue();
  readonly #active = new Map<AbortController, Promise<unknown>>();
  #quitting = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly onActivity?: ActivityListener,
  ) {}

  async start({ seeds, ...recipe }: TrainRequest, context: JobContext): Promise<RunReport> {
    const first = await createRun(this.workspace, newRunPlace(this.workspace), recipe, context);
    return this.#superviseSeries(await seriesOf(this.workspace, first, { from: first.run.id, seeds }), context);
  }

  async duplicate({ seeds, ...request }: DuplicateRequest, context: JobContext): Promise<RunReport> {
    const first = await duplicateRun(this.workspace, newRunPlace(this.workspace), request);
    return this.#superviseSeries(await seriesOf(this.workspace, first, { ...request, seeds }), context);
  }

  async resume(id: string, resources: Resources, context: JobContext): Promise<RunReport> {
    const release = await this.#lock(id, context.signal);
    try {
      const run = await openRun(this.workspace, id);
      if (run.record.status === 'completed' && run.record.endedBy !== 'user') {
        context.report({
          kind: 'notice',
          message: `${id} is complete already; to train it further, give it as --model.`,
        });
        return await showRun(this.workspace, id);
      }
      await rm(runFile(run, 'stopRequest'), { force: true });
      await removePartials(run.folder);
      await forgetResult(run);
      await updateRun(run, {
        status: 'queued',
        error: undefined,
        endedBy: undefined,
        recipe: { ...run.record.recipe, ...resources },
      });
      this.#announce(run, context);
      return await this.#supervise({ run, release }, context, false);
    } finally {
      await release();
    }
  }

  /** Asks the run to save and stop, whichever process it is in. */
  async stop(id: string): Promise<{ wasRunning: boolean }> {
    const run = await inspectRun(this.workspace, id);
    if (run.atWork) await writeFile(runFile(run, 'stopRequest'), '');
    return { wasRunning: run.atWork };
  }

  /** Stops the run and declares it complete, so that it stands for its best checkpoint so far. */
  async finish(id: string, signal?: AbortSignal): Promise<void> {
    await this.stop(id);
    const release = await acquireLock(runFile(await runPlace(this.workspace, id), 'lock'), { signal });
    try {
      const run = await openRun(this.workspace, id);
      if (run.record.status === 'completed' || (await checkpointSteps(run)).length === 0) return;
      await updateRun(run, { status: 'completed', error: undefined, endedBy: 'user' });
    } finally {
      await release();
    }
  }

  /** A run makes this when it completes; if that was cut short, it is made now. */
  async result(id: string, context: JobContext): Promise<RunResult> {
    const run = await inspectRun(this.workspace, id);
    if (await hasResult(run)) return readResult(run);
    if (run.status !== 'completed')
      throw new Error(`${id} is not complete; resume it, or end it with "whetstone runs finish ${id}".`);
    const release = await acquireLock(runFile(run, 'lock'), { signal: context.signal });
    try {
      if (!(await hasResult(run))) await makeResult(this.workspace, run, context);
      return await readResult(run);
    } finally {
      await release();
    }
  }

  /** Stops this process's runs, and waits until they have saved. After `quitting` they are offered for resuming. */
  async stopAll({ quitting = false } = {}): Promise<void> {
    this.#quitting ||= quitting;
    for (const stopper of this.#active.keys()) stopper.abort();
    await Promise.allSettled(this.#active.values());
  }

  async #lock(id: string, signal: AbortSignal): Promise<Release> {
    const lock = runFile(await runPlace(this.workspace, id), 'lock');
    const refusal = `${id} is still running; wait for it, or stop it with "whetstone runs stop ${id}".`;
    return acquireLockWithin(lock, LOCK_PATIENCE_SECONDS, signal, refusal);
  }

  /** Gives whether the run has to wait. */
  #announce(run: Run, { report }: JobContext): boolean {
    const waits = this.#queue.size > 0;
    report({ kind: 'run', run: run.id });
    if (waits) report({ kind: 'queued' });
    return waits;
  }

  /** Gives the first run's report, once all have ended. */
  async #superviseSeries(series: readonly LockedRun[], context: JobContext): Promise<RunReport> {
    const disposable = !this.#announce(at(series, 0).run, context);
    const reports = series.map((member) => this.#supervise(member, context, disposable));
    await Promise.allSettled(reports);
    return at(await Promise.all(reports), 0);
  }

  async #supervise({ run, release }: LockedRun, { report }: JobContext, disposable: boolean): Promise<RunReport> {
    const stopper = new AbortController();
    const poll = setInterval(() => {
      if (existsSync(runFile(run, 'stopRequest'))) stopper.abort();
    }, STOP_POLL_INTERVAL);
    const context = publishingActivity(run, { signal: stopper.signal, report });
    const finished = this.#queue
      .run(() => this.#execute(run, context), stopper.signal)
      .catch((error: unknown) => this.#recordFailure(run.id, error, disposable))
      .then(() => this.#noteQuit(run.id))
      .finally(release)
      .then(() => showRun(this.workspace, run.id));
    this.#active.set(stopper, finished);
    this.onActivity?.({ active: this.#active.size });
    let status = 'failed';
    try {
      const result = await finished;
      status = result.status;
      return result;
    } finally {
      clearInterval(poll);
      this.#active.delete(stopper);
      this.onActivity?.({ active: this.#active.size, ended: { run: run.id, name: await nameOf(run), status } });
    }
  }

  async #execute(run: Run, context: JobContext): Promise<void> {
    const { workspace } = this;
    await updateRun(run, { status: 'running' });
    if (run.record.series)
      context.report({ kind: 'progress', label: `Starting ${run.id}, with seed ${run.record.recipe.seed}` });
    await inWorker('train', workspace, run, context);
    const trained = await openRun(workspace, run.id);
    if (trained.record.status !== 'completed' || !trained.record.heldOutRows) return;
    // The run is complete whatever becomes of this, and `result` can try again.
    await makeResult(workspace, trained, context).catch((error: unknown) => {
      if (!isAbort(error)) context.report({ kind: 'notice', message: describeFailure(error) });
    });
  }

  async #noteQuit(id: string): Promise<void> {
    const run = await openRun(this.workspace, id);
    if (this.#quitting && run.record.status === 'stopped') await updateRun(run, { endedBy: 'quit' });
  }

  async #recordFailure(id: string, error: unknown, disposable: boolean): Promise<void> {
    const run = await openRun(this.workspace, id);
    if (isAbort(error)) return updateRun(run, { status: 'stopped' });
    if (disposable && run.record.totalSteps === undefined) {
      // It was refused before it began, its caller is there to hear why, and it would only clutter the list.
      await rm(run.folder, { recursive: true, force: true });
      throw error;
    }
    const cause = describeFailure(error);
    // On a full disk this fails too, and the run shows as interrupted.
    await updateRun(run, { status: 'failed', error: cause }).catch(() => undefined);
    if (failureKind(error) !== 'other') throw error;
    throw new Error(`${cause.replace(/\.$/, '')} ("whetstone train --resume ${id}" continues).`, { cause: error });
  }
}
