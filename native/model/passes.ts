import { setImmediate } from 'node:timers/promises';
import { getRows, store } from '../ggml/ops.ts';
import { Pool, type StoredTensor } from '../ggml/pool.ts';
import { indices, input, type Tensor } from '../ggml/tensor.ts';
import { rows } from '../ggml/views.ts';
import { sum } from '../numbers.ts';
import type { AttentionTensors } from './attention.ts';
import { batchInputs, type BatchInputs, type BatchLayout } from './batch-inputs.ts';
import type { LayerBatch, LayerCache, LayerPass, Stage } from './layer.ts';
import type { Model } from './model.ts';

/** The parts of a model that a pass goes through. */
export type Network = Pick<Model, 'device' | 'config' | 'embedding' | 'layers' | 'head'>;

/** Masks grow with the square of the length, so those of a long batch travel anew for each layer. */
const MOST_KEPT_CELLS = 2 ** 22;

export type Batch = BatchLayout &
  Pick<LayerBatch, 'adapter'> & {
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

  /** They go to the device when they are first needed, and stay there until the next call. */
  inputsOf(batch: Batch): BatchInputs {
    const cells = sum(batch.blocks.map(({ keyCount, queries }) => keyCount * queries.length));
    if (batch.chunks.length > 1 || cells > MOST_KEPT_CELLS) return batchInputs(() => batch);
    let count = 0;
    return batchInputs(
      () => batch,
      (type, sizes, content) => {
        let stored: StoredTensor | undefined;
        const upload = (): StoredTensor => {
          const pool = this.pool(`input ${count++}`);
          const tensor = pool.declare(type, sizes);
          pool.commit();
          tensor.write(content());
          return tensor;
        };
        return {
          ...input(type, sizes, content),
          op: 'STORED',
          content: undefined,
          emit: () => (stored ??= upload()).emit(),
        };
      },
    );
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
      return [store(rows(hidden, chunk), getRows(this.network.embedding, indices(tokens)))];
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
    let [from, to] = [this.hidden(0, batch.tokens.length), this.hidden(1, batch.tokens.length)];
    await this.embed(batch, from);
    const inputs = { ...this.inputsOf(batch), adapter: batch.adapter };
    for (const [index, layer] of this.network.layers.entries()) {
      const pool = this.pool('passing');
      const pass = layer({ ...inputs, input: from, store: pool, storeLasts: false, cache: caches?.[index] });
      pool.commit();
      await forward(pass, to, index);
      [from, to] = [to, from];
    }
    return from;
  }
}
