import { randomBytes } from 'node:crypto';
import { describeFailure, failureKind, isAbort } from '../errors.ts';
import type { JobContext, JobEvent } from '../jobs/events.ts';
import { Supervisor, type JobListener } from '../jobs/supervisor.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { newTest, resumedTest, type ReadyTest } from './begin.ts';
import { casesLeft, casesOf } from './grid.ts';
import { estimateOf } from './prepare.ts';
import { testLock, testsIn } from './record.ts';
import { expectTest, reportOf, type TestReport } from './report.ts';
import type { TestRequest } from './request.ts';
import { runTest } from './run-test.ts';

export type TestListener = JobListener<Pick<TestReport, 'test' | 'title' | 'status' | 'headline'>>;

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
  readonly #supervisor = new Supervisor((test) => testLock(this.workspace, test), 'context');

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
    return this.#supervisor.stop(test);
  }

  async remove(test: string, signal?: AbortSignal): Promise<void> {
    await expectTest(this.workspace, test);
    await this.#supervisor.remove(test, () => testsIn(this.workspace).remove(test), signal);
  }

  running(): RunningTest[] {
    return [...this.#running];
  }

  close(): Promise<void> {
    return this.#supervisor.close();
  }

  /** `open` gives nothing if no prompt is left. */
  #supervise(test: string, open: () => Promise<ReadyTest | undefined>, context: JobContext): Promise<TestReport> {
    return this.#supervisor.run(test, context.signal, async (signal) => {
      const ready = await open();
      context.signal.throwIfAborted();
      if (ready) await this.#run(test, ready, signal, context.report);
      return reportOf(test, await testsIn(this.workspace).open(test), false);
    });
  }

  async #run(test: string, { record, prepared }: ReadyTest, signal: AbortSignal, tell: JobContext['report']) {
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
    this.#running.add(running);
    this.onActivity?.({ active: this.#running.size });
    let status: TestReport['status'] = 'completed';
    try {
      const { summary, warnings } = estimateOf(prepared, casesLeft(record.grid, record.trials));
      report({ kind: 'test', test });
      report({ kind: 'plan', message: summary });
      for (const message of warnings) report({ kind: 'notice', message });
      await runTest(this.workspace, test, record, prepared, { signal, report });
    } catch (error) {
      status = isAbort(error) ? 'stopped' : 'failed';
      if (status === 'stopped') return;
      const cause = describeFailure(error);
      // On a full disk this fails too, and the test shows as stopped.
      await records.save(test, { ...record, error: cause }).catch(() => undefined);
      if (failureKind(error) !== 'other') throw error;
      throw new Error(`${cause.replace(/\.$/, '')} ("whetstone context resume ${test}" continues).`, { cause: error });
    } finally {
      this.#running.delete(running);
      const { title, headline } = reportOf(test, record, false);
      this.onActivity?.({ active: this.#running.size, ended: { test, title, status, headline } });
    }
  }
}
