// What Metal and CUDA accept, for the operations that the engine may use. Any other operation is refused.
// source: ggml_metal_device_supports_op, ggml_backend_cuda_device_supports_op and the assertions in CUDA's kernels
import { hasContiguousRows, isContiguous } from '../../native/ggml/tensor.ts';

const dense = (x) => x.type === 'f32' && isContiguous(x);
const allDense = (_, sources) => sources.every(dense);
const always = () => true;

const CUDA_MATRIX_TYPES = /^(f32|b?f16|q[12458]_[01]|q[2-6]_k|iq\w+|mxfp4)$/;

const COPIES = {
  f32: ['f32', 'f16', 'bf16', 'q8_0', 'q4_0'],
  f16: ['f32', 'f16'],
  bf16: ['f32', 'bf16'],
  q8_0: ['f32'],
};

const RULES = {
  STORED: always,
  INPUT: always,
  VIEW: always,
  RESHAPE: always,
  PERMUTE: always,
  ...Object.fromEntries(
    'ADD SUB MUL DIV SCALE SQR SQRT LOG EXP SOFTPLUS MEAN SUM_ROWS ARGMAX RMS_NORM SOFT_MAX GLU SILU_BACK'
      .split(' ')
      .map((op) => [op, allDense]),
  ),
  ROPE: (_, [x, positions]) => dense(x) && positions.type === 'i32',
  ROPE_BACK: (_, [x, positions]) => dense(x) && positions.type === 'i32',
  MUL_MAT: (_, [a, b]) => CUDA_MATRIX_TYPES.test(a.type) && hasContiguousRows(a) && dense(b),
  GET_ROWS: (_, [table, picks]) =>
    CUDA_MATRIX_TYPES.test(table.type) &&
    (!['iq4_nl', 'mxfp4'].includes(table.type) || table.shape[0] % 256 === 0) &&
    hasContiguousRows(table) &&
    picks.type === 'i32',
  SET_ROWS: (_, [values, picks, table]) =>
    dense(values) && picks.type === 'i32' && /^f(16|32)$/.test(table.type) && isContiguous(table),
  OPT_STEP_ADAMW: allDense,
  FLASH_ATTN_EXT: (_, [query, key, value, mask]) =>
    [64, 128, 256].includes(query.shape[0]) &&
    query.type === 'f32' &&
    /^f(16|32)$/.test(key.type) &&
    key.type === value.type &&
    [query, key, value].every(hasContiguousRows) &&
    mask.type === 'f16' &&
    isContiguous(mask) &&
    mask.shape[2] === 1,
  CONT: (_, [x]) => x.type === 'f32',
  CPY: (result, [x]) => COPIES[x.type]?.includes(result.type) && isContiguous(x),
  STORE: (result, sources) => RULES.CPY(result, sources),
};

/** Describes each node of a graph that Metal or CUDA would refuse or abort on. */
export function refusedNodes(nodes) {
  return nodes
    .filter(
      ({ tensor, sources }) => !RULES[tensor.op]?.(tensor, sources) || tensor.shape.reduce((a, b) => a * b) >= 2 ** 31,
    )
    .map(({ tensor, sources }) => `${tensor.op}(${sources.map(({ type, shape }) => `${type}[${shape}]`).join(', ')})`);
}
