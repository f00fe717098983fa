import { setImmediate } from 'node:timers/promises';
import { assign, getRows } from '../ggml/ops.ts';
import { Pool, type StoredTensor } from '../ggml/pool.ts';
import { indices, type Tensor } from '../ggml/tensor.ts';
import { rows } from '../ggml/views.ts';
import type { AttentionTensors } from './attention.ts';
import type { LayerBatch, LayerCache, LayerPass, Stage } from './layer.ts';
import type { Model } from './model.ts';

/** The parts of a model that a pass goes through. */
export type Network = Pick<Model, 'device' | 'config' | 'embedding' | 'layers' | 'head'>;

export type Batch = Omit<LayerBatch, 'input' | 'store' | 'storeLasts' | 'cache'> & {
  readonly tokens: Int32Array;
  readonly signal?: AbortSignal;
};

/** Takes batches through a network, and keeps the buffers from one batch to the next. */
export class Passes implements Disposable {
  readonly #pools = new Map<string, Pool>();

  constructor(private readonly network: Network) {}

  /** The named pool, emptied. */
  pool(name: string): Pool {
    const pool = this.#pools.get(name) ?? new Pool(this.network.device);
    this.#pools.set(name, pool);
    return pool.reset();
  }

  activation(name: string, width: number, tokens: number, { zeroed = false } = {}): StoredTensor {
    const pool = this.pool(name);
    const tensor = pool.declare('f32', [width, tokens]);
    pool.commit();
    if (zeroed) pool.clear();
    return tensor;
  }

  hidden(index: number, tokens: number): Tensor {
    return this.activation(`hidden ${index}`, this.network.config.width, tokens);
  }

  expectKnown(tokens: Iterable<number>): void {
    const { vocabulary } = this.network.config;
    for (const token of tokens) {
      if (token >= 0 && token < vocabulary) continue;
      throw new Error(`A token lies outside the model's ${vocabulary} tokens; convert or download the model again.`);
    }
  }

  /** A small batch's stages make one graph. A large one's run apart, because macOS ends long submissions. */
  async run({ chunks, signal }: Batch, stages: readonly Stage[]): Promise<void> {
    for (const stage of chunks.length === 1 ? [stages.flat()] : stages) await this.runStage(stage, signal);
  }

  async runStage(stage: Stage, signal: AbortSignal | undefined): Promise<void> {
    // Lets a request to stop arrive.
    await setImmediate();
    signal?.throwIfAborted();
    this.network.device.run(stage);
  }

  async embed(batch: Batch, hidden: Tensor): Promise<void> {
    this.expectKnown(batch.tokens);
    const stages = batch.chunks.map((chunk) => {
      const tokens = batch.tokens.subarray(chunk.start, chunk.start + chunk.length);
      return [assign(rows(hidden, chunk), getRows(this.network.embedding, indices(tokens)))];
    });
    await this.run(batch, stages);
  }

  /** The last layer's output, with nothing kept for a backward pass. */
  infer(batch: Batch, caches?: readonly LayerCache[]): Promise<Tensor> {
    return this.#throughLayers(batch, caches, (pass, output) => this.run(batch, pass.forward(output)));
  }

  /** The same, with another attention than the layers' own. */
  inferWith(batch: Batch, attend: (layer: number, values: AttentionTensors) => Promise<void>): Promise<Tensor> {
    return this.#throughLayers(batch, undefined, async ({ aroundAttention }, output, layer) => {
      await this.run(batch, aroundAttention.before());
      await attend(layer, aroundAttention.values);
      await this.run(batch, aroundAttention.after(output));
    });
  }

  [Symbol.dispose](): void {
    for (const pool of this.#pools.values()) pool.release();
  }

  async #throughLayers(
    batch: Batch,
    caches: readonly LayerCache[] | undefined,
    forward: (pass: LayerPass, output: Tensor, layer: number) => Promise<void>,
  ): Promise<Tensor> {
    let [input, output] = [this.hidden(0, batch.tokens.length), this.hidden(1, batch.tokens.length)];
    await this.embed(batch, input);
    for (const [index, layer] of this.network.layers.entries()) {
      const store = this.pool('passing');
      const pass = layer({ ...batch, input, store, storeLasts: false, cache: caches?.[index] });
      store.commit();
      await forward(pass, output, index);
      [input, output] = [output, input];
    }
    return input;
  }
}
