// What one job knows of one server: how busy it is, and whether it is well. A circuit breaker.
import type { ServerFault } from './server-faults.ts';

/** llama-server's usual number of slots. */
const DEFAULT_LIMIT = 4;
/** A server that says that it is busy is alive, so it is given more tries. */
const BUSY_RETRIES = 12;
const LONGEST_REST_SECONDS = 900;
/** A silent server holds each request that it is tried with, so it is left out for this many times as long. */
const SHUNNING = 3;

/** A request under way. */
export interface Visit {
  readonly began: number;
  /** Requests that were under way together share one fate, so only the first of them to fail counts. */
  readonly era: number;
}

export class Station {
  /** The fields of a request that it does not take. */
  readonly refused = new Set<string>();
  busy = 0;
  visits = 0;
  /** Until it answers again. */
  fault: ServerFault | undefined;
  restsUntil = 0;
  shunnedUntil = 0;
  #limit: number | undefined;
  #failures = 0;
  #era = 0;
  /** After a fault, one request at a time finds out whether it is back. */
  #probe: Visit | undefined;

  get limit(): number {
    return this.#limit ?? DEFAULT_LIMIT;
  }

  /** Where the roles of a job give several limits, the lowest holds. */
  limitTo(limit: number | undefined): void {
    if (limit) this.#limit = Math.min(limit, this.#limit ?? limit);
  }

  isFree(now: number): boolean {
    return this.busy < this.limit && now >= this.restsUntil && !this.#probe;
  }

  /** Not worth waiting for, although it is tried again after its rest. */
  isLost(retries: number, now: number): boolean {
    if (!this.fault || now >= this.restsUntil) return false;
    const { kind, waitSeconds } = this.fault;
    const allowed = kind === 'lasting' ? 0 : kind === 'busy' ? BUSY_RETRIES : retries;
    return this.#failures > allowed || waitSeconds > LONGEST_REST_SECONDS;
  }

  enter(now: number): Visit {
    const visit = { began: now, era: this.#era };
    this.busy++;
    this.visits++;
    if (this.fault) this.#probe = visit;
    return visit;
  }

  leave(visit: Visit): void {
    this.busy--;
    if (this.#probe === visit) this.#probe = undefined;
  }

  answered({ era }: Visit): void {
    if (era === this.#era) [this.fault, this.#failures, this.shunnedUntil] = [undefined, 0, 0];
  }

  /** `rests` are the seconds after the first failure in a row, the second, and so on. */
  failed({ era, began }: Visit, fault: ServerFault, rests: readonly number[], now: number): void {
    this.restsUntil = Math.max(this.restsUntil, now + 1000 * fault.waitSeconds);
    if (fault.waitSeconds > LONGEST_REST_SECONDS) this.fault = fault;
    if (era !== this.#era) return;
    const rest = (fault.kind === 'lasting' ? undefined : rests[this.#failures]) ?? rests.at(-1) ?? 0;
    this.restsUntil = Math.max(this.restsUntil, now + 1000 * rest);
    if (fault.kind === 'silent') this.shunnedUntil = now + SHUNNING * (now - began);
    this.fault = fault;
    this.#failures++;
    this.#era++;
  }
}
