import type { RecipeCheck } from '../../electron/api/contract.ts';
import { api, messageOf } from '../shared/connection.ts';
import { onceSettled } from '../shared/settled.ts';
import type { RecipeRequest } from './inputs.ts';

/** Checks a request whenever it changes, for as long as the component that made this lives. */
export class Checker {
  /** It stays while the next is made. */
  latest = $state.raw<RecipeCheck>();
  error = $state<string>();
  isCurrent = $state(false);
  #round = $state(1);

  constructor(request: () => RecipeRequest | undefined, { atOnce = false } = {}) {
    $effect(() => {
      const asked = this.#round && request();
      this.isCurrent = false;
      if (!asked) return;
      const check = (signal: AbortSignal) => this.#check(asked, signal);
      return onceSettled(check, atOnce ? 0 : undefined);
    });
  }

  again(): void {
    this.#round++;
  }

  async #check(request: RecipeRequest, signal: AbortSignal): Promise<void> {
    const outcome = await api.recipes.check(request).catch(messageOf);
    if (signal.aborted) return;
    if (typeof outcome === 'string') this.error = outcome;
    else [this.latest, this.error] = [outcome, undefined];
    this.isCurrent = true;
  }
}
