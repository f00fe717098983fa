// Asks the prompts that a test still lacks, a length at a time, and saves each reply.
import { sum } from '../../../native/numbers.ts';
import { isNative, type Route } from '../context/route.ts';
import { chooseCompute, type DeviceChoice } from '../devices/compute.ts';
import type { JobContext, JobEvent } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import type { Speaker } from '../models/resolve.ts';
import { counted, formatDuration } from '../wording.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { casesLeft } from './grid.ts';
import type { Prepared } from './prepare.ts';
import { testsIn, type TestRecord } from './record.ts';
import type { Subject } from './test-task.ts';

/** A prompt that takes longer has a progress bar of its own. */
const SLOW_SECONDS = 20;

/** Replies can come faster than a large record is written, so a write takes in all that came before it began. */
function saver(workspace: Workspace, test: string, record: TestRecord) {
  let [last, isWaiting] = [Promise.resolve(), false];
  const write = (): Promise<void> => {
    isWaiting = false;
    return testsIn(workspace).save(test, record);
  };
  return (): Promise<void> => {
    if (!isWaiting) [last, isWaiting] = [last.then(write, write), true];
    return last;
  };
}

async function subjectOf(
  workspace: Workspace,
  worker: JobWorker,
  { speaker, route, device }: { speaker: Speaker; route: Route | undefined; device: DeviceChoice },
  context: JobContext,
): Promise<Subject> {
  if ('url' in speaker) return { server: speaker };
  if (!route) throw new Error('The test has no route for one of its lengths; start a new one.');
  const compute = isNative(route)
    ? await chooseCompute(workspace, worker, device, context)
    : { useGpu: device === 'auto' };
  return { model: speaker, route, compute };
}

export async function runTest(
  workspace: Workspace,
  test: string,
  record: TestRecord,
  { speaker, habits, corpus, secondsFor }: Prepared,
  { signal, report }: JobContext,
): Promise<void> {
  const { grid, routes, trials, request } = record;
  const [left, before, save] = [casesLeft(grid, trials), trials.length, saver(workspace, test, record)];
  const [expected, total] = [secondsFor?.(left) ?? left.map(({ length }) => length), before + left.length];
  const answered = (): number => trials.length - before;

  function label(): string {
    const taken = sum(trials.slice(before).map(({ seconds }) => seconds));
    const pace = answered() > 0 ? taken / sum(expected.slice(0, answered())) : secondsFor && 1;
    const time = pace ? `, about ${formatDuration(pace * sum(expected.slice(answered())))} left` : '';
    return `Testing ${counted(left[answered()]?.length ?? 0, 'token')}${time}`;
  }
  const tellCount = (): void => report({ kind: 'progress', label: label(), done: trials.length, total });

  function hear(event: JobEvent): void {
    if (event.kind === 'trial') {
      trials.push(event.trial);
      // The last save reports a failure.
      save().catch(() => undefined);
      if (trials.length < total) tellCount();
    } else if (event.kind !== 'progress' || event.done === undefined) report(event);
    else if ((expected[answered()] ?? 0) > SLOW_SECONDS)
      report({ ...event, label: `${label()}; reading prompt ${trials.length + 1} of ${total}` });
  }

  try {
    for (const [index, length] of grid.lengths.entries()) {
      const cases = left.filter((one) => one.length === length);
      if (cases.length === 0) continue;
      tellCount();
      await using worker = new JobWorker();
      const { device, seed, thinkingBudget } = request;
      const subject = await subjectOf(workspace, worker, { speaker, route: routes[index], device }, { signal, report });
      const input = { workspace, subject, habits, corpus, cases, seed, thinkingBudget };
      await worker.run('testLength', input, { signal, report: hear });
    }
  } finally {
    await save();
  }
}
