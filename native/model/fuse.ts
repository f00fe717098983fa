// Adds an adapter into its base's matrices, in float32 and a slice at a time.
import type { Device } from '../ggml/device.ts';
import { add, assign, scale } from '../ggml/ops.ts';
import { Pool } from '../ggml/pool.ts';
import { mulMat } from '../ggml/products.ts';
import { bytesOf, dequantise } from '../ggml/quantise.ts';
import type { TensorSource } from '../ggml/tensor-source.ts';
import { blockLength, type TensorType } from '../ggml/tensor-types.ts';
import { floats } from '../ggml/tensor.ts';
import { seededRandom, type Random } from '../random.ts';
import { transposeValues } from './adapter-gguf.ts';
import type { Adapter, Factors } from './adapter.ts';

const Q8_0_STEPS = 127;

/**
 * Weights that were Q8_0 lie on its grid, so rounding them to it again would erase every change of under half a step.
 * Noise of one step's width makes that rounding stochastic, which keeps a change of any size on average.
 */
export function ditherForQ8(values: Float32Array, random: Random): void {
  const length = blockLength('q8_0');
  for (let start = 0; start < values.length; start += length) {
    let largest = 0;
    for (let i = start; i < start + length; i++) largest = Math.max(largest, Math.abs(values[i] ?? 0));
    const step = largest / Q8_0_STEPS;
    for (let i = start; i < start + length; i++) {
      const value = values[i] ?? 0;
      // The largest sets the block's scale, so it stays, and stays the largest.
      if (Math.abs(value) === largest) continue;
      values[i] = Math.max(-largest, Math.min(largest, value + (random() - 0.5) * step));
    }
  }
}

export function fuseMatrix(
  device: Device,
  base: TensorSource,
  { target, down, up }: Factors,
  factor: number,
  random?: Random,
) {
  const { inputs, outputs, rank } = target;
  // Made at the first read, so that a whole model's are not all made before any is needed.
  let byRank: { down: Float32Array; up: Float32Array } | undefined;
  const readRows: TensorSource['readRows'] = (range) => {
    const { start, length } = range;
    const values = dequantise(device.ggml, base.type, base.readRows(range));
    byRank ??= { down: transposeValues(down, inputs), up: transposeValues(up, outputs) };
    const a = floats(byRank.down, [rank, inputs]);
    const b = floats(byRank.up.subarray(start * rank, (start + length) * rank), [rank, length]);
    using pool = new Pool(device);
    const fused = pool.declare('f32', [inputs, length]);
    pool.commit();
    device.run([assign(fused, add(floats(values, [inputs, length]), scale(mulMat(a, b), factor)))]);
    fused.read(values);
    if (random) ditherForQ8(values, random);
    return bytesOf(values);
  };
  return { ...base, type: 'f32', readRows } satisfies TensorSource;
}

/** The base's tensors with `W + scale * B A` in place of each adapted one, ready to be rounded to `storedAs`. */
export function fuseAdapter(
  device: Device,
  base: Iterable<TensorSource>,
  adapter: Adapter,
  storedAs?: TensorType,
): TensorSource[] {
  const byName = new Map(adapter.factors().map((factors) => [factors.target.name, factors]));
  return Array.from(base, (tensor, index) => {
    const factors = byName.get(tensor.name);
    const random = tensor.type === 'q8_0' && storedAs === 'q8_0' ? seededRandom(index) : undefined;
    return factors ? fuseMatrix(device, tensor, factors, adapter.scaleOf(factors.target), random) : tensor;
  });
}
