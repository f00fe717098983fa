import { nextTokens, type Distribution } from '../generate/next-token.ts';
import type { StoredTensor } from '../ggml/pool.ts';
import type { Tensor } from '../ggml/tensor.ts';
import type { TensorType } from '../ggml/tensor-types.ts';
import { rows } from '../ggml/views.ts';
import type { AttentionTensors } from '../model/attention.ts';
import { atTemperature, declareReadings, logitsOf, predict } from '../model/head.ts';
import type { LiveAdapter } from '../model/live-adapter.ts';
import type { Model } from '../model/model.ts';
import { Passes } from '../model/passes.ts';
import { at, ranges, type Range } from '../numbers.ts';
import { levelOf, refineBudget, type Budgets } from './budgets.ts';
import { Cache } from './cache.ts';
import { periodOf, temperatureFactor } from './dual-chunk.ts';
import { chooseLines, keyGatherer, MOST_KEYS, type Survey } from './lines.ts';
import { GRAPH_SCORES, nextBatch, SPAN_TOKENS, TILE_SCORES, type Pacing, type Sparsity } from './sizes.ts';
import { Span, type Gatherer, type Setting, type Step } from './span.ts';

export interface WindowSettings extends Pacing {
  readonly capacity: number;
  readonly cacheType: TensorType;
  readonly adapter?: LiveAdapter;
  /** Those of earlier readings. Missing lengths are refined on the way, and added. */
  readonly budgets?: Budgets;
  readonly tileScores?: number;
}

export interface ReadOptions {
  readonly signal?: AbortSignal;
  /** The length of the whole prompt, which sets the temperature, where these tokens are only its beginning. */
  readonly promptLength?: number;
  /** Attends to every key even where prefill is sparse. */
  readonly dense?: boolean;
  /** How many tokens are read, counting the finished share of a batch. */
  readonly onProgress?: (tokens: number) => void;
}

const PROBES = 4;
const HEAD_TOKENS = 64;

/** One long sequence in a model: what it has read, and what it expects next. */
export class Window implements Disposable {
  readonly cache: Cache;
  readonly budgets: Budgets;
  /** What the cache holds. Shortening this forgets the rest. */
  readonly tokens: number[] = [];
  /** Scores computed so far in attention, and in choosing where to attend. */
  scores = 0;
  readonly #passes: Passes;
  /** The last layer's output for the latest batch. */
  #latest: { readonly hidden: Tensor; readonly positions: Range } | undefined;

  constructor(
    private readonly model: Model,
    private readonly settings: WindowSettings,
  ) {
    if (settings.capacity > MOST_KEYS) throw new Error(`A window holds at most ${MOST_KEYS} tokens; use fewer.`);
    this.cache = new Cache(model.device, model.config, settings.cacheType, settings.capacity);
    this.budgets = settings.budgets ?? {};
    this.#passes = new Passes(model);
  }

  /** Reads the next batch of a text whose beginning it holds. One that is stopped leaves no trace. */
  async readBatch(text: readonly number[], options: ReadOptions = {}): Promise<void> {
    const { model, settings, cache } = this;
    const { config, rotation, device } = model;
    const { dualChunk, adapter, spanTokens = SPAN_TOKENS } = settings;
    const { signal, promptLength = text.length, onProgress } = options;
    if (text.length > cache.capacity) {
      throw new Error(`The text has ${text.length} tokens and the window holds ${cache.capacity}; shorten it.`);
    }
    const start = this.tokens.length;
    const pacing = options.dense ? { dualChunk, spanTokens } : settings;
    const { length, sparse } = nextBatch(pacing, start, text.length - start);
    const sparsity = sparse ? settings.sparsity : undefined;
    const setting: Setting = {
      ...{ config, rotation, cache, dualChunk },
      factor: temperatureFactor(dualChunk, promptLength) / Math.sqrt(config.headSize),
      tileScores: settings.tileScores ?? TILE_SCORES[device.info.backend === 'cpu' ? 'cpu' : 'gpu'],
    };
    const chunks = ranges(length, spanTokens);
    const spans = chunks.map((chunk) => new Span(setting, { start: start + chunk.start, length: chunk.length }));
    const work = this.#passes.pool('attention');
    const totalOf = (size: number) => work.declare('f32', [size, config.heads * Math.min(length, spanTokens)]);
    const total = { mixed: totalOf(config.headSize), logSum: totalOf(1) };
    const mass = work.declare('f32', [1, cache.capacity]);
    work.commit();

    const tokens = Int32Array.from(text.slice(start, start + length));
    const positions = tokens.map((_, index) => (start + index) % periodOf(dualChunk));
    const batch = { tokens, positions, chunks, blocks: [], adapter, signal };
    this.#latest = undefined;
    const hidden = await this.#passes.inferWith(batch, async (layer, values) => {
      await this.#passes.run(
        batch,
        chunks.map((chunk) => cache.write(layer, values, chunk, start)),
      );
      const choice = sparsity && {
        block: sparsity.block,
        gatherers: await this.#chooseKeys({ setting, sparsity, layer, values, mass, signal }, { start, length }),
      };
      for (const [index, chunk] of chunks.entries()) {
        const own = { query: rows(values.query, chunk), mixed: rows(values.mixed, chunk) };
        await this.#runSteps(at(spans, index).attend(layer, own, total, choice), signal);
      }
      onProgress?.(start + Math.floor((length * (layer + 1)) / config.layers));
    });
    for (const token of tokens) this.tokens.push(token);
    this.#latest = { hidden, positions: { start, length } };
  }

  async read(text: readonly number[], options: ReadOptions = {}): Promise<void> {
    while (this.tokens.length < text.length) await this.readBatch(text, options);
  }

  /** Reads the text, and gives the log-probability of each of its tokens from `first`, of which it must hold none. */
  async score(text: readonly number[], first: number, options: ReadOptions = {}): Promise<number[]> {
    const scored: number[] = [];
    this.#passes.expectKnown(text.slice(first));
    while (this.tokens.length < text.length) {
      await this.readBatch(text, options);
      const { hidden, positions } = this.#lastBatch();
      const from = Math.max(positions.start, first - 1);
      const count = Math.max(0, Math.min(positions.start + positions.length, text.length - 1) - from);
      for (const { start, length } of ranges(count, HEAD_TOKENS)) {
        const targets = Int32Array.from(text.slice(from + start + 1, from + start + 1 + length));
        const states = rows(hidden, { start: from + start - positions.start, length });
        const readings = declareReadings(this.#passes.pool('head'), length);
        await this.#passes.runStage(predict(this.model.head, states, targets, readings).statements, options.signal);
        scored.push(...readings.read());
      }
    }
    return scored;
  }

  /** What follows the token just read. It holds until the next call. */
  async next(temperature = 1): Promise<Distribution> {
    const { hidden, positions } = this.#lastBatch();
    const last = rows(hidden, { start: positions.length - 1, length: 1 });
    const next = nextTokens(logitsOf(atTemperature(this.model.head, temperature), last), this.#passes.pool('head'));
    await this.#passes.runStage(next.statements, undefined);
    return at(next.read(), 0);
  }

  [Symbol.dispose](): void {
    this.#passes[Symbol.dispose]();
    this.cache[Symbol.dispose]();
  }

  #lastBatch() {
    const latest = this.#latest;
    if (latest && latest.positions.start + latest.positions.length === this.tokens.length) return latest;
    throw new Error('The window must read a token before it can say what follows.');
  }

  async #runSteps(steps: Iterable<Step>, signal: AbortSignal | undefined): Promise<void> {
    let [stage, scores]: [Tensor[], number] = [[], 0];
    for (const step of steps) {
      if (scores + step.scores > GRAPH_SCORES) {
        await this.#passes.runStage(stage, signal);
        [stage, scores] = [[], 0];
      }
      stage.push(...step.statements);
      scores += step.scores;
      this.scores += step.scores;
    }
    await this.#passes.runStage(stage, signal);
  }

  /** Each head's lines, from what the batch's last block attends to. */
  async #chooseKeys({ setting, sparsity, layer, values, mass, signal }: Choosing, batch: Range): Promise<Gatherer[]> {
    const { heads } = this.model.config;
    const { block } = sparsity;
    const blocks = batch.length / block;
    const surveyor = (index: number, unclamped: boolean) => {
      const start = batch.start + index * block;
      const span = new Span(setting, { start, length: block }, unclamped);
      const query = rows(values.query, { start: index * block, length: block });
      return async (head: number): Promise<Survey> => {
        await this.#passes.runStage(span.survey(layer, query, head, mass), signal);
        this.scores += block * (start + block);
        return { start, mass: mass.read(new Float32Array(start + block)) };
      };
    };
    const last = surveyor(blocks - 1, true);
    const count = Math.min(PROBES, blocks - 1);
    const probers = Array.from({ length: count }, (_, probe) =>
      surveyor(Math.floor((probe * blocks) / (count + 1)), false),
    );
    const budgets = (this.budgets[levelOf(batch.start)] ??= []);
    const gatherers: Gatherer[] = [];
    for (let head = 0; head < heads; head++) {
      const survey = await last(head);
      let budget = budgets[layer * heads + head];
      if (!budget) {
        const probes: Survey[] = [];
        for (const probe of probers) probes.push(await probe(head));
        budget = budgets[layer * heads + head] = refineBudget(survey, probes, sparsity, sparsity);
      }
      gatherers.push(keyGatherer(chooseLines([survey], budget, sparsity)));
    }
    return gatherers;
  }
}

interface Choosing {
  readonly setting: Setting;
  readonly sparsity: Sparsity;
  readonly layer: number;
  readonly values: AttentionTensors;
  readonly mass: StoredTensor;
  readonly signal?: AbortSignal;
}
