import type { Device } from '../ggml/device.ts';
import { Pool, type StoredTensor } from '../ggml/pool.ts';
import type { Adapter, AdapterTarget, Factors } from './adapter.ts';

interface Pair {
  readonly down: StoredTensor;
  readonly up: StoredTensor;
}

export interface Lora {
  readonly scale: number;
  readonly weights: Pair;
  readonly gradients: Pair;
}

/** An adapter's weights on the device, beside the gradients that backward passes add up. */
export class LiveAdapter implements Disposable {
  readonly #weights: Pool;
  readonly #gradients: Pool;
  readonly #loras = new Map<string, Lora>();

  constructor(
    device: Device,
    readonly host: Adapter,
    strength = 1,
  ) {
    this.#weights = new Pool(device);
    this.#gradients = new Pool(device);
    const pair = (pool: Pool, { inputs, outputs, rank }: AdapterTarget): Pair => ({
      down: pool.declare('f32', [inputs, rank]),
      up: pool.declare('f32', [outputs, rank]),
    });
    for (const target of host.targets) {
      if (!target.name.startsWith('blk.')) {
        throw new Error(`The adapter changes ${target.name}; use one that changes only the layers' matrices.`);
      }
      const [weights, gradients] = [pair(this.#weights, target), pair(this.#gradients, target)];
      this.#loras.set(target.name, { scale: strength * host.scaleOf(target), weights, gradients });
    }
    this.#weights.commit();
    this.#gradients.commit();
    this.upload();
  }

  get(name: string): Lora | undefined {
    return this.#loras.get(name);
  }

  /** Call after changing the host's parameters. */
  upload(): void {
    this.#each(this.host.factors(), ({ weights }, { down, up }) => {
      weights.down.write(down);
      weights.up.write(up);
    });
  }

  clearGradients(): void {
    this.#gradients.clear();
  }

  readGradients(into: Float32Array): void {
    this.#each(this.host.factors(into), ({ gradients }, { down, up }) => {
      gradients.down.read(down);
      gradients.up.read(up);
    });
  }

  [Symbol.dispose](): void {
    this.#weights.release();
    this.#gradients.release();
  }

  #each(all: readonly Factors[], visit: (lora: Lora, factors: Factors) => void): void {
    for (const factors of all) {
      const lora = this.#loras.get(factors.target.name);
      if (lora) visit(lora, factors);
    }
  }
}
