// A model without its values: all that decides how much memory and disk it takes.
import { z } from 'zod';
import { blockLength, byteSize, elementCount, TENSOR_TYPES } from '../../../native/ggml/tensor-types.ts';
import type { TensorType } from '../../../native/ggml/tensor-types.ts';
import { ARCHITECTURES, expectedTensors, type ModelConfig } from '../../../native/model/config.ts';
import { at, sum } from '../../../native/numbers.ts';

const count = z.number().int().positive();

export const Dimensions = z.object({
  architecture: z.enum(ARCHITECTURES),
  layers: count,
  width: count,
  mlpWidth: count,
  heads: count,
  keyHeads: count,
  headSize: count,
  vocabulary: count,
  contextLength: count,
});
export type Dimensions = z.infer<typeof Dimensions>;

export const Layout = z.object({
  dimensions: Dimensions,
  tensors: z.array(z.object({ name: z.string(), type: z.enum(TENSOR_TYPES), shape: z.array(count).readonly() })),
});
export type Layout = z.infer<typeof Layout>;

/** Norms and rotations take no memory, so any values serve. */
export const configOf = (dimensions: Dimensions): ModelConfig => ({
  ...dimensions,
  normEpsilon: 1e-6,
  ropeBase: 10_000,
  ropeStretch: 1,
});

export const countParameters = (tensors: readonly { shape: readonly number[] }[]): number =>
  sum(tensors.map(({ shape }) => elementCount(shape)));

export const countBytes = (tensors: Layout['tensors']): number =>
  sum(tensors.map(({ type, shape }) => byteSize(type, shape)));

/** source: `llama_tensor_get_type` and `use_more_bits` in llama.cpp's llama-quant.cpp */
function typeInQ4KM(name: string, width: number, layers: number, tiedHead: boolean): TensorType {
  const layer = Number(/^blk\.(\d+)\.(?:attn_v|ffn_down)\./.exec(name)?.[1]);
  const eighth = Math.floor(layers / 8);
  const isHead = name === (tiedHead ? 'token_embd.weight' : 'output.weight');
  const moreBits = isHead || layer < eighth || layer >= Math.floor((7 * layers) / 8) || (layer - eighth) % 3 === 2;
  if (width % blockLength('q4_k') === 0) return moreBits ? 'q6_k' : 'q4_k';
  return moreBits ? 'q8_0' : 'q5_0';
}

/** What a GGUF of these dimensions will hold. */
export function plannedLayout(dimensions: Dimensions, tiedHead: boolean, quant: 'q8_0' | 'q4_k_m' | 'bf16'): Layout {
  const isPresent = (name: string): boolean =>
    name === 'output.weight' ? !tiedHead : dimensions.architecture === 'qwen2' && /attn_[qkv]\.bias$/.test(name);
  const typeOf = (name: string, shape: readonly number[]): TensorType => {
    if (shape.length === 1) return 'f32';
    return quant === 'q4_k_m' ? typeInQ4KM(name, at(shape, 0), dimensions.layers, tiedHead) : quant;
  };
  const tensors = expectedTensors(configOf(dimensions))
    .filter(({ name, required }) => required || isPresent(name))
    .map(({ name, shape }) => ({ name, shape, type: typeOf(name, shape) }));
  return { dimensions, tensors };
}
