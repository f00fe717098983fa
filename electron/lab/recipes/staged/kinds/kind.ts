import path from 'node:path';
import type { z } from 'zod';
import type { DeviceChoice } from '../../../devices/compute.ts';
import type { JobContext, JobEvent } from '../../../jobs/events.ts';
import type { SetService } from '../../../synthesis/set-service.ts';
import type { TrainingService } from '../../../training/training-service.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Begun, Made } from '../stage-store.ts';

/** All that the stages of one recipe work with. */
export interface StageServices {
  readonly workspace: Workspace;
  readonly training: TrainingService;
  readonly sets: SetService;
  readonly device?: z.infer<typeof DeviceChoice>;
}

export interface Site extends StageServices {
  /** The stage's own. */
  readonly folder: string;
  /** For what it makes, as lists show it. */
  readonly title: string;
  /** By an earlier try. */
  readonly begun: Begun;
}

export interface Kind<Request = unknown> {
  /** The command's own request, without what the recipe decides. */
  readonly schema: z.ZodType<Request> & { readonly shape: Readonly<Record<string, z.ZodType>> };
  /** The first is the one that the stage's bare name stands for. */
  readonly outputs: Readonly<Record<string, 'rows' | 'model'>>;
  readonly needsWeights?: boolean;
  /** Refuses what the command would refuse, as far as that can be told with nothing made or downloaded. */
  expectSound(request: Request, workspace: Workspace): Promise<void> | void;
  make(request: Request, site: Site, context: JobContext): Promise<Made>;
  /** For what may change after it was made. Undefined has it made again. */
  refresh?(request: Request, site: Site): Promise<Made | undefined>;
}

export const rowsFile = ({ folder }: Site): string => path.join(folder, 'rows.jsonl');

/** A run or a question set outlives its caller's signal, so that has to become a call of its `stop`. */
export async function stoppable<Result extends { status: string }>(
  { signal, report }: JobContext,
  stopFor: (event: JobEvent) => (() => Promise<unknown>) | false,
  work: (context: JobContext) => Promise<Result>,
): Promise<Result> {
  let stop: (() => Promise<unknown>) | undefined;
  // It may have ended, or been deleted, by now.
  const halt = (): void => void stop?.().catch(() => undefined);
  signal.addEventListener('abort', halt);
  try {
    const result = await work({
      signal,
      report(event) {
        const isFirst = !stop;
        stop ??= stopFor(event) || undefined;
        if (isFirst && signal.aborted) halt();
        report(event);
      },
    });
    if (result.status === 'stopped') throw new DOMException('Stopped.', 'AbortError');
    return result;
  } finally {
    signal.removeEventListener('abort', halt);
  }
}
