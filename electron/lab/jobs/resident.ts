import type { JobContext } from './events.ts';
import { isMemoryWanted } from './memory-budget.ts';
import { JobQueue } from './queue.ts';

const IDLE = { lookEvery: 400, unloadAfter: 600_000 };

/** A model that a worker keeps between tasks, until it has long been idle or another job wants its memory. */
export class Resident<Loaded extends AsyncDisposable> {
  #loaded: Loaded | undefined;
  #users = 0;
  #lastUsed = 0;
  /** Loading and unloading take turns. */
  readonly #changes = new JobQueue();

  constructor() {
    setInterval(() => {
      if (this.#loaded && this.#users === 0 && this.#changes.size === 0)
        void this.#change(() => this.#unloadIfUnneeded());
    }, IDLE.lookEvery).unref();
  }

  /** Nothing is unloaded unasked during this work. Several may go on at once. */
  async use<T>(work: () => Promise<T>): Promise<T> {
    this.#users++;
    try {
      return await work();
    } finally {
      this.#users--;
      this.#lastUsed = performance.now();
    }
  }

  /** If the caller who is loading it stops or fails, the next in line tries. */
  get(open: (job: JobContext) => Promise<Loaded>, job: JobContext): Promise<Loaded> {
    return this.#changes.run(async () => (this.#loaded ??= await open(job)), job.signal);
  }

  unload(): Promise<void> {
    return this.#change(() => this.#dispose());
  }

  #change(work: () => Promise<void>): Promise<void> {
    return this.#changes.run(work, new AbortController().signal);
  }

  async #unloadIfUnneeded(): Promise<void> {
    const isUnneeded = performance.now() - this.#lastUsed >= IDLE.unloadAfter || (await isMemoryWanted());
    if (isUnneeded && this.#users === 0) await this.#dispose();
  }

  async #dispose(): Promise<void> {
    const loaded = this.#loaded;
    this.#loaded = undefined;
    await loaded?.[Symbol.asyncDispose]();
  }
}
