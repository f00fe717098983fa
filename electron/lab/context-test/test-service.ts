import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { describeFailure } from '../errors.ts';
import type { JobContext, JobEvent } from '../jobs/events.ts';
import { counted, formatBytes, formatDuration, listed } from '../wording.ts';
import { statOf } from '../workspace/files.ts';
import { acquireLock, isLocked, type Release } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { casesLeft } from './grid.ts';
import { estimateOf, prepareTest, type Prepared, type TestEstimate } from './prepare.ts';
import { testLock, testsIn, type TestRecord } from './record.ts';
import { openTest, showTest, type TestReport } from './report.ts';
import type { TestRequest } from './request.ts';
import { runTest } from './run-test.ts';

/** Hears when a test starts or ends. */
export type TestListener = (activity: {
  readonly active: number;
  readonly ended?: Pick<TestReport, 'title' | 'status' | 'headline'>;
}) => void;

type Progress = JobEvent & { kind: 'progress' };

/** Only the process that runs a test knows its progress. */
export type LiveReport = TestReport & { readonly progress?: Progress };

interface Running {
  readonly stopper: AbortController;
  ended?: Promise<unknown>;
  progress?: Progress;
}

const LOCK_PATIENCE = 1000;

export function describeEstimate({ prompts, lengths, seconds, memoryBytes }: TestEstimate): string {
  const cost = seconds && memoryBytes ? `: about ${formatDuration(seconds)}, in ${formatBytes(memoryBytes)}` : '';
  const sizes = lengths.map((length) => length.toLocaleString('en'));
  return `${counted(prompts, 'prompt')} of ${sizes.length > 2 ? `${sizes[0]} to ${sizes.at(-1)}` : listed(sizes).replace(', ', ' and ')} tokens${cost}.`;
}

/** Runs long-context tests. The caller's signal counts only until a test exists: from then on it ends by `stop`. */
export class ContextTestService {
  readonly #running = new Map<string, Running>();

  constructor(
    private readonly workspace: Workspace,
    private readonly onActivity?: TestListener,
  ) {}

  async start(asked: TestRequest, context: JobContext): Promise<TestReport> {
    const prepared = await prepareTest(this.workspace, asked, context);
    const { speaker, fingerprint, grid, windows } = prepared;
    const isPath = (await statOf(asked.model)) !== undefined;
    // It may be resumed from another folder.
    const [model, files] = [isPath ? path.resolve(asked.model) : asked.model, asked.files?.map((file) => path.resolve(file))];
    const record: TestRecord = {
      title: isPath && !('adapterFile' in speaker) ? speaker.name : asked.model,
      created: new Date().toISOString(),
      request: { ...asked, model, files, lengths: grid.lengths },
      ...{ fingerprint, grid, routes: windows.map(({ route }) => route), trials: [] },
    };
    const test = `test-${randomBytes(4).toString('hex')}`;
    context.signal.throwIfAborted();
    return this.#run(test, await this.#lock(test), () => Promise.resolve({ record, prepared }), context);
  }

  async resume(test: string, context: JobContext): Promise<TestReport> {
    const report = await showTest(this.workspace, test);
    if (report.status === 'completed') return report;
    const open = async () => {
      const record = await openTest(this.workspace, test);
      const prepared = await prepareTest(this.workspace, record.request, context);
      if (prepared.fingerprint !== record.fingerprint)
        throw new Error(`The model or the documents of ${test} have changed since it began; start a new test.`);
      const routes = prepared.windows.map(({ route }) => route);
      const begun = record.grid.lengths.map((length) => record.trials.filter((one) => one.length === length).length);
      const open = casesLeft(record.grid, record.trials)[0]?.length;
      const index = record.grid.lengths.findIndex((length) => length === open);
      if (begun[index] && !isDeepStrictEqual(routes[index], record.routes[index])) throw new Error('x');
      return { record: { ...record, error: undefined }, prepared };
    };
    return this.#run(test, await this.#lock(test), open, context);
  }
}
