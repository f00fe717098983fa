// Operations that Metal, CUDA, Vulkan and the CPU all have, and CPU shortcuts for some compositions of them.
import {
  expectShapes,
  hasContiguousRows,
  isContiguous,
  isDenseFloat,
  node,
  sameShape,
  withShortcut,
  type Emit,
  type Shape,
  type Tensor,
} from './tensor.ts';
import { elementCount } from './tensor-types.ts';
import { reshape } from './views.ts';

function mapRows(op: string, shape: Shape, operands: readonly Tensor[], emit: Emit): Tensor {
  expectShapes(operands.every(isDenseFloat), op, ...operands);
  return node(op, 'f32', shape, operands, emit);
}

function pairwise(op: string, a: Tensor, b: Tensor, emit: Emit): Tensor {
  expectShapes(sameShape(a, b), op, a, b);
  return mapRows(op, a.shape, [a, b], emit);
}

/** The second operand is repeated along each dimension where its size is 1. */
const broadcasting = (op: string, name: 'add' | 'sub' | 'mul' | 'div') => (a: Tensor, b: Tensor) => {
  const repeats = b.shape.every((size, axis) => size === 1 || size === a.shape[axis]);
  expectShapes(repeats, op, a, b);
  return mapRows(op, a.shape, [a, b], (ggml, context, x, y) => ggml[name](context, x, y));
};

export const add = broadcasting('ADD', 'add');
export const sub = broadcasting('SUB', 'sub');
export const mul = broadcasting('MUL', 'mul');
export const div = broadcasting('DIV', 'div');

const elementwise = (name: 'sqr' | 'sqrt' | 'log' | 'exp' | 'softplus') => (x: Tensor) =>
  mapRows(name.toUpperCase(), x.shape, [x], (ggml, context, a) => ggml[name](context, a));

export const sqr = elementwise('sqr');
export const sqrt = elementwise('sqrt');
export const log = elementwise('log');
export const exp = elementwise('exp');
/** log(1 + exp(x)) */
export const softplus = elementwise('softplus');

/** x * factor + offset */
export const scale = (x: Tensor, factor: number, offset = 0): Tensor =>
  mapRows('SCALE', x.shape, [x], (ggml, context, a) => ggml.scale(context, a, factor, offset));

const onePerRow = ({ shape: [, b, c, d] }: Tensor): Shape => [1, b, c, d];

export const mean = (x: Tensor): Tensor =>
  mapRows('MEAN', onePerRow(x), [x], (ggml, context, a) => ggml.mean(context, a));

export const sumRows = (x: Tensor): Tensor =>
  mapRows('SUM_ROWS', onePerRow(x), [x], (ggml, context, a) => ggml.sumRows(context, a));

export function argmax(x: Tensor): Tensor {
  expectShapes(isDenseFloat(x) && x.shape[2] * x.shape[3] === 1, 'ARGMAX', x);
  return node('ARGMAX', 'i32', [x.shape[1], 1, 1, 1], [x], (ggml, context, a) => ggml.argmax(context, a));
}

/** `argmax` as [1, rows]. The CPU's own ARGMAX uses a single thread. */
export function placeOfLargest(x: Tensor): Tensor {
  const portable = reshape(argmax(x), 1, x.shape[1]);
  return withShortcut(
    portable,
    node('TOP_K', 'i32', portable.shape, [x], (ggml, context, a) => ggml.topK(context, a, 1)),
  );
}

/** silu(gate) * value */
export const swiglu = (gate: Tensor, value: Tensor): Tensor =>
  pairwise('GLU', gate, value, (ggml, context, a, b) => ggml.swiglu(context, a, b));

export const siluBack = (dy: Tensor, x: Tensor): Tensor =>
  pairwise('SILU_BACK', dy, x, (ggml, context, a, b) => ggml.siluBack(context, a, b));

export const rmsNorm = (x: Tensor, epsilon: number): Tensor =>
  mapRows('RMS_NORM', x.shape, [x], (ggml, context, a) => ggml.rmsNorm(context, a, epsilon));

export function rmsNormBack(dy: Tensor, x: Tensor, epsilon: number): Tensor {
  const unit = rmsNorm(x, epsilon);
  const along = mul(unit, mean(mul(dy, unit)));
  return withShortcut(
    div(sub(dy, along), sqrt(scale(mean(sqr(x)), 1, epsilon))),
    pairwise('RMS_NORM_BACK', dy, x, (ggml, context, a, b) => ggml.rmsNormBack(context, a, b, epsilon)),
  );
}

/** softmax(x * factor + mask) along each row. One mask serves all matrices of x. */
export function softMax(x: Tensor, factor = 1, mask?: Tensor): Tensor {
  if (!mask) return mapRows('SOFT_MAX', x.shape, [x], (ggml, context, a) => ggml.softMax(context, a, null, factor, 0));
  expectShapes(mask.shape[0] === x.shape[0] && mask.shape[1] === x.shape[1], 'SOFT_MAX', x, mask);
  return mapRows('SOFT_MAX', x.shape, [x, mask], (ggml, context, a, b) => ggml.softMax(context, a, b, factor, 0));
}

/** The gradient of softmax's argument, from its result `p`. */
export function softMaxBack(dp: Tensor, p: Tensor): Tensor {
  return withShortcut(
    mul(sub(dp, sumRows(mul(dp, p))), p),
    pairwise('SOFT_MAX_BACK', dp, p, (ggml, context, a, b) => ggml.softMaxBack(context, a, b, 1, 0)),
  );
}

/** Picks rows, of any stored type, as floats. With a stack of matrices, each has its own list of rows. */
export function getRows(table: Tensor, picks: Tensor): Tensor {
  const fits = picks.type === 'i32' && picks.shape[1] === table.shape[2] && table.shape[3] === 1;
  expectShapes(fits && hasContiguousRows(table), 'GET_ROWS', table, picks);
  const shape: Shape = [table.shape[0], picks.shape[0], picks.shape[1], 1];
  return node('GET_ROWS', 'f32', shape, [table, picks], (ggml, context, a, b) => ggml.getRows(context, a, b));
}

export interface Rotation {
  /** Whether a pair is the two halves of a head (NeoX) or two neighbours. */
  readonly pairsHalves: boolean;
  readonly base: number;
  readonly stretch: number;
  /** The trained length, where YaRN applies. */
  readonly yarnFrom?: number;
  readonly frequencyFactors?: Tensor;
}

const rotating = (op: string, name: 'rope' | 'ropeBack') => (x: Tensor, positions: Tensor, rotation: Rotation) => {
  const { pairsHalves, base, stretch, yarnFrom, frequencyFactors } = rotation;
  expectShapes(isDenseFloat(x) && positions.type === 'i32' && positions.shape[0] === x.shape[2], op, x, positions);
  const layout = [x.shape[0], pairsHalves ? 2 : 0, yarnFrom ?? 0] as const;
  // source: the defaults of llama_context_params
  const scaling = [base, 1 / stretch, yarnFrom ? 1 : 0, 1, 32, 1] as const;
  const emit: Emit = (ggml, context, a, b, ...factors) =>
    ggml[name](context, a, b, factors[0] ?? null, ...layout, ...scaling);
  return node(op, 'f32', x.shape, frequencyFactors ? [x, positions, frequencyFactors] : [x, positions], emit);
};

/** Rotary position embedding of [size, heads, tokens]. */
export const rope = rotating('ROPE', 'rope');
export const ropeBack = rotating('ROPE_BACK', 'ropeBack');

// Statements: their effect is a write, and `Device.run` keeps their order.

export function assign(target: Tensor, value: Tensor): Tensor {
  const fits = elementCount(target.shape) === elementCount(value.shape) && isContiguous(target);
  expectShapes(fits && isContiguous(value), 'CPY', value, target);
  return node('CPY', target.type, target.shape, [value, target], (ggml, context, a, b) => ggml.copy(context, a, b));
}

/** `assign` without the copy: the value is computed in its place, so nothing before it may need what was there. */
export const store = (target: Tensor, value: Tensor): Tensor => ({ ...assign(target, value), op: 'STORE' });

export const accumulate = (target: Tensor, value: Tensor): Tensor =>
  pairwise('ADD', target, value, (ggml, context, a, b) => ggml.addInPlace(context, a, b));

/** Overwrites the picked rows, which must be distinct. The result stands for the changed table. */
export function setRows(table: Tensor, picks: Tensor, values: Tensor): Tensor {
  const fits =
    sameShape(getRows(table, picks), values) &&
    ['f32', 'f16'].includes(table.type) &&
    isContiguous(table) &&
    isDenseFloat(values);
  expectShapes(fits, 'SET_ROWS', table, picks, values);
  const emit: Emit = (ggml, context, a, b, c) => ggml.setRows(context, c, a, b);
  return node('SET_ROWS', table.type, table.shape, [values, picks, table], emit);
}

export const addToRows = (table: Tensor, picks: Tensor, values: Tensor): Tensor =>
  setRows(table, picks, add(values, getRows(table, picks)));

/** Changes the weights and both moments. `settings` holds ggml's seven numbers. */
export function adamWStep(weights: Tensor, gradient: Tensor, first: Tensor, second: Tensor, settings: Tensor): Tensor {
  const vectors = [weights, gradient, first, second];
  const fits = weights.op === 'STORED' && vectors.every((x) => sameShape(x, weights)) && settings.shape[0] === 7;
  expectShapes(fits, 'OPT_STEP_ADAMW', ...vectors, settings);
  return mapRows('OPT_STEP_ADAMW', weights.shape, [...vectors, settings], (ggml, context, a, b, c, d, e) => {
    ggml.markParameter(a);
    return ggml.adamW(context, a, b, c, d, e);
  });
}
