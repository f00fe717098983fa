import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { chooseCompute } from '../devices/compute.ts';
import { describeFailure, failureKind, isAbort } from '../errors.ts';
import { collectingNotices, type JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { JobQueue } from '../jobs/queue.ts';
import { removePartials, statOf } from '../workspace/files.ts';
import { acquireLock, type Release } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createRun } from './create-run.ts';
import type { Recipe, Resources } from './recipe.ts';
import { inspectRun, isActive, openRun, runFile, updateRun, type Run } from './run-store.ts';
import { showRun, type RunReport } from './run-views.ts';

const STOP_POLL_INTERVAL = 100;
/** Long enough for the worker of a killed command to save and leave. */
const LOCK_PATIENCE = 15_000;

/** Hears when a run starts or ends. */
export type ActivityListener = (activity: {
  readonly active: number;
  readonly ended?: { run: string; status: string };
}) => void;

/**
 * Runs training, one run at a time. The caller's signal counts only until the run exists: from then on the run
 * outlives its caller, such as a window that reloads, and ends by `stop`.
 */
export class TrainingService {
  readonly #queue = new JobQueue();
  readonly #active = new Map<AbortController, Promise<unknown>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly onActivity?: ActivityListener,
  ) {}

  async start(recipe: Recipe, context: JobContext): Promise<RunReport> {
    const { run, release } = await createRun(this.workspace, recipe, context);
    return this.#supervise(run, release, context, true);
  }

  async resume(id: string, resources: Resources, context: JobContext): Promise<RunReport> {
    const lock = runFile(await openRun(this.workspace, id), 'lock');
    const signal = AbortSignal.any([context.signal, AbortSignal.timeout(LOCK_PATIENCE)]);
    const release = await acquireLock(lock, { signal }).catch((error: unknown) => {
      if (!isAbort(error) || context.signal.aborted) throw error;
      throw new Error(`${id} is still running; wait for it, or stop it with "whetstone runs stop ${id}".`);
    });
    try {
      const run = await openRun(this.workspace, id);
      if (run.record.status === 'completed') {
        context.report({
          kind: 'notice',
          message: `${id} is complete already; to train it further, give it as --model.`,
        });
        return await showRun(this.workspace, id);
      }
      await rm(runFile(run, 'stopRequest'), { force: true });
      await removePartials(run.folder);
      await updateRun(run, { status: 'queued', error: undefined, recipe: { ...run.record.recipe, ...resources } });
      return await this.#supervise(run, release, context, false);
    } finally {
      await release();
    }
  }

  /** Asks the run to save and stop, whichever process it is in. */
  async stop(id: string): Promise<{ wasRunning: boolean }> {
    const run = await inspectRun(this.workspace, id);
    if (isActive(run.status)) await writeFile(runFile(run, 'stopRequest'), '');
    return { wasRunning: isActive(run.status) };
  }

  /** Stops this process's runs, and waits until they have saved. */
  async stopAll(): Promise<void> {
    for (const stopper of this.#active.keys()) stopper.abort();
    await Promise.allSettled(this.#active.values());
  }

  async #supervise(run: Run, release: Release, { report }: JobContext, isNew: boolean): Promise<RunReport> {
    const stopper = new AbortController();
    const poll = setInterval(() => {
      if (existsSync(runFile(run, 'stopRequest'))) stopper.abort();
    }, STOP_POLL_INTERVAL);
    report({ kind: 'run', run: run.id });
    const waits = this.#queue.size > 0;
    if (waits) report({ kind: 'queued' });
    const context = { signal: stopper.signal, report };
    const finished = this.#queue
      .run(() => this.#execute(run, context), stopper.signal)
      .catch((error: unknown) => this.#recordFailure(run.id, error, isNew && !waits))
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
      this.onActivity?.({ active: this.#active.size, ended: { run: run.id, status } });
    }
  }

  async #execute(run: Run, context: JobContext): Promise<void> {
    const { workspace } = this;
    await updateRun(run, { status: 'running' });
    await using worker = new JobWorker();
    const notices = new Set(run.record.notices);
    const noting = collectingNotices(context, (message) => notices.add(message));
    const compute = await chooseCompute(workspace, worker, run.record.recipe.device ?? 'auto', noting);
    await updateRun(run, { notices: [...notices] });
    await worker.run('train', { workspace, id: run.id, compute }, context);
  }

  async #recordFailure(id: string, error: unknown, disposable: boolean): Promise<void> {
    const run = await openRun(this.workspace, id);
    if (isAbort(error)) return updateRun(run, { status: 'stopped' });
    if (disposable && !(await statOf(runFile(run, 'metrics')))) {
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
