import { setImmediate } from 'node:timers/promises';

/**
 * Lets the sequences of a context take their steps together. Left alone they drift into groups that each pass through the
 * weights, and llama.cpp joins only sequences whose numbers follow one another, in that order.
 */
export class Rounds {
  #waiting: { readonly place: number; readonly run: () => Promise<void> }[] = [];
  #isTurning = false;

  step<T>(place: number, work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ place, run: () => work().then(resolve, reject) });
      if (!this.#isTurning) void this.#turn();
    });
  }

  async #turn(): Promise<void> {
    this.#isTurning = true;
    do {
      // Whoever has just had a token asks for the next before this ends.
      await setImmediate();
      const steps = this.#waiting.splice(0).sort((a, b) => a.place - b.place);
      await Promise.all(steps.map(({ run }) => run()));
    } while (this.#waiting.length > 0);
    this.#isTurning = false;
  }
}
