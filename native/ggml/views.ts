import { at, type Range } from '../numbers.ts';
import { expectShapes, isContiguous, node, toShape, type Emit, type Shape, type Tensor } from './tensor.ts';
import { byteSize, elementCount } from './tensor-types.ts';

function view(x: Tensor, shape: Shape, offset: number): Tensor {
  const [, rowStride] = x.strides;
  const strides: Shape = [x.strides[0], rowStride, rowStride * shape[1], rowStride * shape[1]];
  const emit: Emit = (ggml, context, source) =>
    ggml.view(context, source, ...shape, strides[1], strides[2], strides[3], offset);
  return { op: 'VIEW', type: x.type, shape, strides, sources: [x], emit };
}

const isMatrix = (x: Tensor): boolean => x.shape[2] * x.shape[3] === 1;

/** Some consecutive rows of a matrix: tokens of an activation, or outputs of a weight. */
export function rows(x: Tensor, { start, length }: Range): Tensor {
  expectShapes(isMatrix(x) && start + length <= x.shape[1], 'VIEW', x);
  if (length === x.shape[1]) return x;
  const [offset, whole] = [start * x.strides[1], x.home];
  const home = whole && (() => ({ ...whole(), address: whole().address + BigInt(offset) }));
  return { ...view(x, [x.shape[0], length, 1, 1], offset), home };
}

/** The same part of every row of a matrix. */
export function columns(x: Tensor, { start, length }: Range): Tensor {
  expectShapes(isMatrix(x) && start + length <= x.shape[0], 'VIEW', x);
  return length === x.shape[0] ? x : view(x, [length, x.shape[1], 1, 1], byteSize(x.type, [start]));
}

export function reshape(x: Tensor, ...sizes: number[]): Tensor {
  const shape = toShape(sizes);
  expectShapes(isContiguous(x) && elementCount(shape) === elementCount(x.shape), 'RESHAPE', x);
  return node('RESHAPE', x.type, shape, [x], (ggml, context, source) => ggml.reshape(context, source, ...shape));
}

/** Exchanges dimension `axis` with the next one, without moving data. */
export function swapAxes(x: Tensor, axis: 0 | 1): Tensor {
  const order: Shape = axis === 0 ? [1, 0, 2, 3] : [0, 2, 1, 3];
  const reorder = (sizes: Shape): Shape => toShape(order.map((from) => at(sizes, from)));
  const emit: Emit = (ggml, context, source) => ggml.permute(context, source, ...order);
  return { op: 'PERMUTE', type: x.type, shape: reorder(x.shape), strides: reorder(x.strides), sources: [x], emit };
}

/** A dense copy. */
export function cont(x: Tensor): Tensor {
  return node('CONT', x.type, x.shape, [x], (ggml, context, source) => ggml.cont(context, source));
}

const transposes = new WeakMap<Tensor, Tensor>();

/** A dense transpose, shared by all who ask for it. */
export function transposed(x: Tensor): Tensor {
  const result = transposes.get(x) ?? cont(swapAxes(x, 0));
  transposes.set(x, result);
  return result;
}
