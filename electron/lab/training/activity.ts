// What a run is doing when it is not taking steps, for a window in another process to show.
import { rmSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import type { JobContext } from '../jobs/events.ts';
import { readJson } from '../workspace/records.ts';
import { runFile, type Run } from './run-store.ts';

const Activity = z.object({ label: z.string(), done: z.number().optional(), total: z.number().optional() });
export type Activity = z.infer<typeof Activity>;

export const readActivity = (run: Pick<Run, 'folder'>): Promise<Activity | undefined> =>
  readJson(runFile(run, 'activity'), Activity, '').catch(() => undefined);

export function publishingActivity(run: Pick<Run, 'folder'>, { signal, report }: JobContext): JobContext {
  const file = runFile(run, 'activity');
  rmSync(file, { force: true });
  return {
    signal,
    report(event) {
      try {
        if (event.kind === 'progress') writeFileSync(file, JSON.stringify(Activity.parse(event)));
        else if (event.kind === 'plan' || event.kind === 'step') rmSync(file, { force: true });
      } catch {
        // Only a display depends on it, and a full disk is reported by the run itself.
      }
      report(event);
    },
  };
}
