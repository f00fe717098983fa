// What was served, for the app to show. It holds no text of any prompt or reply.

const KEPT = 30;

export interface Served {
  readonly id: number;
  readonly time: string;
  readonly route: string;
  model?: string;
  /** `dropped`: its client left. */
  state: 'waiting' | 'writing' | 'done' | 'dropped' | 'failed';
  /** Why it waits, or why it failed. */
  note?: string;
  promptTokens?: number;
  newTokens?: number;
  seconds?: number;
}

export interface Traffic {
  readonly answered: number;
  readonly failed: number;
  readonly newTokens: number;
  /** Those under way, and then the latest that ended. */
  readonly requests: Served[];
}

export class RequestLog {
  readonly #totals = { answered: 0, failed: 0, newTokens: 0 };
  readonly #open = new Set<Served>();
  #ended: Served[] = [];
  #count = 0;

  constructor(private readonly onBusy: (busy: boolean) => void) {}

  begin(route: string): Served {
    const served: Served = { id: ++this.#count, time: new Date().toISOString(), route, state: 'waiting' };
    if (this.#open.add(served).size === 1) this.onBusy(true);
    return served;
  }

  end(served: Served, state: 'done' | 'dropped' | 'failed', note?: string): void {
    Object.assign(served, { state, note, seconds: (Date.now() - Date.parse(served.time)) / 1000 });
    this.#totals.answered += Number(state === 'done');
    this.#totals.failed += Number(state === 'failed');
    this.#totals.newTokens += served.newTokens ?? 0;
    this.#ended = [served, ...this.#ended].slice(0, KEPT);
    this.#open.delete(served);
    if (this.#open.size === 0) this.onBusy(false);
  }

  get traffic(): Traffic {
    return { ...this.#totals, requests: [...[...this.#open].reverse(), ...this.#ended].map((one) => ({ ...one })) };
  }
}
