/** Lets jobs take turns, in the order in which they came. */
export class JobQueue {
  #last: Promise<unknown> = Promise.resolve();
  #size = 0;

  /** Jobs that are running or waiting. */
  get size(): number {
    return this.#size;
  }

  /** A job that is stopped while it waits leaves the queue at once. */
  async run<T>(job: () => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const before = this.#last;
    const turn = new Promise<void>((resolve) => {
      const go = (): void => {
        signal.removeEventListener('abort', go);
        resolve();
      };
      void before.then(go);
      signal.addEventListener('abort', go);
    });
    const result = turn.then(() => {
      signal.throwIfAborted();
      return job();
    });
    this.#last = Promise.allSettled([before, result]);
    this.#size++;
    try {
      return await result;
    } finally {
      this.#size--;
    }
  }
}
