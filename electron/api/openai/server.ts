import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { z } from 'zod';
import { describeFailure, UsageError } from '../../lab/errors.ts';
import { JobQueue } from '../../lab/jobs/queue.ts';
import { ModelHost } from '../../lab/serving/model-host.ts';
import type { Offer } from '../../lab/serving/offers.ts';
import { DEFAULT_SERVING, newKey, readServing, saveServing, ServingSettings } from '../../lab/serving/settings.ts';
import type { Workspace } from '../../lab/workspace/workspace.ts';
import { listen, LOOPBACK, type Listener } from '../listener.ts';
import { answer } from './endpoint.ts';
import { RequestLog, type Traffic } from './request-log.ts';

const EVERY_ADDRESS = '0.0.0.0';

export const ServingChange = z
  .strictObject({ ...ServingSettings.shape, keepKey: z.boolean(), renewKey: z.literal(true) })
  .partial();

export interface ServingStatus extends ServingSettings, Traffic {
  /** Where clients find it. None while it is off. */
  readonly urls: string[];
  readonly key: string;
  readonly keepKey: boolean;
  /** `whetstone serve` set it up, and the page cannot change that. */
  readonly byCommand: boolean;
  /** Why it is not on, as it was left. */
  readonly failure?: string;
  readonly models: Offer[];
}

function urlsAt(host: string, port: number): string[] {
  const others = (): string[] =>
    Object.values(networkInterfaces())
      .flatMap((addresses) => addresses ?? [])
      .flatMap(({ family, internal, address }) => (family === 'IPv4' && !internal ? [address] : []));
  const hosts = host === EVERY_ADDRESS || host === '::' ? [LOOPBACK, ...others()] : [host];
  return hosts.map((one) => `http://${isIPv6(one) ? `[${one}]` : one}:${port}/v1`);
}

/** The OpenAI-compatible API of one service: its key, where it listens, and what it has served. */
export class OpenAiServer {
  readonly host: ModelHost;
  readonly #log: RequestLog;
  #settings: ServingSettings = DEFAULT_SERVING;
  #key = newKey();
  #keepKey = false;
  #byCommand = false;
  #failure: string | undefined;
  #listener: Listener | undefined;
  #urls: string[] = [];
  readonly #changes = new JobQueue();

  constructor(
    private readonly workspace: Workspace,
    onBusy: (busy: boolean) => void,
  ) {
    this.host = new ModelHost(workspace);
    this.#log = new RequestLog(onBusy);
  }

  /** For a listener of someone else's, on loopback, whose own token opens the API too. */
  answer(request: IncomingMessage, response: ServerResponse, token: string): Promise<void> {
    return this.#answer(request, response, { keys: [this.#key, token], anyHost: false });
  }

  /** Serves as a command line says, and leaves the app's switch as it is. Without a `host`, `port` is already served. */
  async startForCommand(options: { host?: string; port: number; origins: string[]; keepKey: boolean }) {
    const { host, port, origins, keepKey } = options;
    this.#key = process.env.WHETSTONE_SERVE_KEY || (keepKey ? await this.#keptKey() : this.#key);
    [this.#settings, this.#keepKey, this.#byCommand] = [{ on: true, port, network: !!host, origins }, keepKey, true];
    if (host) await this.#listen(host, port);
    else this.#urls = urlsAt(LOOPBACK, port);
    return { urls: this.#urls, key: this.#key };
  }

  /** Puts the app's switch as it was left. */
  resume(): Promise<void> {
    return this.#inTurn(async () => {
      try {
        const { key, ...settings } = await readServing(this.workspace);
        [this.#settings, this.#key, this.#keepKey] = [{ ...settings, on: false }, key ?? this.#key, key !== undefined];
        await this.#apply(settings);
      } catch (error) {
        this.#failure = describeFailure(error);
      }
    });
  }

  async change({ keepKey, renewKey, ...changes }: z.infer<typeof ServingChange>): Promise<ServingStatus> {
    if (this.#byCommand) throw new UsageError('"whetstone serve" started this server; change its options there.');
    await this.#inTurn(async () => {
      this.#failure = undefined;
      await this.#apply({ ...this.#settings, ...changes });
      if (renewKey) this.#key = newKey();
      this.#keepKey = keepKey ?? this.#keepKey;
      await saveServing(this.workspace, { ...this.#settings, key: this.#keepKey ? this.#key : undefined });
    });
    return this.status();
  }

  async status(): Promise<ServingStatus> {
    const models = await this.host.offers();
    return this.#inTurn(() =>
      Promise.resolve({
        ...{ ...this.#settings, ...this.#log.traffic, models, urls: this.#urls },
        ...{ key: this.#key, keepKey: this.#keepKey, byCommand: this.#byCommand, failure: this.#failure },
      }),
    );
  }

  /** Drops every client, and frees the models' memory. */
  async close(): Promise<void> {
    this.#listener?.close();
    [this.#listener, this.#urls, this.#settings] = [undefined, [], { ...this.#settings, on: false }];
    await this.host.close();
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#changes.run(work, new AbortController().signal);
  }

  async #keptKey(): Promise<string> {
    const record = await readServing(this.workspace);
    if (!record.key) await saveServing(this.workspace, { ...record, key: this.#key });
    return record.key ?? this.#key;
  }

  /** If it cannot listen there, it is left off. */
  async #apply(wanted: ServingSettings): Promise<void> {
    const { on, port, network } = this.#settings;
    if (wanted.on !== on || wanted.port !== port || wanted.network !== network) {
      await this.close();
      this.#settings = { ...wanted, on: false };
      if (wanted.on) await this.#listen(wanted.network ? EVERY_ADDRESS : LOOPBACK, wanted.port);
    }
    this.#settings = wanted;
  }

  async #listen(host: string, port: number): Promise<void> {
    this.#listener = await listen(host, port, (request, response) =>
      this.#answer(request, response, { keys: [this.#key], anyHost: host !== LOOPBACK }),
    );
    this.#urls = urlsAt(host, this.#listener.port);
  }

  #answer(request: IncomingMessage, response: ServerResponse, access: { keys: string[]; anyHost: boolean }) {
    const { origins } = this.#settings;
    return answer(request, response, { host: this.host, log: this.#log, access: { ...access, origins } });
  }
}
