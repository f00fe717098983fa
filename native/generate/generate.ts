// Batched decoding on the adapter that is being trained. Replies are branches of one tree, so a prompt is read once,
// and so is whatever several replies begin with.
import { getRows } from '../ggml/ops.ts';
import { indices, type Tensor } from '../ggml/tensor.ts';
import { byteSize, type TensorType } from '../ggml/tensor-types.ts';
import type { ModelConfig } from '../model/config.ts';
import { atTemperature, logitsOf } from '../model/head.ts';
import type { LiveAdapter, Loras } from '../model/live-adapter.ts';
import { Passes, type Network } from '../model/passes.ts';
import { at, commonPrefixLength, NonFiniteError, ranges, roundUp, sum, type Range } from '../numbers.ts';
import { OpenCall, type Call, type Decoding, type Request } from './call.ts';
import { GrowingTree } from './growing-tree.ts';
import { nextTokens, type Distribution } from './next-token.ts';
import { CACHE_MULTIPLE, RecordedStep } from './recorded-step.ts';

/** How decoding is cut up. It decides speed and memory, and changes probabilities only by rounding. */
export interface DecodingPlan {
  readonly chunkTokens: number;
  readonly blockTokens: number;
  /** Requests that might need more are answered in several waves. */
  readonly cacheTokens: number;
}

/** Whose next tokens are worked out at once. */
const DISTRIBUTIONS = 64;

/** More would make too long a submission of a whole model. */
const MOST_RECORDED = 128;

/** Half precision is finer than any weights but full-precision ones. */
const cacheType = (weights: TensorType): TensorType => (weights === 'f32' ? 'f32' : 'f16');

export const cacheBytesPerToken = ({ layers, keyHeads, headSize }: ModelConfig, weights: TensorType): number =>
  2 * layers * byteSize(cacheType(weights), [keyHeads * headSize]);

/** The stored probabilities, and the logits and two more of their size on the way. */
export const distributionBytes = ({ vocabulary }: ModelConfig, replies: number): number =>
  4 * byteSize('f32', [vocabulary, Math.min(DISTRIBUTIONS, replies)]);

type Size = Pick<Request, 'prompt' | 'maxNewTokens'>;

/** Consecutive requests whose cache fits however long their replies get. One that cannot fit goes alone. */
export function wavesOf<One extends Size>(requests: readonly One[], cacheTokens: number) {
  const waves: { requests: One[]; tokens: number }[] = [];
  for (const request of requests) {
    const wave = waves.at(-1);
    const alone = request.prompt.length + request.maxNewTokens - 1;
    const added = alone - commonPrefixLength(request.prompt, wave?.requests.at(-1)?.prompt ?? []);
    if (wave && wave.tokens + added <= cacheTokens) {
      wave.requests.push(request);
      wave.tokens += added;
    } else waves.push({ requests: [request], tokens: alone });
  }
  return waves;
}

export interface Policy {
  readonly network: Network;
  readonly adapter?: LiveAdapter;
  readonly plan: DecodingPlan;
}

export interface GenerateOptions extends Decoding {
  readonly signal?: AbortSignal;
  /** Hears how many calls are over. */
  readonly onProgress?: (done: number) => void;
}

class Wave implements Disposable {
  readonly #tree = new GrowingTree();
  readonly #caches: { key: Tensor; value: Tensor }[];
  readonly #adapter: Loras | undefined;
  #step: RecordedStep | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly passes: Passes,
    private readonly options: GenerateOptions,
    private readonly cacheTokens: number,
  ) {
    const { config, embedding, layers } = policy.network;
    this.#adapter = policy.adapter?.prepared(passes.pool('adapter'));
    const shape = [config.keyHeads * config.headSize, roundUp(cacheTokens, CACHE_MULTIPLE)];
    // A buffer for each layer keeps every one below the devices' limits.
    this.#caches = layers.map((_, index) => {
      const pool = passes.pool(`cache ${index}`);
      const declare = () => pool.declare(cacheType(embedding.type), shape);
      const cache = { key: declare(), value: declare() };
      pool.commit();
      // A mask does not hide a key that is not a number.
      pool.clear();
      return cache;
    });
  }

  hasRoomFor(requests: readonly Request[]): boolean {
    const added = requests.map(({ prompt, maxNewTokens }) => prompt.length - this.#tree.held(prompt) + maxNewTokens);
    return this.#tree.tokens.length + sum(added) <= this.cacheTokens;
  }

  async answer(requests: readonly Request[], onProgress: (done: number) => void): Promise<Call[]> {
    const calls = requests.map((request) => new OpenCall(request));
    const promptEnds = new Map<Int32Array, number>();
    let open = calls.map((call) => {
      const { prompt } = call.request;
      const tip = promptEnds.get(prompt) ?? this.#tree.add(-1, prompt);
      promptEnds.set(prompt, tip);
      return { call, tip };
    });
    while (open.length > 0) {
      const unread = new Map<OpenCall, number[]>();
      const writers = new Map<number, OpenCall[]>();
      for (const { call, tip } of open) writers.set(tip, [...(writers.get(tip) ?? []), call]);
      await this.#read([...writers.keys()], (tip, distribution) => {
        for (const call of writers.get(tip) ?? []) unread.set(call, call.write(distribution, this.options));
      });
      open = open.flatMap(({ call, tip }) => {
        const tokens = unread.get(call) ?? [];
        return tokens.length > 0 ? [{ call, tip: this.#tree.add(tip, tokens) }] : [];
      });
      onProgress(calls.length - open.length);
    }
    return calls.map((call) => call.close());
  }

  [Symbol.dispose](): void {
    this.#step?.[Symbol.dispose]();
    this.#step = undefined;
  }

  /** Reads the tree's new nodes into the cache, and tells what follows each of the tips among them. */
  async #read(tips: readonly number[], use: (tip: number, distribution: Distribution) => void): Promise<void> {
    const { passes, policy, options } = this;
    const head = atTemperature(policy.network.head, options.temperature || 1);
    const unread = this.#tree.takeUnread();
    for (const chunk of ranges(unread.length, policy.plan.chunkTokens)) {
      const start = unread.start + chunk.start;
      const within = tips.filter((tip) => tip >= start && tip < start + chunk.length);
      const isStep = within.length === unread.length && within.length <= MOST_RECORDED;
      const hidden = await this.#throughLayers({ start, length: chunk.length }, isStep);
      for (const slice of ranges(within.length, DISTRIBUTIONS)) {
        const nodes = within.slice(slice.start, slice.start + slice.length);
        const states = getRows(hidden, indices(Int32Array.from(nodes, (node) => node - start)));
        const next = nextTokens(logitsOf(head, states), passes.pool('distributions'));
        await passes.runStage(next.statements, options.signal);
        for (const [index, distribution] of next.read().entries()) {
          if (!Number.isFinite(distribution.entropy)) throw new NonFiniteError('A probability is not a number.');
          use(at(nodes, index), distribution);
        }
      }
    }
  }

  async #throughLayers(nodes: Range, isStep: boolean): Promise<Tensor> {
    const { start, length } = nodes;
    const { network, plan } = this.policy;
    const { device, config } = network;
    const isWhole = isStep && !device.cpuShortcuts && device.hasFlashAttention(config.headSize);
    const batch = {
      tokens: Int32Array.from(this.#tree.tokens.slice(start, start + length)),
      positions: Int32Array.from(this.#tree.positions.slice(start, start + length)),
      chunks: [{ start: 0, length }],
      blocks: isWhole ? [this.#tree.wholeBlock(nodes)] : this.#tree.blocks(nodes, plan.blockTokens),
      cacheStart: start,
      adapter: this.#adapter,
      signal: this.options.signal,
    };
    if (!isStep) return await this.passes.infer(batch, this.#caches);
    this.passes.expectKnown(batch.tokens);
    if (!this.#step?.fits(batch)) this[Symbol.dispose]();
    this.#step ??= new RecordedStep(network, this.passes.pool('step'), batch, this.#caches);
    return this.#step.run(batch);
  }
}

/** Answers round after round of requests. With `remembers`, what a prompt repeats of earlier calls is not read again. */
export class Decoder implements Disposable {
  #passes: Passes | undefined;
  #wave: Wave | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly options: GenerateOptions,
    private readonly remembers = false,
  ) {}

  /** In order. Requests with one prompt should stand together. */
  async answer(requests: readonly Request[]): Promise<Call[]> {
    const { policy, options, remembers } = this;
    if (requests.some(({ prompt, maxNewTokens }) => prompt.length === 0 || !(maxNewTokens >= 1))) {
      throw new RangeError('A request needs a prompt, and room for a token.');
    }
    const passes = (this.#passes ??= new Passes(policy.network));
    const calls: Call[] = [];
    for (const wave of wavesOf(requests, policy.plan.cacheTokens)) {
      const onProgress = (done: number): void => options.onProgress?.(calls.length + done);
      if (!remembers || !this.#wave?.hasRoomFor(wave.requests)) {
        const cacheTokens = Math.max(wave.tokens, remembers ? policy.plan.cacheTokens : 0);
        this.#wave?.[Symbol.dispose]();
        this.#wave = new Wave(policy, passes, options, cacheTokens);
      }
      calls.push(...(await this.#wave.answer(wave.requests, onProgress)));
    }
    policy.network.device.verify();
    return calls;
  }

  /** Gives up its memory until the next round. */
  [Symbol.dispose](): void {
    this.#wave?.[Symbol.dispose]();
    this.#passes?.[Symbol.dispose]();
    [this.#passes, this.#wave] = [undefined, undefined];
  }
}

export async function generate(policy: Policy, requests: readonly Request[], options: GenerateOptions) {
  using decoder = new Decoder(policy, options);
  return await decoder.answer(requests);
}
