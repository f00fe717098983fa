import type { Ggml } from './binding.ts';
import { blockBytes, blockLength, byteSize, typeId, type TensorType } from './tensor-types.ts';

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** Stores rows of `width` floats as `type`. */
export function quantise(ggml: Ggml, type: TensorType, values: Float32Array, width: number): Uint8Array {
  if (width % blockLength(type) !== 0 || values.length % width !== 0) {
    throw new Error(`Rows of ${width} values cannot be stored as ${type}.`);
  }
  const blocks = new Uint8Array(byteSize(type, [values.length]));
  ggml.quantise(typeId(type), values, blocks, 0, values.length / width, width, null);
  return blocks;
}

export function dequantise(
  ggml: Ggml,
  type: TensorType,
  blocks: Uint8Array,
  allocate = (length: number): Float32Array => new Float32Array(length),
): Float32Array {
  const values = allocate((blocks.length / blockBytes(type)) * blockLength(type));
  if (type === 'f32') bytesOf(values).set(blocks);
  else ggml.dequantise(typeId(type), blocks, values);
  return values;
}
