// Who speaks in a distillation. A model is loaded only once it is asked, so runs that are recorded need none.
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { sum } from '../../../../native/numbers.ts';
import { engineBytes } from '../../chat/engine-bytes.ts';
import type { Habits } from '../../chat/habits.ts';
import type { LanguageModel } from '../../chat/language-model.ts';
import type { LlamaEngine } from '../../chat/llama-engine.ts';
import { ServerModel } from '../../chat/server-model.ts';
import { traitsOf } from '../../context/traits.ts';
import type { Compute } from '../../devices/compute.ts';
import { describeFailure } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { ResolvedModel, Speaker } from '../../models/resolve.ts';
import { weightsKey } from '../../rewards/settle.ts';
import { fingerprint } from '../../training/run-store.ts';
import type { Member } from './request.ts';

export interface Cast {
  readonly teacher: Speaker;
  readonly team?: Readonly<Record<Member, Speaker>>;
  readonly rewriter?: Speaker;
}

export const researchersOf = ({ teacher, team }: Cast): Speaker[] => (team ? Object.values(team) : [teacher]);

const weightsOf = (speakers: readonly (Speaker | undefined)[]): ResolvedModel[] => [
  ...new Map(speakers.flatMap((one) => (one && 'file' in one ? [[weightsKey(one), one] as const] : []))).values(),
];

export const castBytes = async (cast: Cast): Promise<number> =>
  sum(await Promise.all(weightsOf([...researchersOf(cast), cast.rewriter]).map(({ file }) => engineBytes(file))));

/** A server does not tell its own. */
export async function shortestContext(cast: Cast): Promise<number> {
  const lengthOf = async ({ file, rope }: ResolvedModel) => (rope ?? traitsOf(await readGguf(file))).trainedLength;
  return Math.min(...(await Promise.all(weightsOf(researchersOf(cast)).map(lengthOf))));
}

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
  readonly #engines = new Map<string, LlamaEngine>();
  readonly #servers = new Map<string, ServerModel>();

  constructor(
    private readonly compute: Compute,
    private readonly context: JobContext,
  ) {}

  /** A grammar makes a local model think in every step, so only a server's own reasoning can be turned on. */
  async of(speaker: Speaker, { callsTools, thinking }: Manner): Promise<LanguageModel> {
    if ('url' in speaker) {
      const key = JSON.stringify([speaker.name, thinking]);
      const server = this.#servers.get(key) ?? new ServerModel(speaker, { thinking: thinking ?? 'off' });
      // A refusal of this ends the job. Any later one is of a single prompt.
      if (!this.#servers.has(key))
        await server.expectAnswer(this.context.signal).catch((cause: unknown) => {
          throw new Error(describeFailure(cause), { cause });
        });
      this.#servers.set(key, server);
      return server;
    }
    const { LlamaEngine } = await import('../../chat/llama-engine.ts');
    const key = weightsKey(speaker);
    const engine = this.#engines.get(key) ?? (await LlamaEngine.open(speaker, this.compute, this.context));
    this.#engines.set(key, engine);
    const strength = !callsTools && speaker.adapterFile && speaker.habits.researcher ? 0 : 1;
    const model = engine.speaking({ thinking: 'off' });
    return {
      ...model,
      async reply(conversation, options) {
        await engine.setAdapterStrength(strength);
        return model.reply(conversation, options);
      },
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const engine of this.#engines.values()) await engine[Symbol.asyncDispose]();
  }
}
