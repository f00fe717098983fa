import type { StepRollouts } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';

/** The rollouts of the step that the user looks at. */
export class RolloutFeed {
  /** Those whose rollouts are kept. */
  steps = $state.raw<readonly number[]>([]);
  shown = $state.raw<StepRollouts>();
  /** Undefined follows the latest. */
  chosen = $state<number>();
  failure = $state<string>();
  #requests = 0;
  #isLoading = false;

  constructor(private readonly run: string) {}

  /** Goes to the nearest step that is kept. */
  choose(step: number | undefined): void {
    this.chosen = step;
    void this.refresh();
  }

  /** One request at a time, so that a dragged slider or a fast run does not pile them up. */
  async refresh(): Promise<void> {
    this.#requests++;
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      for (let answered = 0; answered < this.#requests;) {
        answered = this.#requests;
        await this.#load();
      }
      this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
    } finally {
      this.#isLoading = false;
    }
  }

  async #load(): Promise<void> {
    const wanted = this.chosen;
    const isKept = wanted !== undefined && this.steps.includes(wanted);
    const { steps, rollouts } = await api.runs.rollouts({ run: this.run, step: isKept ? wanted : undefined });
    this.steps = steps;
    if (wanted === undefined || isKept || steps.length === 0) {
      if (rollouts?.step !== this.shown?.step) this.shown = rollouts;
    } else if (this.chosen === wanted) {
      this.choose(steps.reduce((best, step) => (Math.abs(step - wanted) < Math.abs(best - wanted) ? step : best)));
    }
  }
}
