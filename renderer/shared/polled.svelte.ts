import { messageOf } from './connection.ts';

/** Something that other processes may change, read again for as long as the component that made this lives. */
export class Polled<Value> {
  value = $state.raw<Value>();
  error = $state<string>();
  #isReading = false;

  constructor(
    private readonly read: () => Promise<Value>,
    interval: (value: Value | undefined) => number,
  ) {
    $effect(() => void this.refresh());
    // Each answer is a new value, so the pause starts when it comes, however long it took.
    $effect(() => {
      const timer = setInterval(() => document.hidden || void this.refresh(), interval(this.value));
      return () => clearInterval(timer);
    });
  }

  async refresh(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      [this.value, this.error] = [await this.read(), undefined];
    } catch (error) {
      [this.value, this.error] = [undefined, messageOf(error)];
    } finally {
      this.#isReading = false;
    }
  }
}
