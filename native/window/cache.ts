import type { Device } from '../ggml/device.ts';
import { assign } from '../ggml/ops.ts';
import { Pool, type StoredTensor } from '../ggml/pool.ts';
import { mulMat } from '../ggml/products.ts';
import { floats, type Tensor } from '../ggml/tensor.ts';
import { isQuantised, type TensorType } from '../ggml/tensor-types.ts';
import { columns, cont, reshape, rows } from '../ggml/views.ts';
import type { AttentionTensors } from '../model/attention.ts';
import type { ModelConfig } from '../model/config.ts';
import { at, type Range } from '../numbers.ts';

/** Each is [head size, capacity]. */
export interface HeadCache {
  readonly key: StoredTensor;
  readonly value: StoredTensor;
}

/** Orthogonal, and its own inverse. */
function hadamard(size: number): Float32Array {
  const isOdd = (bits: number): boolean => bits !== 0 && !isOdd(bits & (bits - 1));
  return new Float32Array(size * size).map(
    (_, cell) => (isOdd(Math.floor(cell / size) & (cell % size)) ? -1 : 1) / Math.sqrt(size),
  );
}

/** Keys and values, in a buffer for each key head of each layer, so that none nears a backend's limits. */
export class Cache implements Disposable {
  readonly layers: readonly (readonly HeadCache[])[];
  readonly #pools: Pool[] = [];
  readonly #spreader: Tensor | undefined;

  constructor(
    device: Device,
    private readonly config: ModelConfig,
    readonly type: TensorType,
    readonly capacity: number,
  ) {
    const { layers, keyHeads, headSize } = config;
    const declareHead = (): HeadCache => {
      const pool = new Pool(device);
      this.#pools.push(pool);
      const head = { key: pool.declare(type, [headSize, capacity]), value: pool.declare(type, [headSize, capacity]) };
      pool.commit();
      return head;
    };
    try {
      this.layers = Array.from({ length: layers }, () => Array.from({ length: keyHeads }, declareHead));
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
    const spreads = isQuantised(type) && Number.isInteger(Math.log2(headSize));
    this.#spreader = spreads ? floats(hadamard(headSize), [headSize, headSize]) : undefined;
  }

  /**
   * Turns rows of one head's size into the cache's basis, or back. A few dimensions of a key are far larger than the
   * rest, and would take all the precision of a quantised block if they were not spread over the others.
   */
  turned(x: Tensor): Tensor {
    return this.#spreader ? mulMat(this.#spreader, x) : x;
  }

  /** Statements that store some rows of a batch which begins at position `origin`. */
  write(layer: number, values: AttentionTensors, span: Range, origin: number): Tensor[] {
    const { headSize, keyHeads } = this.config;
    const place = { start: origin + span.start, length: span.length };
    return (['key', 'value'] as const).flatMap((name) => {
      const turned = this.turned(reshape(rows(values[name], span), headSize, keyHeads * span.length));
      const all = reshape(turned, headSize * keyHeads, span.length);
      return at(this.layers, layer).map((head, index) =>
        assign(rows(head[name], place), cont(columns(all, { start: index * headSize, length: headSize }))),
      );
    });
  }

  [Symbol.dispose](): void {
    for (const pool of this.#pools) pool.release();
  }
}
