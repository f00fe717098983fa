import { createService } from '../../electron/api/service.ts';

/** Looks at a workspace from the test's own process, which saves starting the command. */
export function runsIn(home) {
  const { runs } = createService({ workspace: { root: home } }).api;
  return { listRuns: () => runs.list(), showRun: (run) => runs.show({ run }) };
}

/** Runs a job of the API to its end. */
export async function finished(job, onEvent = () => undefined) {
  const events = await job;
  for (;;) {
    const { done, value } = await events.next();
    if (done) return value;
    await onEvent(value);
  }
}

/** All of a run's metrics that must not depend on how, or how fast, it came there. */
export const withoutTimings = (metrics) =>
  metrics.map((metric) => ({ ...metric, seconds: 0, secondsLeft: 0, memoryBytes: 0 }));
