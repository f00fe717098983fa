// A model as the ways of reading use it: for the likelihood of a reply, and for replies.
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { Model } from '../../../../native/model/model.ts';
import { buildTree } from '../../../../native/model/token-tree.ts';
import { at, sum } from '../../../../native/numbers.ts';
import { BatchRunner } from '../../../../native/train/batch-runner.ts';
import { scoringPlan } from '../../../../native/train/plan.ts';
import { sequenceLosses } from '../../../../native/train/trainer.ts';
import { ChatFormat, type Turn } from '../../chat/chat-format.ts';
import type { Habits } from '../../chat/habits.ts';
import type { Engine } from '../../chat/engine.ts';
import type { LanguageModel } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { openEngine } from '../../context/open-engine.ts';
import type { Route } from '../../context/route.ts';
import type { Compute } from '../../devices/compute.ts';
import { openDevice } from '../../devices/device-tasks.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { ResolvedModel } from '../../models/resolve.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { scoresNatively } from './plan.ts';
import { saveProfile, type Profile } from './profile.ts';

export interface Exchange extends Conversation {
  readonly reply: string;
}

/** A model that is scripted can stand in for one in tests. */
export interface Reader {
  readonly name: string;
  readonly profile: Pick<Profile, 'trial'>;
  /** The requests that a server's model takes at once. One on this machine has none. */
  readonly capacity?: number;
  /** Minus the log-probability of each reply. */
  surprise(exchanges: readonly Exchange[], signal: AbortSignal): Promise<number[]>;
  speaking(habits: Habits): LanguageModel;
  countTokens(text: string): number;
}

/** Exchanges that are scored together share their instructions. */
const PACKING = { treeTokens: 2048 };
/** Less than this many seconds of work say little about the speed. */
const TIMED_SECONDS = 2;

async function openNative(file: string, compute: Compute) {
  const device = await openDevice(compute);
  const plan = scoringPlan(device.info.backend);
  const held: Disposable[] = [device];
  const close = (): void => held.toReversed().forEach((part) => part[Symbol.dispose]());
  try {
    const network = new Model(device, await readGguf(file), plan);
    const runner = new BatchRunner(network, plan);
    held.push(network, runner);
    return { runner, plan: { ...plan, ...PACKING }, close };
  } catch (error) {
    close();
    throw error;
  }
}

/**
 * Likelihoods come from the base, since an adapter for some other job would skew them, and from our own engine where it
 * can hold the model: llama.cpp's binding sorts and copies the whole vocabulary for each token.
 */
export class LocalReader implements Reader, AsyncDisposable {
  #format: ChatFormat;
  readonly #timed = new Map<keyof Profile['rates'], { tokens: number; seconds: number }>();
  #native: Promise<Awaited<ReturnType<typeof openNative>> | undefined> | undefined;

  private constructor(
    private readonly workspace: Workspace,
    readonly model: ResolvedModel,
    readonly profile: Profile,
    readonly compute: Compute,
    public engine: Engine,
  ) {
    this.#format = new ChatFormat(engine.vocabulary, { thinking: 'off' });
  }

  static async open(workspace: Workspace, model: ResolvedModel, profile: Profile, compute: Compute, job: JobContext) {
    return new LocalReader(
      workspace,
      model,
      profile,
      compute,
      await openEngine(workspace, model, compute, undefined, job),
    );
  }

  /** Changes the engine where the route needs another. Without room for our engine's copy, it scores too. */
  async follow(route: Route | undefined, job: JobContext, keepsScorer = true): Promise<void> {
    if (!keepsScorer) {
      (await this.#native)?.close();
      this.#native = Promise.resolve(undefined);
    }
    if (this.engine.adopt(route)) return;
    await this.engine[Symbol.asyncDispose]();
    this.engine = await openEngine(this.workspace, this.model, this.compute, route, job);
    this.#format = new ChatFormat(this.engine.vocabulary, { thinking: 'off' });
  }

  get name(): string {
    return this.model.name;
  }

  countTokens(text: string): number {
    const { vocabulary } = this.engine;
    return vocabulary.encode(vocabulary.quote(text)).length;
  }

  async surprise(exchanges: readonly Exchange[], signal: AbortSignal): Promise<number[]> {
    const { vocabulary } = this.engine;
    // A graphics card may have no room for a second copy.
    const native = await (this.#native ??= scoresNatively(this.profile)
      ? openNative(this.model.file, this.compute).catch(() => undefined)
      : Promise.resolve(undefined));
    const start = performance.now();
    const turns = exchanges.map((exchange): Turn => ({
      prompt: this.#format.prompt(exchange),
      reply: vocabulary.encode(vocabulary.quote(exchange.reply)),
    }));
    const sequences = turns.map(({ prompt, reply }) => ({
      tokens: Int32Array.from([...prompt, ...reply]),
      mask: new Uint8Array(prompt.length + reply.length).fill(1, prompt.length),
    }));
    const surprises = native ? await sequenceLosses(native.runner, sequences, native.plan, signal) : [];
    if (!native) await this.engine.setAdapterStrength(0);
    while (surprises.length < turns.length) {
      signal.throwIfAborted();
      surprises.push(-sum(await this.engine.logProbabilities(at(turns, surprises.length))));
    }
    await this.timed('scoring', buildTree(sequences).tokens.length, start);
    return surprises;
  }

  speaking(habits: Habits, { untrained = false } = {}): LanguageModel {
    return {
      ...this.engine.speaking(habits),
      reply: async (conversation, options) => {
        await this.engine.setAdapterStrength(untrained && this.model.adapterFile ? 0 : 1);
        let firstToken: number | undefined;
        const reply = await this.engine.speaking(habits).reply(conversation, {
          ...options,
          onText(part, text) {
            firstToken ??= performance.now();
            options.onText?.(part, text);
          },
        });
        if (firstToken !== undefined) await this.timed('writing', reply.tokens, firstToken);
        return reply;
      },
    };
  }

  /** Later estimates go by the speed of this work. */
  async timed(work: keyof Profile['rates'], tokens: number, start: number): Promise<void> {
    const before = this.#timed.get(work) ?? { tokens: 0, seconds: 0 };
    const total = { tokens: before.tokens + tokens, seconds: before.seconds + (performance.now() - start) / 1000 };
    this.#timed.set(work, total);
    if (total.seconds < TIMED_SECONDS || total.tokens === 0) return;
    this.profile.rates[work] = total.tokens / total.seconds;
    if (before.seconds < TIMED_SECONDS) await saveProfile(this.workspace, this.profile);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await saveProfile(this.workspace, this.profile);
    (await this.#native)?.close();
    await this.engine[Symbol.asyncDispose]();
  }
}
