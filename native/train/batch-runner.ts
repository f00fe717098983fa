import { addToRows, assign, getRows, mul } from '../ggml/ops.ts';
import { floats, indices, type Tensor } from '../ggml/tensor.ts';
import { rows } from '../ggml/views.ts';
import { atTemperature, declareReadings, logitsOf, predict } from '../model/head.ts';
import type { LiveAdapter } from '../model/live-adapter.ts';
import { Passes, type Batch, type Network } from '../model/passes.ts';
import { attentionBlocks, type Target, type TokenTree } from '../model/token-tree.ts';
import { at, ranges, roundUp } from '../numbers.ts';
import { keptLayerCount, type ExecutionPlan } from './plan.ts';

/** For each sequence, one number a predicted token. */
export type PerToken = readonly ArrayLike<number>[];

export interface PassOptions {
  /** Divides the logits. */
  readonly temperature?: number;
  readonly signal?: AbortSignal;
}

export interface ScoreOptions extends PassOptions {
  readonly adapterOff?: boolean;
}

type TreeBatch = Batch & PassOptions & { readonly tree: TokenTree };

/** Takes token trees through a model, one layer at a time, forward and back. */
export class BatchRunner implements Disposable {
  readonly #passes: Passes;
  #keptLayers = 0;

  constructor(
    private readonly network: Network,
    private readonly plan: ExecutionPlan,
    private readonly adapter?: LiveAdapter,
  ) {
    this.#passes = new Passes(network);
  }

  /** The log-probability of each target. */
  async score(tree: TokenTree, options: ScoreOptions = {}): Promise<Float64Array[]> {
    const batch = this.#batch(tree, options);
    return this.#predict(batch, await this.#passes.infer(batch));
  }

  /** All logits of all nodes. Only for small trees. */
  async logits(tree: TokenTree): Promise<Float32Array> {
    const logits = logitsOf(this.network.head, await this.#passes.infer(this.#batch(tree, {})));
    const result = this.#passes.activation('logits', logits.shape[0], logits.shape[1]);
    this.network.device.run([assign(result, logits)]);
    return result.read();
  }

  /** Adds the gradient of -sum(weight * log-probability) to the adapter's. Every loss is a choice of weights. */
  async backward(tree: TokenTree, weigh: (logProbabilities: Float64Array[]) => PerToken, options: PassOptions = {}) {
    const { layers, config } = this.network;
    const batch = this.#batch(tree, options);
    const size = tree.tokens.length;
    this.#keepLayers(keptLayerCount(this.plan, config, this.adapter?.host.targets ?? [], size));
    const hidden = Array.from({ length: layers.length + 1 }, (_, index) => this.#passes.hidden(index, size));
    const inputs = { ...this.#passes.inputsOf(batch), adapter: batch.adapter };
    const trace = (index: number) => {
      const storeLasts = index < this.#keptLayers;
      const store = this.#passes.pool(storeLasts ? `kept ${index}` : 'passing');
      const pass = at(layers, index)({ ...inputs, input: at(hidden, index), store, storeLasts });
      store.commit();
      return pass;
    };

    await this.#passes.embed(batch, at(hidden, 0));
    for (const index of layers.keys()) await this.#passes.run(batch, trace(index).forward(at(hidden, index + 1)));

    const directions = this.#passes.activation('directions', config.width, tree.targets.flat().length);
    const logProbabilities = await this.#predict(batch, at(hidden, layers.length), directions);
    const gradient = await this.#seedGradient(batch, directions, logProbabilities, weigh(logProbabilities));

    for (const index of [...layers.keys()].reverse()) {
      const zeroed = this.#passes.pool('zeroed');
      const stages = trace(index).backward(gradient, zeroed);
      zeroed.commit();
      zeroed.clear();
      await this.#passes.run(batch, stages);
    }
  }

  [Symbol.dispose](): void {
    this.#passes[Symbol.dispose]();
  }

  #batch(tree: TokenTree, { temperature, signal, adapterOff }: ScoreOptions): TreeBatch {
    const { tokens, positions } = tree;
    this.#passes.expectKnown(tree.targets.flat().map(({ token }) => token));
    const chunks = ranges(tokens.length, this.plan.chunkTokens);
    const blocks = attentionBlocks(tree, this.plan.blockTokens);
    const adapter = adapterOff ? undefined : this.adapter;
    return { tree, tokens, positions, chunks, blocks, adapter, temperature, signal };
  }

  /** Fewer layers get larger stores; left as they were, those would add up to more than the plan allows. */
  #keepLayers(count: number): void {
    if (count === this.#keptLayers) return;
    for (let index = 0; index < this.#keptLayers; index++) this.#passes.pool(`kept ${index}`).release();
    this.#keptLayers = count;
  }

  /** Projects onto the vocabulary at the targets only, a slice at a time. */
  async #predict(
    { tree, signal, temperature = 1 }: TreeBatch,
    hidden: Tensor,
    directions?: Tensor,
  ): Promise<Float64Array[]> {
    const targets = tree.targets.flat();
    const all = new Float64Array(targets.length);
    // Even slices, so that none is a sliver that pays for a whole pass over the head.
    const sliceCount = Math.ceil(targets.length / this.plan.headTokens);
    for (const slice of ranges(targets.length, roundUp(targets.length / sliceCount, 4))) {
      const part = targets.slice(slice.start, slice.start + slice.length);
      const readings = declareReadings(this.#passes.pool('readings'), part.length);
      const states = getRows(hidden, indices(Int32Array.from(part, ({ node }) => node)));
      const tokens = Int32Array.from(part, ({ token }) => token);
      const prediction = predict(atTemperature(this.network.head, temperature), states, tokens, readings);
      const keepDirection = directions ? [assign(rows(directions, slice), prediction.direction())] : [];
      await this.#passes.runStage([...prediction.statements, ...keepDirection], signal);
      all.set(readings.read(), slice.start);
    }
    let offset = 0;
    return tree.targets.map(({ length }) => all.subarray(offset, (offset += length)));
  }

  /** The gradient at the last layer's output. */
  async #seedGradient(batch: TreeBatch, directions: Tensor, logProbabilities: PerToken, weights: PerToken) {
    const { tree } = batch;
    const gradient = this.#passes.activation('gradient', this.network.config.width, tree.tokens.length, {
      zeroed: true,
    });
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
    await this.#passes.run(batch, stages);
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
