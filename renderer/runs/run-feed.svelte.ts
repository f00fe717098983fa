import type { RunDetails, RunUpdate } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';
import { History } from './history.ts';

type Outline = Pick<RunDetails, 'startingLoss' | 'startingScore' | 'phases' | 'bandChanges' | 'duplicateOf'>;

const isBusy = ({ atWork, status }: RunDetails): boolean => atWork && status !== 'queued';

/** A run as it is now, whichever process trains it. */
export class RunFeed {
  details = $state.raw<RunDetails>();
  /** What charts need of the details, which change more often than a chart need be drawn. */
  outline = $state.raw<Outline>({});
  failure = $state<string>();
  /** The history grows in place; this is replaced when it has. */
  #latest = $state.raw({ history: new History() });
  #controller = new AbortController();

  constructor(readonly run: string) {}

  get history(): History {
    return this.#latest.history;
  }

  /** Until it is closed. */
  watch(): void {
    this.#begin(async (signal) => {
      for await (const update of await api.runs.watch({ run: this.run }, { signal })) this.#take(update);
    });
  }

  /** Only while the run is at work: a browser has too few connections to watch every run of a series. */
  visit(): void {
    this.#begin(async (signal) => {
      for (;;) {
        const { metrics, ...details } = await api.runs.show({ run: this.run }, { signal });
        this.#take({ details, metrics, fromStart: true });
        if (!isBusy(details)) return;
        for await (const update of await api.runs.watch({ run: this.run }, { signal })) {
          this.#take(update);
          if (!isBusy(update.details)) break;
        }
      }
    });
  }

  close(): void {
    this.#controller.abort();
  }

  #begin(read: (signal: AbortSignal) => Promise<void>): void {
    this.close();
    const { signal } = (this.#controller = new AbortController());
    read(signal).catch((error: unknown) => {
      if (!signal.aborted) this.failure = messageOf(error);
    });
  }

  #take({ details, metrics, fromStart }: RunUpdate): void {
    this.details = details;
    const { startingLoss, startingScore, phases, bandChanges, duplicateOf } = details;
    const outline = { startingLoss, startingScore, phases, bandChanges, duplicateOf };
    if (JSON.stringify(outline) !== JSON.stringify(this.outline)) this.outline = outline;
    if (!fromStart && metrics.length === 0) return;
    const history = fromStart ? new History() : this.history;
    history.append(metrics);
    this.#latest = { history };
  }
}
