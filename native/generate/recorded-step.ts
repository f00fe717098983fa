// One token for each reply, through all layers, as one graph that is built once and run for many steps.
import type { Recording } from '../ggml/device.ts';
import { getRows, store } from '../ggml/ops.ts';
import type { Pool } from '../ggml/pool.ts';
import { input, type Tensor } from '../ggml/tensor.ts';
import { batchInputs, KEY_MULTIPLE } from '../model/batch-inputs.ts';
import type { LayerCache } from '../model/layer.ts';
import type { Batch, Network } from '../model/passes.ts';
import type { AttentionBlock } from '../model/token-tree.ts';
import { at, roundUp } from '../numbers.ts';

/** Steps that a block has room for. Until it has taken them, it pays for keys that are only padding. */
const STEPS_AHEAD = 32;
/** CUDA's fastest attention needs the keys in multiples of this. */
export const CACHE_MULTIPLE = 256;

export class RecordedStep implements Disposable {
  readonly #recording: Recording;
  readonly #hidden: Tensor;
  readonly #widths: readonly number[];
  #batch: Batch;

  /** The pool is its own for as long as it lives. */
  constructor(network: Network, pool: Pool, batch: Batch, caches: readonly LayerCache[]) {
    const { device, config, embedding, layers } = network;
    const widthOf = ({ keyCount, queries, isWhole }: AttentionBlock): number => {
      const room = keyCount + STEPS_AHEAD * queries.length;
      return isWhole
        ? Math.min(roundUp(room, CACHE_MULTIPLE), at(caches, 0).key.shape[1])
        : roundUp(room, KEY_MULTIPLE);
    };
    this.#batch = batch;
    this.#widths = batch.blocks.map(widthOf);
    const count = batch.tokens.length;
    const hidden = Array.from({ length: layers.length + 1 }, () => pool.declare('f32', [config.width, count]));
    const shared = {
      ...batchInputs(() => this.#batch, input, widthOf),
      adapter: batch.adapter,
      store: pool,
      storeLasts: false,
    };
    const stages = layers.flatMap((layer, index) =>
      layer({ ...shared, input: at(hidden, index), cache: caches[index] }).forward(at(hidden, index + 1)),
    );
    pool.commit();
    const embedded = getRows(
      embedding,
      input('i32', [count], () => this.#batch.tokens),
    );
    this.#recording = device.record([store(at(hidden, 0), embedded), ...stages.flat()]);
    this.#hidden = at(hidden, layers.length);
  }

  fits({ blocks }: Batch): boolean {
    const own = this.#batch.blocks;
    return (
      blocks.length === own.length &&
      blocks.every(
        ({ queries, keyCount }, index) =>
          queries.length === at(own, index).queries.length && keyCount <= at(this.#widths, index),
      )
    );
  }

  /** The last layer's output. */
  run(batch: Batch): Tensor {
    this.#batch = batch;
    this.#recording.run();
    return this.#hidden;
  }

  [Symbol.dispose](): void {
    this.#recording[Symbol.dispose]();
  }
}
