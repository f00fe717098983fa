import type { FAILURES } from '../errors.ts';
import type { JobEvent } from './events.ts';
import type { TaskName } from './tasks.ts';

/** Every message names the call that it belongs to. */
export type ToWorker = { readonly call: number } & (
  { readonly kind: 'start'; readonly task: TaskName; readonly input: unknown } | { readonly kind: 'stop' }
);

export type FromWorker = { readonly call: number } & (
  | { readonly kind: 'event'; readonly event: JobEvent }
  | { readonly kind: 'done'; readonly result: unknown }
  | { readonly kind: 'failed'; readonly message: string; readonly failure: keyof typeof FAILURES }
);
