import { randomInt } from 'node:crypto';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { asRead } from '../../../native/ggml/gguf-writer.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { LiveAdapter } from '../../../native/model/live-adapter.ts';
import { Model } from '../../../native/model/model.ts';
import { commonPrefixLength } from '../../../native/numbers.ts';
import { seededRandom } from '../../../native/random.ts';
import { restoreWindow, saveWindow } from '../../../native/window/saved-cache.ts';
import { Window } from '../../../native/window/window.ts';
import type { Turn } from '../chat/chat-format.ts';
import { Engine, type Drawing, type Watching } from '../chat/engine.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import type { JobContext } from '../jobs/events.ts';
import { claimMemory } from '../jobs/memory-budget.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { pacingOf, windowBytes, withSpare } from './costs.ts';
import { keptBudgets } from './kept-budgets.ts';
import { positionSettings } from './positions.ts';
import { readsAlike, type Route } from './route.ts';
import { retuned, traitsOf } from './traits.ts';

/** A prompt's last tokens hold its question, which must be able to look anywhere. */
const DENSE_ENDING = 256;

/** A model and its adapter in our own engine, which has dual chunk attention and sparse prefill. */
export class WindowEngine extends Engine {
  #open: { readonly window: Window; readonly adapter?: LiveAdapter; readonly strength: number };
  /** The length given to `restore`. */
  #promptLength = 0;

  private constructor(
    vocabulary: Vocabulary,
    route: Route,
    private readonly openWindow: (strength: number) => { window: Window; adapter?: LiveAdapter; strength: number },
    private readonly keepBudgets: () => Promise<void>,
    private readonly release: () => Promise<void>,
  ) {
    super(vocabulary, route);
    this.#open = openWindow(1);
  }

  /** Waits for its share of the memory budget, and takes all of it at once. */
  static async open(workspace: Workspace, model: ResolvedModel, compute: Compute, route: Route, job?: JobContext) {
    const base = await readGguf(model.file);
    const weights = { ...base, metadata: { ...base.metadata, ...asRead(positionSettings(base, model.rope, route)) } };
    const traits = retuned(traitsOf(base), model.rope);
    const held: (Disposable | AsyncDisposable)[] = [];
    const hold = <Part extends (typeof held)[number]>(part: Part): Part => (held.unshift(part), part);
    const release = async (): Promise<void> => {
      for (const part of held.splice(0)) {
        await using _part = part;
      }
    };
    try {
      const device = hold(await openDevice(compute));
      hold(await claimMemory(model.name, windowBytes(traits, route, device.info.backend !== 'cpu'), job));
      const vocabulary = hold(await Vocabulary.open(model.file, compute));
      const network = hold(new Model(device, weights, { transposedCopies: false }));
      const host = model.adapterFile && decodeAdapter(device.ggml, await readGguf(model.adapterFile), weights);
      const { budgets, keep } = await keptBudgets(workspace, model, route);
      const settings = { ...pacingOf(traits, route), capacity: withSpare(route.capacity), cacheType: route.kvType };
      const openWindow = (strength: number) => {
        const adapter = host && strength !== 0 ? new LiveAdapter(device, host, strength) : undefined;
        return { strength, adapter, window: new Window(network, { ...settings, adapter, budgets }) };
      };
      return new WindowEngine(vocabulary, route, openWindow, keep, release);
    } catch (error) {
      await release();
      throw error;
    }
  }

  adopt(route: Route | undefined): boolean {
    const fits =
      route !== undefined && readsAlike(route, this.route) && route.capacity <= this.#open.window.cache.capacity;
    if (fits) this.route = route;
    return fits;
  }

  setAdapterStrength(strength: number): Promise<void> {
    if (strength !== this.#open.strength) {
      this.#closeWindow();
      this.#open = this.openWindow(strength);
    }
    return Promise.resolve();
  }

  logProbabilities({ prompt, reply }: Turn): Promise<number[]> {
    return this.#rewound(prompt.slice(0, -1)).score([...prompt, ...reply], prompt.length);
  }

  async restore(tokens: readonly number[], length: number, stateFile?: string): Promise<number> {
    this.#promptLength = length;
    if (stateFile) await restoreWindow(this.#open.window, stateFile, tokens);
    return this.#rewound(tokens).tokens.length;
  }

  async readOn(tokens: readonly number[], { signal, onRead }: Watching = {}): Promise<number> {
    const { window } = this.#open;
    const onProgress = (done: number) => onRead?.(done, tokens.length);
    await window.readBatch(tokens, { signal, onProgress, promptLength: this.#promptLength });
    return window.tokens.length;
  }

  /** Budgets are kept only here, from a user's documents: a test's repeated filler would make them too small. */
  async save(stateFile: string): Promise<void> {
    await saveWindow(this.#open.window, stateFile);
    if (this.route?.sparse) await this.keepBudgets();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closeWindow();
    await this.release();
  }

  protected async *continuation(prompt: readonly number[], drawing: Drawing, { signal, onRead }: Watching) {
    const { temperature, topP, topK, seed = randomInt(2 ** 31) } = drawing;
    const [text, random] = [[...prompt], seededRandom(seed, prompt.length)];
    const window = this.#rewound(prompt.slice(0, -1));
    const reading = { signal, promptLength: text.length, onProgress: (done: number) => onRead?.(done, prompt.length) };
    await window.read(text.slice(0, -DENSE_ENDING), reading);
    await window.read(text, { ...reading, dense: true });
    for (;;) {
      const next = await window.next(temperature || 1);
      const { token } = temperature ? next.draw(random, topP, topK || undefined) : next.likeliest();
      yield token;
      text.push(token);
      await window.read(text, { signal, dense: true });
    }
  }

  /** The window, holding no more than it shares with these tokens. */
  #rewound(tokens: readonly number[]): Window {
    const { window } = this.#open;
    window.tokens.length = commonPrefixLength(window.tokens, tokens);
    return window;
  }

  #closeWindow(): void {
    this.#open.window[Symbol.dispose]();
    this.#open.adapter?.[Symbol.dispose]();
  }
}
