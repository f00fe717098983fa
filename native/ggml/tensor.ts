import type { Ggml, Pointer } from './binding.ts';
import { blockBytes, blockLength, typeId, type TensorType } from './tensor-types.ts';
import type { Product } from './x86/commands.ts';

/** In ggml's order: the first dimension varies fastest. Activations are [features, tokens]. */
export type Shape = readonly [number, number, number, number];

export type Emit = (ggml: Ggml, context: Pointer, ...sources: Pointer[]) => Pointer;

/**
 * A description of a value. Building one costs nothing on the device: `Device.run` hands ggml only what its
 * statements depend on, so a block can describe its forward and backward together and have either computed.
 */
export interface Tensor {
  /** ggml's name for the operation, or `STORED`, `INPUT`, `CHOICE` or `STORE`. */
  readonly op: string;
  readonly type: TensorType;
  readonly shape: Shape;
  /** In bytes. */
  readonly strides: Shape;
  readonly sources: readonly Tensor[];
  readonly emit: Emit;
  /** For an `INPUT`: makes its content, when a graph needs it. */
  readonly content?: () => ArrayBufferView;
  /** For a `CUSTOM` operation: what the matrix kernel is to compute. */
  readonly product?: Product;
  /** For a stored tensor, or some whole rows of one: where it lies. */
  readonly home?: () => Home;
}

export interface Home {
  readonly buffer: Pointer;
  readonly address: Pointer;
}

export function toShape(sizes: readonly number[]): Shape {
  if (sizes.length > 4 || !sizes.every((size) => Number.isInteger(size) && size > 0)) {
    throw new Error(`[${sizes.join(', ')}] is not a tensor shape.`);
  }
  const [a = 1, b = 1, c = 1, d = 1] = sizes;
  return [a, b, c, d];
}

export function denseStrides(type: TensorType, [a, b, c]: Shape): Shape {
  const row = (a / blockLength(type)) * blockBytes(type);
  if (a % blockLength(type) !== 0) throw new Error(`A row of ${a} values cannot be stored as ${type}.`);
  return [blockBytes(type), row, row * b, row * b * c];
}

export function isContiguous({ type, shape, strides }: Tensor): boolean {
  return denseStrides(type, shape).every((stride, axis) => shape[axis] === 1 || strides[axis] === stride);
}

export const isDenseFloat = (x: Tensor): boolean => x.type === 'f32' && isContiguous(x);

export const hasContiguousRows = ({ type, shape, strides }: Tensor): boolean =>
  shape[0] === blockLength(type) || strides[0] === blockBytes(type);

/** An operation whose result is laid out densely. */
export function node(op: string, type: TensorType, shape: Shape, sources: readonly Tensor[], emit: Emit): Tensor {
  return { op, type, shape, strides: denseStrides(type, shape), sources, emit };
}

/** Host data that travels to the device with each graph that reads it. */
export function input(type: TensorType, sizes: readonly number[], content: () => ArrayBufferView): Tensor {
  const shape = toShape(sizes);
  const emit: Emit = (ggml, context) => ggml.newTensor(context, typeId(type), ...shape);
  return { ...node('INPUT', type, shape, [], emit), content };
}

export const indices = (values: Int32Array, sizes = [values.length]): Tensor => input('i32', sizes, () => values);

export const floats = (values: Float32Array, sizes = [values.length]): Tensor => input('f32', sizes, () => values);

/** One value in two forms: from operations that every device has, and from faster ones that only some have. */
export function withShortcut(portable: Tensor, shortcut: Tensor): Tensor {
  expectShapes(sameShape(portable, shortcut), 'CHOICE', portable, shortcut);
  return { ...portable, op: 'CHOICE', sources: [portable, shortcut] };
}

export const sameShape = (a: Tensor, b: Tensor): boolean => a.shape.every((size, axis) => size === b.shape[axis]);

/** ggml aborts the process on a wrong shape, so every operation checks first. */
export function expectShapes(fits: boolean, op: string, ...operands: readonly Tensor[]): void {
  if (fits) return;
  const described = operands.map(({ type, shape }) => `${type}[${shape.join(', ')}]`);
  throw new Error(`${op} cannot take ${described.join(' and ')}.`);
}
