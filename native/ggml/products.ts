// Matrix products. Devices get MUL_MAT, with transposes where needed; an x86 CPU gets the matrix kernel.
import {
  expectShapes,
  isContiguous,
  isDenseFloat,
  node,
  sameShape,
  withShortcut,
  type Emit,
  type Tensor,
} from './tensor.ts';
import { swapAxes, transposed } from './views.ts';
import { fitsKernel, type Product } from './x86/commands.ts';

const FULL_PRECISION = 10;

const emitMulMat: Emit = (ggml, context, a, b) => {
  const product = ggml.mulMat(context, a, b);
  // CUDA would accumulate in half precision.
  ggml.setPrecision(product, FULL_PRECISION);
  return product;
};

function plainMulMat(a: Tensor, b: Tensor): Tensor {
  const fits = a.shape[0] === b.shape[0] && a.shape[2] === b.shape[2] && a.shape[3] * b.shape[3] === 1;
  expectShapes(fits && isContiguous(a) && isDenseFloat(b), 'MUL_MAT', a, b);
  return node('MUL_MAT', 'f32', [a.shape[1], b.shape[1], b.shape[2], 1], [a, b], emitMulMat);
}

function withKernel(portable: Tensor, a: Tensor, aAlong: 'm' | 'k', b: Tensor, bAlong: 'n' | 'k'): Tensor {
  const [m, n, stack] = portable.shape;
  const k = b.shape[bAlong === 'k' ? 0 : 1];
  const expected = aAlong === 'm' ? [m, k, stack, 1] : [k, m, stack, 1];
  expectShapes(a.shape.join() === expected.join() && isContiguous(a) && isDenseFloat(b), 'CUSTOM', a, b);
  const strides = bAlong === 'k' ? { kStride: 4, nStride: 4 * k } : { kStride: 4 * n, nStride: 4 };
  const product: Product = { m, n, k, stack, a: { type: a.type, along: aAlong }, b: strides };
  if (!fitsKernel(product)) return portable;
  return withShortcut(portable, { ...portable, op: 'CUSTOM', sources: [a, b], product });
}

/** [k, m] and [k, n] give [m, n]: every row of `a` dotted with every row of `b`. */
export const mulMat = (a: Tensor, b: Tensor): Tensor => withKernel(plainMulMat(a, b), a, 'k', b, 'k');

/** [m, k] and [k, n] give [m, n]: each row of `weights` mixes the rows of `basis`. A quantised basis needs `portable`. */
export const mixRows = (basis: Tensor, weights: Tensor, portable = plainMulMat(transposed(basis), weights)): Tensor =>
  withKernel(portable, basis, 'm', weights, 'k');

/** [m, k] and [n, k] give [m, n]: the sum of the outer products of their rows. */
export const sumOuterProducts = (a: Tensor, b: Tensor): Tensor =>
  withKernel(plainMulMat(transposed(a), transposed(b)), a, 'm', b, 'n');

/** Sizes of a head that Metal, CUDA and Vulkan all have kernels for. */
export const FLASH_HEAD_SIZES = [64, 128, 256];

/** Attention as one operation, with no gradient. Each operand is [head size, heads, tokens], and so is the result. */
export function flashAttention(
  { query, key, value }: Record<'query' | 'key' | 'value', Tensor>,
  mask: Tensor,
  factor: number,
): Tensor {
  const [size, heads, tokens] = query.shape;
  const fits = key.shape[0] === size && heads % key.shape[1] === 0 && sameShape(key, value) && key.type === value.type;
  const fitsMask = mask.type === 'f16' && mask.shape[0] === key.shape[2] && mask.shape[1] === tokens;
  expectShapes(fits && fitsMask && isDenseFloat(query), 'FLASH_ATTN_EXT', query, key, value, mask);
  const operands = [...[query, key, value].map((x) => swapAxes(x, 1)), mask];
  return node('FLASH_ATTN_EXT', 'f32', query.shape, operands, (ggml, context, q, k, v, m) => {
    const mixed = ggml.flashAttention(context, q, k, v, m, factor, 0, 0);
    ggml.setFlashPrecision(mixed, FULL_PRECISION);
    return mixed;
  });
}
