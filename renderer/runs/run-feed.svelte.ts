import type { Metric, RunDetails } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';

/** A run as it is now, whichever process trains it. */
export class RunFeed {
  details = $state.raw<RunDetails>();
  metrics = $state.raw<Metric[]>([]);
  failure = $state<string>();
  readonly #controller = new AbortController();

  constructor(readonly run: string) {
    void this.#watch(this.#controller.signal);
  }

  close(): void {
    this.#controller.abort();
  }

  async #watch(signal: AbortSignal): Promise<void> {
    try {
      for await (const { details, metrics, fromStart } of await api.runs.watch({ run: this.run }, { signal })) {
        this.details = details;
        if (fromStart || metrics.length > 0) this.metrics = fromStart ? metrics : this.metrics.concat(metrics);
      }
    } catch (error) {
      if (!signal.aborted) this.failure = messageOf(error);
    }
  }
}
