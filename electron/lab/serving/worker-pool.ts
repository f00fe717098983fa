import { EventEmitter, once } from 'node:events';
import { JobWorker } from '../jobs/job-worker.ts';
import { JobQueue } from '../jobs/queue.ts';

/** Two that write and one that embeds, say. The memory budget may allow fewer. */
const MOST_WORKERS = 3;

interface Entry {
  readonly worker: JobWorker;
  users: number;
}

/** A worker for each model in use. One more model takes the place of the one that has been idle longest. */
export class WorkerPool {
  /** The one used longest ago first. */
  readonly #entries = new Map<string, Entry>();
  /** While one request waits for a place, later ones wait behind it, or busy models would never fall idle. */
  readonly #door = new JobQueue();
  readonly #events = new EventEmitter();

  async use<T>(key: string, signal: AbortSignal, work: (worker: JobWorker) => Promise<T>): Promise<T> {
    const entry = await this.#door.run(() => this.#enter(key, signal), signal);
    try {
      return await work(entry.worker);
    } finally {
      if (--entry.users === 0) this.#events.emit('idle');
    }
  }

  async close(): Promise<void> {
    const entries = [...this.#entries.values()];
    this.#entries.clear();
    await Promise.all(entries.map(({ worker }) => worker.close()));
  }

  async #enter(key: string, signal: AbortSignal): Promise<Entry> {
    while (!this.#entries.has(key) && this.#entries.size >= MOST_WORKERS) {
      const idle = [...this.#entries].find(([, { users }]) => users === 0);
      if (idle) this.#entries.delete(idle[0]);
      await (idle ? idle[1].worker.close() : once(this.#events, 'idle', { signal }));
    }
    const entry = this.#entries.get(key) ?? { worker: new JobWorker({ shared: true }), users: 0 };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    entry.users++;
    return entry;
  }
}
