import { setImmediate } from 'node:timers/promises';
import { addToRows, assign, getRows, mul } from '../ggml/ops.ts';
import { Pool } from '../ggml/pool.ts';
import { floats, indices, type Tensor } from '../ggml/tensor.ts';
import { rows } from '../ggml/views.ts';
import { logitsOf, logProbability, predict } from '../model/head.ts';
import type { LayerBatch, Stage } from '../model/layer.ts';
import type { LiveAdapter } from '../model/live-adapter.ts';
import type { Model } from '../model/model.ts';
import { attentionBlocks, type Target, type TokenTree } from '../model/token-tree.ts';
import { at, ranges, roundUp } from '../numbers.ts';
import { keptLayerCount, type ExecutionPlan } from './plan.ts';

/** The parts of a model that a pass goes through. */
export type Network = Pick<Model, 'device' | 'config' | 'embedding' | 'layers' | 'head'>;

/** For each sequence, one number a predicted token. */
export type PerToken = readonly ArrayLike<number>[];

type Batch = Omit<LayerBatch, 'input' | 'store' | 'storeLasts'> & { readonly signal?: AbortSignal };

/** Takes token trees through a model, one layer at a time, forward and back. */
export class BatchRunner implements Disposable {
  readonly #pools = new Map<string, Pool>();
  #keptLayers = 0;

  constructor(
    private readonly network: Network,
    private readonly plan: ExecutionPlan,
    private readonly adapter?: LiveAdapter,
  ) {}

  /** The log-probability of each target. */
  async score(tree: TokenTree, signal?: AbortSignal): Promise<Float64Array[]> {
    const batch = this.#batch(tree, signal);
    return this.#predict(batch, await this.#infer(batch));
  }

  /** All logits of all nodes. Only for small trees. */
  async logits(tree: TokenTree): Promise<Float32Array> {
    const logits = logitsOf(this.network.head, await this.#infer(this.#batch(tree)));
    const result = this.#activation('logits', logits.shape[0], logits.shape[1]);
    this.network.device.run([assign(result, logits)]);
    return result.read();
  }

  /** Adds the gradient of -sum(weight * log-probability) to the adapter's. Every loss is a choice of weights. */
  async backward(tree: TokenTree, weigh: (logProbabilities: Float64Array[]) => PerToken, signal?: AbortSignal) {
    const { layers, config } = this.network;
    const batch = this.#batch(tree, signal);
    const size = tree.tokens.length;
    this.#keepLayers(keptLayerCount(this.plan, config, this.adapter?.host.targets ?? [], size));
    const hidden = Array.from({ length: layers.length + 1 }, (_, index) => this.#hidden(index, size));
    const trace = (index: number) => {
      const storeLasts = index < this.#keptLayers;
      const store = this.#pool(storeLasts ? `kept ${index}` : 'passing');
      const pass = at(layers, index)({ ...batch, input: at(hidden, index), store, storeLasts });
      store.commit();
      return pass;
    };

    await this.#embed(batch, at(hidden, 0));
    for (const index of layers.keys()) await this.#run(batch, trace(index).forward(at(hidden, index + 1)));

    const directions = this.#activation('directions', config.width, tree.targets.flat().length);
    const logProbabilities = await this.#predict(batch, at(hidden, layers.length), directions);
    const gradient = await this.#seedGradient(batch, directions, logProbabilities, weigh(logProbabilities));

    for (const index of [...layers.keys()].reverse()) {
      const zeroed = this.#pool('zeroed');
      const stages = trace(index).backward(gradient, zeroed);
      zeroed.commit();
      zeroed.clear();
      await this.#run(batch, stages);
    }
  }

  [Symbol.dispose](): void {
    for (const pool of this.#pools.values()) pool.release();
  }

  #batch(tree: TokenTree, signal?: AbortSignal): Batch {
    const { vocabulary } = this.network.config;
    const outside = (token: number): boolean => token < 0 || token >= vocabulary;
    if (tree.tokens.some(outside) || tree.targets.flat().some(({ token }) => outside(token))) {
      throw new Error(`A token lies outside the model's ${vocabulary} tokens; convert or download the model again.`);
    }
    const chunks = ranges(tree.tokens.length, this.plan.chunkTokens);
    return { tree, chunks, blocks: attentionBlocks(tree, this.plan.blockTokens), adapter: this.adapter, signal };
  }

  /** The named pool, emptied. */
  #pool(name: string): Pool {
    const pool = this.#pools.get(name) ?? new Pool(this.network.device);
    this.#pools.set(name, pool);
    return pool.reset();
  }

  #activation(name: string, width: number, tokens: number) {
    const pool = this.#pool(name);
    const tensor = pool.declare('f32', [width, tokens]);
    pool.commit();
    return tensor;
  }

  #hidden(index: number, tokens: number): Tensor {
    return this.#activation(`hidden ${index}`, this.network.config.width, tokens);
  }

  /** Fewer layers get larger stores; left as they were, those would add up to more than the plan allows. */
  #keepLayers(count: number): void {
    if (count === this.#keptLayers) return;
    for (let index = 0; index < this.#keptLayers; index++) this.#pool(`kept ${index}`).release();
    this.#keptLayers = count;
  }

  /** A small batch's stages make one graph. A large one's run apart, because macOS ends long submissions. */
  async #run({ chunks, signal }: Batch, stages: readonly Stage[]): Promise<void> {
    for (const stage of chunks.length === 1 ? [stages.flat()] : stages) await this.#runStage(stage, signal);
  }

  async #runStage(stage: Stage, signal: AbortSignal | undefined): Promise<void> {
    // Lets a request to stop arrive.
    await setImmediate();
    signal?.throwIfAborted();
    this.network.device.run(stage);
  }

  async #embed(batch: Batch, hidden: Tensor): Promise<void> {
    const stages = batch.chunks.map((chunk) => {
      const tokens = batch.tree.tokens.subarray(chunk.start, chunk.start + chunk.length);
      return [assign(rows(hidden, chunk), getRows(this.network.embedding, indices(tokens)))];
    });
    await this.#run(batch, stages);
  }

  async #infer(batch: Batch): Promise<Tensor> {
    let [input, output] = [this.#hidden(0, batch.tree.tokens.length), this.#hidden(1, batch.tree.tokens.length)];
    await this.#embed(batch, input);
    for (const layer of this.network.layers) {
      const store = this.#pool('passing');
      const pass = layer({ ...batch, input, store, storeLasts: false });
      store.commit();
      await this.#run(batch, pass.forward(output));
      [input, output] = [output, input];
    }
    return input;
  }

  /** Projects onto the vocabulary at the targets only, a slice at a time. */
  async #predict({ tree, signal }: Batch, hidden: Tensor, directions?: Tensor): Promise<Float64Array[]> {
    const targets = tree.targets.flat();
    const all = new Float64Array(targets.length);
    // Even slices, so that none is a sliver that pays for a whole pass over the head.
    const sliceCount = Math.ceil(targets.length / this.plan.headTokens);
    for (const slice of ranges(targets.length, roundUp(targets.length / sliceCount, 4))) {
      const part = targets.slice(slice.start, slice.start + slice.length);
      const pool = this.#pool('readings');
      const declare = () => pool.declare('f32', [part.length]);
      const readings = { targetLogit: declare(), rivalLogit: declare(), rivalShare: declare() };
      pool.commit();
      const states = getRows(hidden, indices(Int32Array.from(part, ({ node }) => node)));
      const tokens = Int32Array.from(part, ({ token }) => token);
      const prediction = predict(this.network.head, states, tokens, readings);
      const keepDirection = directions ? [assign(rows(directions, slice), prediction.direction())] : [];
      await this.#runStage([...prediction.statements, ...keepDirection], signal);
      const [rivalLogits, rivalShares] = [readings.rivalLogit.read(), readings.rivalShare.read()];
      readings.targetLogit.read().forEach((targetLogit, index) => {
        const [rivalLogit, rivalShare] = [at(rivalLogits, index), at(rivalShares, index)];
        all[slice.start + index] = logProbability({ targetLogit, rivalLogit, rivalShare });
      });
    }
    let offset = 0;
    return tree.targets.map(({ length }) => all.subarray(offset, (offset += length)));
  }

  /** The gradient at the last layer's output. */
  async #seedGradient(batch: Batch, directions: Tensor, logProbabilities: PerToken, weights: PerToken) {
    const { tree } = batch;
    const gradient = this.#activation('gradient', this.network.config.width, tree.tokens.length);
    this.#pools.get('gradient')?.clear();
    const factors = tree.targets.flatMap((targets, sequence) =>
      targets.map(
        (_, index) => -at(at(weights, sequence), index) * Math.expm1(at(at(logProbabilities, sequence), index)),
      ),
    );
    const targets = tree.targets.flat();
    const stages = roundsOfDistinctNodes(targets)
      .flatMap((round) =>
        ranges(round.length, this.plan.chunkTokens).map((r) => round.slice(r.start, r.start + r.length)),
      )
      .map((group) => {
        const sizes = Float32Array.from(group, (target) => at(factors, target));
        const nodes = Int32Array.from(group, (target) => at(targets, target).node);
        const scaled = mul(getRows(directions, indices(Int32Array.from(group))), floats(sizes, [1, group.length]));
        return [addToRows(gradient, indices(nodes), scaled)];
      });
    await this.#run(batch, stages);
    return gradient;
  }
}

/** Where sequences part, one node predicts several tokens; one write can hold each node only once. */
function roundsOfDistinctNodes(targets: readonly Target[]): number[][] {
  const rounds: number[][] = [];
  const uses = new Map<number, number>();
  targets.forEach(({ node }, index) => {
    const round = uses.get(node) ?? 0;
    uses.set(node, round + 1);
    (rounds[round] ??= []).push(index);
  });
  return rounds;
}
