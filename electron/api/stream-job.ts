import type { JobContext, JobEvent } from '../lab/jobs/events.ts';
import { toApiError } from './failures.ts';

/** Turns work that reports through a callback into the generator that the contract asks for. */
export async function* streamJob<Result>(
  signal: AbortSignal | undefined,
  work: (context: JobContext) => Promise<Result>,
): AsyncGenerator<JobEvent, Result> {
  const state = { events: [] as JobEvent[], listening: true, settled: false, wake: (): void => undefined };
  const report = (event: JobEvent): void => {
    if (state.listening) state.events.push(event);
    state.wake();
  };
  const result = work({ signal: signal ?? new AbortController().signal, report });
  const settle = (): void => {
    state.settled = true;
    state.wake();
  };
  result.then(settle, settle);
  try {
    while (!state.settled || state.events.length > 0) {
      if (state.events.length === 0) await new Promise<void>((resolve) => (state.wake = resolve));
      yield* state.events.splice(0);
    }
    return await result;
  } catch (error) {
    throw toApiError(error);
  } finally {
    state.listening = false;
  }
}
