import { store } from '../ggml/ops.ts';
import type { Pool } from '../ggml/pool.ts';
import type { Tensor } from '../ggml/tensor.ts';

export interface Differentiable {
  readonly output: Tensor;
  /** The gradient of the input from that of the output. */
  backward(dy: Tensor): Tensor;
}

/** Collects the writes that a stretch of blocks makes besides its result. */
export class Tape {
  /** To run before the forward result is stored. */
  readonly saves: Tensor[] = [];
  /** To run before the input's gradient is stored. Filled by `backward` calls. */
  readonly updates: Tensor[] = [];

  constructor(private readonly pool?: Pool) {}

  /** Marks a value that is costly to compute and that the backward pass reads. With no pool it is computed again. */
  keep(value: Tensor): Tensor {
    if (!this.pool) return value;
    const slot = this.pool.declare('f32', value.shape);
    this.saves.push(store(slot, value));
    return slot;
  }
}
