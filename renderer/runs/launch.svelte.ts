import type { RunReport } from '../../electron/api/contract.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';

type Start = Parameters<Job<RunReport>['run']>[1];

/** Follows a run from the click to its first step. From there its own files tell the rest. */
export class Launch extends Job<RunReport> {
  /** Gives the run once it trains or waits its turn. One that is cancelled before that is deleted. */
  async begin(start: Start): Promise<string | undefined> {
    const seen: { run?: string; underWay?: boolean } = {};
    await this.run('Starting', start, (event) => {
      if (event.kind === 'run') seen.run = event.run;
      // A queued run may wait for hours, and a browser has only a few connections.
      seen.underWay = event.kind === 'plan' || event.kind === 'queued';
      return seen.underWay ? 'leave' : undefined;
    });
    const { run, underWay } = seen;
    if (run && !underWay && !this.error) await lab.attempt(() => discard(run));
    await lab.refresh();
    return underWay ? run : undefined;
  }
}

export async function discard(run: string): Promise<void> {
  await api.runs.finish({ run }).catch(() => undefined);
  await api.runs.delete({ run });
}

/** A failure to resume is recorded in the run, and shown with it. */
export const resume = (run: string): Promise<void> =>
  lab.attempt(async () => {
    for await (const event of await api.runs.resume({ run })) if (event.kind === 'run') break;
  });
