import { alarmAfter, either } from '../jobs/signals.ts';
import { DEFAULT_COUNT, type SynthLimits } from './request.ts';
import type { Ending } from './set-store.ts';

const DEFAULT_CALLS = { atLeast: 500, forEachRow: 100 };

/** Ends a job from wherever it is found that it cannot go on. */
export class EarlyEnd extends Error {
  constructor(readonly ending: Ending) {
    super(`The job ended early (${ending}).`);
  }
}

/** What one go may ask of the models. */
export class Budget {
  /** Those that were answered. */
  calls = 0;
  #left: number;
  readonly #expiry?: AbortSignal;

  constructor({ count = DEFAULT_COUNT, maxCalls, maxMinutes }: SynthLimits) {
    this.#left = maxCalls ?? DEFAULT_CALLS.atLeast + DEFAULT_CALLS.forEachRow * count;
    if (maxMinutes !== undefined) this.#expiry = alarmAfter(60 * maxMinutes);
  }

  /** `call` gets a signal that also ends it when the time is up. */
  async spend<T>(call: (signal: AbortSignal) => Promise<T>, stop: AbortSignal): Promise<T> {
    const expiry = this.#expiry;
    if (--this.#left < 0 || expiry?.aborted) throw new EarlyEnd('budget');
    try {
      const result = await call(expiry ? either(stop, expiry) : stop);
      this.calls++;
      return result;
    } catch (error) {
      throw expiry?.aborted && !stop.aborted ? new EarlyEnd('budget') : error;
    }
  }
}

/** Like `Promise.all`, but a failure waits for the others, so that no call under way is lost. */
export async function allOf<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
