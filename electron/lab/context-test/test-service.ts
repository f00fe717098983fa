import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { describeFailure, failureKind, isAbort } from '../errors.ts';
import type { JobContext, JobEvent } from '../jobs/events.ts';
import { acquireLock, isLocked } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { newTest, resumedTest, type ReadyTest } from './begin.ts';
import { casesLeft, casesOf } from './grid.ts';
import { estimateOf } from './prepare.ts';
import { testLock, testsIn } from './record.ts';
import { expectTest, reportOf, type TestReport } from './report.ts';
import type { TestRequest } from './request.ts';
import { runTest } from './run-test.ts';

const STOP_POLL_INTERVAL = 100;
/** Long enough for a test that was just stopped to save and leave. */
const LOCK_PATIENCE = 3000;

/** Hears when a test starts or ends. */
export type TestListener = (activity: {
  readonly active: number;
  readonly ended?: Pick<TestReport, 'test' | 'title' | 'status' | 'headline'>;
}) => void;

/** Only the process that runs a test knows its progress. */
export interface RunningTest {
  readonly test: string;
  readonly title: string;
  readonly total: number;
  done: number;
  progress?: JobEvent & { kind: 'progress' };
}

/** Runs long-context tests. The caller's signal counts only until a test exists: from then on it ends by `stop`. */
export class ContextTestService {
  readonly #running = new Set<RunningTest>();
  readonly #endings = new Map<AbortController, Promise<unknown>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly onActivity?: TestListener,
  ) {}

  async start(request: TestRequest, context: JobContext): Promise<TestReport> {
    const ready = await newTest(this.workspace, request, context);
    return this.#supervise(`test-${randomBytes(4).toString('hex')}`, () => Promise.resolve(ready), context);
  }

  async resume(test: string, context: JobContext): Promise<TestReport> {
    await expectTest(this.workspace, test);
    return this.#supervise(test, () => resumedTest(this.workspace, test, context), context);
  }

  /** Asks the test to stop, whichever process it is in. */
  async stop(test: string): Promise<{ wasRunning: boolean }> {
    await expectTest(this.workspace, test);
    const wasRunning = await isLocked(testLock(this.workspace, test));
    if (wasRunning) await writeFile(this.#stopRequest(test), '');
    return { wasRunning };
  }

  async remove(test: string, signal?: AbortSignal): Promise<void> {
    await this.stop(test);
    const lock = testLock(this.workspace, test);
    await acquireLock(lock, { signal });
    try {
      await testsIn(this.workspace).remove(test);
    } finally {
      await rm(lock, { recursive: true, force: true });
    }
  }

  running(): RunningTest[] {
    return [...this.#running];
  }

  /** Stops this process's tests, and waits until they have saved. */
  async close(): Promise<void> {
    for (const stopper of this.#endings.keys()) stopper.abort();
    await Promise.allSettled(this.#endings.values());
  }

  #stopRequest(test: string): string {
    return path.join(testLock(this.workspace, test), 'stop');
  }

  /** `open` gives nothing if no prompt is left. */
  async #supervise(test: string, open: () => Promise<ReadyTest | undefined>, context: JobContext): Promise<TestReport> {
    const signal = AbortSignal.any([context.signal, AbortSignal.timeout(LOCK_PATIENCE)]);
    const release = await acquireLock(testLock(this.workspace, test), { signal }).catch((error: unknown) => {
      if (!isAbort(error) || context.signal.aborted) throw error;
      throw new Error(`${test} is still running; wait for it, or stop it ("whetstone context stop ${test}").`);
    });
    const stopper = new AbortController();
    const ending = (async () => {
      await rm(this.#stopRequest(test), { force: true });
      const ready = await open();
      context.signal.throwIfAborted();
      if (ready) await this.#run(test, ready, stopper, context.report);
      return reportOf(test, await testsIn(this.workspace).open(test), false);
    })().finally(release);
    this.#endings.set(stopper, ending);
    try {
      return await ending;
    } finally {
      this.#endings.delete(stopper);
    }
  }

  async #run(test: string, { record, prepared }: ReadyTest, stopper: AbortController, tell: JobContext['report']) {
    const records = testsIn(this.workspace);
    await records.save(test, record);
    const running: RunningTest = {
      test,
      title: record.title,
      total: casesOf(record.grid).length,
      done: record.trials.length,
    };
    const report = (event: JobEvent): void => {
      if (event.kind === 'progress') [running.progress, running.done] = [event, record.trials.length];
      tell(event);
    };
    const poll = setInterval(() => existsSync(this.#stopRequest(test)) && stopper.abort(), STOP_POLL_INTERVAL);
    this.#running.add(running);
    this.onActivity?.({ active: this.#running.size });
    let status: TestReport['status'] = 'completed';
    try {
      const { summary, warnings } = estimateOf(prepared, casesLeft(record.grid, record.trials));
      report({ kind: 'test', test });
      report({ kind: 'plan', message: summary });
      for (const message of warnings) report({ kind: 'notice', message });
      await runTest(this.workspace, test, record, prepared, { signal: stopper.signal, report });
    } catch (error) {
      status = isAbort(error) ? 'stopped' : 'failed';
      if (status === 'stopped') return;
      const cause = describeFailure(error);
      // On a full disk this fails too, and the test shows as stopped.
      await records.save(test, { ...record, error: cause }).catch(() => undefined);
      if (failureKind(error) !== 'other') throw error;
      throw new Error(`${cause.replace(/\.$/, '')} ("whetstone context resume ${test}" continues).`, { cause: error });
    } finally {
      clearInterval(poll);
      this.#running.delete(running);
      const { title, headline } = reportOf(test, record, false);
      this.onActivity?.({ active: this.#running.size, ended: { test, title, status, headline } });
    }
  }
}
