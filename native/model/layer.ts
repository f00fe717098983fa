import type { Pool } from '../ggml/pool.ts';
import type { Tensor } from '../ggml/tensor.ts';
import type { AttentionTensors } from './attention.ts';
import type { BatchInputs } from './batch-inputs.ts';
import type { Loras } from './live-adapter.ts';

/** Statements of bounded size that run as one graph. */
export type Stage = readonly Tensor[];

/** Keys and values of earlier tokens. The batch's own go into its chunks' `cacheRows`, and its blocks' keys are these rows. */
export interface LayerCache {
  readonly key: Tensor;
  readonly value: Tensor;
}

export interface LayerBatch extends BatchInputs {
  readonly adapter?: Loras;
  /** [width, tokens] */
  readonly input: Tensor;
  /** For what the layer holds for all tokens. */
  readonly store: Pool;
  /** Whether the store will be left alone until the backward pass. */
  readonly storeLasts: boolean;
  /** Only for a forward pass. */
  readonly cache?: LayerCache;
}

export interface LayerPass {
  forward(output: Tensor): Stage[];
  /** The forward pass in two halves, for a caller that fills `mixed` in between. */
  readonly aroundAttention: { readonly values: AttentionTensors; before(): Stage[]; after(output: Tensor): Stage[] };
  /** Turns the output's gradient into the input's, in place. `zeroed` is cleared before the stages run. */
  backward(gradient: Tensor, zeroed: Pool): Stage[];
}

/** A layer of any kind. Tracing the same batch twice must declare the same tensors in the same order. */
export type Layer = (batch: LayerBatch) => LayerPass;
