// The models of a job that has several parts to cast. Each is loaded only once it is asked, and only once.
import { sum } from '../../../native/numbers.ts';
import type { Compute } from '../devices/compute.ts';
import { describeFailure } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobQueue } from '../jobs/queue.ts';
import type { ResolvedModel, Speaker } from '../models/resolve.ts';
import { weightsKey } from '../rewards/settle.ts';
import { fingerprint } from '../training/run-store.ts';
import { engineBytes } from './engine-bytes.ts';
import type { Habits } from './habits.ts';
import type { LanguageModel } from './language-model.ts';
import type { LlamaEngine } from './llama-engine.ts';
import type { Server } from './server-address.ts';
import { ServerModel } from './server-model.ts';

export const weightsOf = (speakers: readonly (Speaker | undefined)[]): ResolvedModel[] => [
  ...new Map(speakers.flatMap((one) => (one && 'file' in one ? [[weightsKey(one), one] as const] : []))).values(),
];

export const speakersBytes = async (speakers: readonly (Speaker | undefined)[]): Promise<number> =>
  sum(await Promise.all(weightsOf(speakers).map(({ file }) => engineBytes(file))));

/** The same for the same weights, wherever they lie and whatever they are called. */
export async function identityOf(speaker: Speaker): Promise<unknown> {
  if ('url' in speaker) return [speaker.url, speaker.model];
  return [await fingerprint(speaker.file), speaker.adapterFile && (await fingerprint(speaker.adapterFile))];
}

export interface Manner extends Pick<Habits, 'thinking'> {
  /** An adapter that was trained to call tools would call them in any other job too. */
  readonly callsTools: boolean;
}

export class Voices implements AsyncDisposable {
  readonly #engines = new Map<string, Promise<LlamaEngine>>();
  readonly #servers = new Map<string, Promise<ServerModel>>();
  /** Models on this machine share its cores, and each reads one prompt at a time. */
  readonly #turns = new JobQueue();

  constructor(
    private readonly compute: Compute,
    private readonly context: JobContext,
  ) {}

  /** A grammar makes a local model think in every step, so only a server's own reasoning can be turned on. */
  async of(speaker: Speaker, { callsTools, thinking }: Manner): Promise<LanguageModel> {
    if ('url' in speaker) {
      const key = JSON.stringify([speaker.name, thinking]);
      const server = this.#servers.get(key) ?? this.#reach(speaker, thinking);
      this.#servers.set(key, server);
      return server;
    }
    const key = weightsKey(speaker);
    const opening = this.#engines.get(key) ?? this.#load(speaker);
    this.#engines.set(key, opening);
    const engine = await opening;
    const strength = !callsTools && speaker.adapterFile && speaker.habits.researcher ? 0 : 1;
    const model = engine.speaking({ thinking: 'off' });
    return {
      ...model,
      reply: (conversation, options) =>
        this.#turns.run(async () => {
          await engine.setAdapterStrength(strength);
          return model.reply(conversation, options);
        }, this.context.signal),
    };
  }

  async #reach(server: Server, thinking: Manner['thinking']): Promise<ServerModel> {
    const model = new ServerModel(server, { thinking: thinking ?? 'off' }, this.context);
    // A refusal of this ends the job. Any later one is of a single prompt.
    await model.expectAnswer(this.context.signal).catch((cause: unknown) => {
      throw new Error(describeFailure(cause), { cause });
    });
    return model;
  }

  async #load(model: ResolvedModel): Promise<LlamaEngine> {
    const { LlamaEngine } = await import('./llama-engine.ts');
    const engine = await LlamaEngine.open(model, this.compute, this.context);
    engine.favoursSpeed = true;
    return engine;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const opened of await Promise.allSettled(this.#engines.values()))
      if (opened.status === 'fulfilled') await opened.value[Symbol.asyncDispose]();
  }
}
