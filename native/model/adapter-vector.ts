import type { Device } from '../ggml/device.ts';
import { Pool, type StoredTensor } from '../ggml/pool.ts';
import { at } from '../numbers.ts';
import type { Adapter } from './adapter.ts';

export interface Pair {
  readonly down: StoredTensor;
  readonly up: StoredTensor;
}

/** One number for each parameter of an adapter, on the device. It begins as zero. */
export class AdapterVector implements Disposable {
  /** In the order of the adapter's targets. */
  readonly pairs: readonly Pair[];
  /** The same memory in a few large pieces, which are alike for all vectors of one adapter. */
  readonly slices: readonly StoredTensor[];
  readonly #pool: Pool;

  constructor(
    device: Device,
    private readonly adapter: Adapter,
  ) {
    const pool = (this.#pool = new Pool(device));
    this.pairs = adapter.targets.map(({ inputs, outputs, rank }) => ({
      down: pool.declare('f32', [inputs, rank]),
      up: pool.declare('f32', [outputs, rank]),
    }));
    this.slices = pool.commitWithSlices();
  }

  write(values: Float32Array): void {
    this.adapter.factors(values).forEach(({ down, up }, index) => {
      at(this.pairs, index).down.write(down);
      at(this.pairs, index).up.write(up);
    });
  }

  read(into: Float32Array = new Float32Array(this.adapter.parameters.length)): Float32Array {
    this.adapter.factors(into).forEach(({ down, up }, index) => {
      at(this.pairs, index).down.read(down);
      at(this.pairs, index).up.read(up);
    });
    return into;
  }

  /** The same values, a factor at a time. */
  *pieces(): Generator<Float32Array> {
    for (const { down, up } of this.pairs) yield* [down.read(), up.read()];
  }

  clear(): void {
    this.#pool.clear();
  }

  [Symbol.dispose](): void {
    this.#pool.release();
  }
}
