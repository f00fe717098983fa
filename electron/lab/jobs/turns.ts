import { setImmediate } from 'node:timers/promises';
import { at, commonPrefixLength } from '../../../native/numbers.ts';

interface Waiting {
  readonly prompt: readonly string[];
  readonly begin: () => void;
}

/** Lets a few calls run at once. The next is the one that begins most like the last, which the model then need not read again. */
export class Turns {
  readonly #waiting: Waiting[] = [];
  #last: readonly string[] = [];

  constructor(private free: number) {}

  async take<T>(prompt: readonly string[], call: () => Promise<T>): Promise<T> {
    await new Promise<void>((begin) => {
      this.#waiting.push({ prompt, begin });
      void this.#admit();
    });
    try {
      return await call();
    } finally {
      this.free++;
      void this.#admit();
    }
  }

  async #admit(): Promise<void> {
    // Calls that are made together all wait before one is chosen.
    await setImmediate();
    if (this.free === 0 || this.#waiting.length === 0) return;
    const shared = this.#waiting.map(({ prompt }) => commonPrefixLength(prompt, this.#last));
    const next = at(this.#waiting.splice(shared.indexOf(Math.max(...shared)), 1), 0);
    [this.#last, this.free] = [next.prompt, this.free - 1];
    next.begin();
  }
}
