// Every request to a server goes through here: to the least busy one that is well, and to another if that fails.
import { EventEmitter, once, setMaxListeners } from 'node:events';
import { sum } from '../../../native/numbers.ts';
import type { JobContext } from '../jobs/events.ts';
import type { Address, Server } from './server-address.ts';
import { RefusedPrompt, ServerFault } from './server-faults.ts';
import { Station } from './server-station.ts';

/** Seconds of rest after each failure in a row. The last is also how often a lost server is tried. */
export const RESTS = [0.5, 2, 8];
/** A shorter rest is not worth a notice. */
const LONG_REST_SECONDS = 10;
/** A server that comes and goes is not reported each time. */
const NOTICE_INTERVAL = 60_000;
const LONGEST_TIMER = 2 ** 31 - 1;

export interface Patience {
  readonly rests: readonly number[];
  readonly retries: number;
}

interface Member {
  readonly address: Address;
  readonly station: Station;
}

/** How often each server has failed one request, and how at last. */
type Failures = Map<Station, { readonly count: number; readonly fault: ServerFault }>;

/** What each kind of fault takes from a request's tries at that server. */
const WEIGHTS = { busy: 0, failed: 1, silent: 1, lasting: Infinity };

const load = ({ station }: Member): number => station.busy / station.limit;

/** The servers of one job, which all its roles share. */
export class ServerPool {
  static readonly #ofJobs = new WeakMap<AbortSignal, ServerPool>();
  readonly #stations = new Map<string, Station>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #noticed = new Map<Station, { readonly at: number; isOut: boolean }>();

  constructor(private readonly report: JobContext['report'] = () => undefined) {}

  /** A job's contexts differ in what they pass on, and share its signal. Notices go to the first that asks. */
  static of({ signal, report }: JobContext): ServerPool {
    const pool = this.#ofJobs.get(signal) ?? new ServerPool(report);
    this.#ofJobs.set(signal, pool);
    return pool;
  }

  /** How many requests these models take at once, all together. */
  capacity(servers: readonly Server[]): number {
    const stations = new Set(servers.flatMap((server) => this.#members(server)).map(({ station }) => station));
    return sum([...stations].map(({ limit }) => limit));
  }

  /** `request` is made again, here or elsewhere, for as long as it throws a `ServerFault` and there is hope. */
  async send<Result>(
    server: Server,
    request: (address: Address, refused: Set<string>) => Promise<Result>,
    { rests, retries }: Patience,
    signal?: AbortSignal,
  ): Promise<Result> {
    if (signal) setMaxListeners(0, signal);
    const members = this.#members(server);
    const failures: Failures = new Map();
    for (;;) {
      const { member, visit } = await this.#admit(members, failures, retries, signal);
      const { address, station } = member;
      try {
        const result = await request(address, station.refused);
        station.answered(visit);
        return result;
      } catch (error) {
        if (error instanceof RefusedPrompt) station.answered(visit);
        if (!(error instanceof ServerFault)) throw error;
        station.failed(visit, error, rests, performance.now());
        const count = (failures.get(station)?.count ?? 0) + WEIGHTS[error.kind];
        failures.set(station, { count, fault: error });
      } finally {
        station.leave(visit);
        this.#tell(member, members);
        this.#changes.emit('change');
      }
    }
  }

  #members({ addresses }: Server): Member[] {
    return addresses.map((address) => {
      const station = this.#stations.get(address.url) ?? new Station();
      this.#stations.set(address.url, station);
      station.limitTo(address.limit);
      return { address, station };
    });
  }

  async #admit(members: readonly Member[], failures: Failures, retries: number, signal?: AbortSignal) {
    const failuresAt = ({ station }: Member): number => failures.get(station)?.count ?? 0;
    for (;;) {
      signal?.throwIfAborted();
      const now = performance.now();
      // A request that breaks servers which are well must not go round for ever.
      const hopeful = members.filter((one) => failuresAt(one) <= retries && !one.station.isLost(retries, now));
      if (hopeful.length === 0) throw lossOf(members, failures);
      const isSound = (one: Member): boolean => !one.station.fault && failuresAt(one) === 0;
      const isDoubtful = (one: Member): boolean => failuresAt(one) > 0 || now < one.station.shunnedUntil;
      const [member] = hopeful
        .filter((one) => one.station.isFree(now) && !(isDoubtful(one) && hopeful.some(isSound)))
        .sort((a, b) => load(a) - load(b) || a.station.visits - b.station.visits);
      if (member) return { member, visit: member.station.enter(now) };
      const rests = members.map(({ station }) => station.restsUntil - now).filter((left) => left > 0);
      await this.#change(Math.min(LONGEST_TIMER, ...rests), signal);
    }
  }

  async #change(milliseconds: number, signal?: AbortSignal): Promise<void> {
    const timer = setTimeout(() => this.#changes.emit('change'), milliseconds);
    // The caller throws the signal's own reason.
    await once(this.#changes, 'change', { signal }).catch(() => undefined);
    clearTimeout(timer);
  }

  /** The loss of a model's only server is told by the job's end. */
  #tell({ address: { url }, station }: Member, members: readonly Member[]): void {
    const [{ fault }, last, now] = [station, this.#noticed.get(station), performance.now()];
    if (!fault && last?.isOut) {
      last.isOut = false;
      this.report({ kind: 'notice', message: `The server at ${url} answers again.` });
    }
    if (!fault || last?.isOut || now - (last?.at ?? -Infinity) < NOTICE_INTERVAL) return;
    const hasOthers = members.some((one) => !one.station.fault);
    if (fault.waitSeconds < LONG_REST_SECONDS && (fault.kind === 'busy' || !hasOthers)) return;
    this.#noticed.set(station, { at: now, isOut: true });
    const message = hasOthers
      ? `${fault.message} The others take its work until it answers again.`
      : `The server at ${url} ${fault.what}.`;
    this.report({ kind: 'notice', message });
  }
}

function lossOf(members: readonly Member[], failures: Failures): Error {
  const faults = members.flatMap(({ station }) => station.fault ?? failures.get(station)?.fault ?? []);
  const opening = members.length > 1 ? [`None of the model's ${members.length} servers can be used.`] : [];
  return new Error([...opening, ...faults.map(({ message }) => message)].join(' '));
}
