import type { Trial } from '../context-test/record.ts';
import type { ReadingEvent } from '../documents/asking/answer.ts';
import type { StageState } from '../recipes/staged/recipe-store.ts';
import type { Piece } from '../serving/completion.ts';
import type { Metric } from '../training/metrics.ts';

/** What long work tells its caller on the way. */
export type JobEvent =
  | {
      readonly kind: 'progress';
      readonly label: string;
      readonly done?: number;
      readonly total?: number;
      readonly unit?: 'bytes';
    }
  | { readonly kind: 'notice'; readonly message: string }
  | { readonly kind: 'plan'; readonly message: string }
  | { readonly kind: 'queued' }
  | { readonly kind: 'run'; readonly run: string }
  | { readonly kind: 'step'; readonly metric: Metric; readonly totalSteps: number }
  | { readonly kind: 'text'; readonly part: 'reasoning' | 'answer'; readonly text: string }
  | { readonly kind: 'piece'; readonly choice: number; readonly piece: Piece }
  | { readonly kind: 'test'; readonly test: string }
  | { readonly kind: 'set'; readonly set: string }
  | { readonly kind: 'recipe'; readonly recipe: string }
  | {
      readonly kind: 'stage';
      readonly stage: string;
      readonly status: StageState['status'];
      readonly message?: string;
      /** From 0. */
      readonly index: number;
      readonly total: number;
    }
  | { readonly kind: 'trial'; readonly trial: Trial }
  | ReadingEvent;

export interface JobContext {
  readonly signal: AbortSignal;
  readonly report: (event: JobEvent) => void;
}

/** The same context, with its notices also handed to `keep`. */
export const collectingNotices = ({ signal, report }: JobContext, keep: (message: string) => void): JobContext => ({
  signal,
  report(event) {
    if (event.kind === 'notice') keep(event.message);
    report(event);
  },
});

const PROGRESS_INTERVAL = 200;

/** Reports a count, no more often than a person can read it. */
export function progressReporter({ report }: JobContext, label: string, total?: number, unit?: 'bytes') {
  let last = -Infinity;
  return (done: number): void => {
    if (done < (total ?? Infinity) && performance.now() - last < PROGRESS_INTERVAL) return;
    last = performance.now();
    report({ kind: 'progress', label, done, total, unit });
  };
}
