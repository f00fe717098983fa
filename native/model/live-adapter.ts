import type { Device } from '../ggml/device.ts';
import { scale, store } from '../ggml/ops.ts';
import type { Pool } from '../ggml/pool.ts';
import { mixRows, mulMat } from '../ggml/products.ts';
import type { Tensor } from '../ggml/tensor.ts';
import { transposed } from '../ggml/views.ts';
import { at } from '../numbers.ts';
import { AdapterVector, type Pair } from './adapter-vector.ts';
import type { Adapter } from './adapter.ts';

export interface Lora {
  readonly scale: number;
  readonly weights: Pair;
  readonly gradients: Pair;
  /** Applies `up` and the scale in one product. */
  readonly widen?: (narrow: Tensor) => Tensor;
}

/** By the name of the matrix that each adapts. */
export type Loras = Pick<ReadonlyMap<string, Lora>, 'get'>;

/** An adapter's weights on the device, beside the gradients that backward passes add up. */
export class LiveAdapter implements Loras, Disposable {
  readonly weights: AdapterVector;
  readonly gradients: AdapterVector;
  readonly #loras: ReadonlyMap<string, Lora>;

  constructor(
    private readonly device: Device,
    readonly host: Adapter,
    strength = 1,
  ) {
    const outer = host.targets.find(({ name }) => !name.startsWith('blk.'));
    if (outer) throw new Error(`The adapter changes ${outer.name}; use one that changes only the layers' matrices.`);
    this.weights = new AdapterVector(device, host);
    this.gradients = new AdapterVector(device, host);
    this.#loras = new Map(
      host.targets.map((target, index) => {
        const [weights, gradients] = [at(this.weights.pairs, index), at(this.gradients.pairs, index)];
        return [target.name, { scale: strength * host.scaleOf(target), weights, gradients }];
      }),
    );
    this.weights.write(host.parameters);
  }

  get(name: string): Lora | undefined {
    return this.#loras.get(name);
  }

  /**
   * For many small forward passes before the next update. Each `up` is scaled, and laid out as the device multiplies
   * it, once, into the pool.
   */
  prepared(pool: Pool): Loras {
    const { needsTransposes } = this.device;
    const copies = [...this.#loras].map(([name, lora]) => {
      const scaled = scale(lora.weights.up, lora.scale);
      const value = needsTransposes ? transposed(scaled) : scaled;
      return { name, lora, value, copy: pool.declare('f32', value.shape) };
    });
    pool.commit();
    this.device.run(copies.map(({ copy, value }) => store(copy, value)));
    const multiply = needsTransposes ? mulMat : mixRows;
    return new Map(
      copies.map(({ name, lora, copy }) => [name, { ...lora, widen: (narrow: Tensor) => multiply(copy, narrow) }]),
    );
  }

  [Symbol.dispose](): void {
    this.weights[Symbol.dispose]();
    this.gradients[Symbol.dispose]();
  }
}
