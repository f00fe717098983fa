// Makes one tensor of the output, a slice at a time, and writes it at its place in the file.
import { closeSync, openSync, writeSync } from 'node:fs';
import type { Device } from '../../../native/ggml/device.ts';
import { quantise } from '../../../native/ggml/quantise.ts';
import { readWhole, tensorInMemory, type TensorPlace } from '../../../native/ggml/tensor-source.ts';
import { elementCount } from '../../../native/ggml/tensor-types.ts';
import type { ModelConfig } from '../../../native/model/config.ts';
import { ditherForQ8 } from '../../../native/model/fuse.ts';
import { at, ranges, roundUp, sum, type Range } from '../../../native/numbers.ts';
import { seededRandom } from '../../../native/random.ts';
import { hfName, hfOutputOrder, inOrderOf } from '../models/convert/hf-names.ts';
import { applyRule } from './arithmetic/rule.ts';
import { scratchScope } from './arithmetic/scratch.ts';
import { countAbove } from './arithmetic/selection.ts';
import { bitsOf, Slices, type Stack } from './arithmetic/slices.ts';
import { readerOf } from './operand.ts';
import type { PlannedTensor } from './plan.ts';

export interface TensorJob extends PlannedTensor {
  readonly config: ModelConfig;
  readonly to: Pick<TensorPlace, 'file' | 'offset' | 'type'> & { readonly inHfOrder: boolean };
}

/** Small enough that the slices of all inputs stay in a core's cache. */
const SLICE_VALUES = 2 ** 15;
/** Of all inputs together. A tensor within this is read once, however many passes its method makes. */
export const HELD_VALUES = 2 ** 23;

const boundOf = (value: number): number => at(bitsOf(Float32Array.of(value)), 0);
const BOUNDS = { half: boundOf(65_520), other: boundOf(Infinity) };

const isWithin = (values: Float32Array, bound: number): boolean => countAbove(values, bound - 1) === 0;

/** An input that lacks a token takes the base's row, or else the mean of those that have it. */
function borrowRows(stack: Stack, { operands, base, shape }: TensorJob, { start, length }: Range): Stack {
  if (!operands.some(({ rows }) => rows?.subarray(start, start + length).includes(-1))) return stack;
  const width = at(shape, 0);
  for (let row = 0; row < length; row++) {
    const has = operands.map(({ rows }) => rows?.[start + row] !== -1);
    const own = stack.map((values) => values.subarray(row * width, (row + 1) * width));
    const lenders = has[base] ? [at(own, base)] : own.filter((_, index) => has[index]);
    if (lenders.length === 0 || has.every(Boolean)) continue;
    const mean = at(own, 0).map((_, column) => sum(lenders.map((values) => at(values, column))) / lenders.length);
    for (const [index, values] of own.entries()) if (!has[index]) values.set(mean);
  }
  return stack;
}

/** Runs of one base differ only in what their adapters change, and every method leaves the rest as it is. */
function simplified(job: TensorJob): TensorJob {
  const { operands, rule } = job;
  const { file, offset } = at(operands, 0).stored;
  const alike = operands.every(({ stored, lora }) => !lora && stored.file === file && stored.offset === offset);
  const factors = [rule.kind === 'sum' ? sum(rule.factors) : 1];
  return alike ? { ...job, operands: operands.slice(0, 1), base: -1, rule: { kind: 'sum', factors } } : job;
}

function outOfRange({ name, operands, to }: TensorJob, stacks: Slices<Stack>): Error {
  const shown = hfName(name) ?? name;
  for (const stack of stacks) {
    const damaged = operands[stack.findIndex((values) => !isWithin(values, BOUNDS.other))];
    if (damaged)
      return new Error(`${damaged.label} has values that are not numbers in ${shown}; download or train it again.`);
  }
  return new Error(`The merge makes values in ${shown} that are too large for ${to.type}; lower its weights.`);
}

/** Says whether SCE fell back to equal weights. */
export function mergeTensor(device: Device, given: TensorJob, onWritten: (bytes: number) => void): boolean {
  using _scope = scratchScope();
  const job = simplified(given);
  const { name, shape, operands, config, to } = job;
  const [width, size] = [at(shape, 0), elementCount(shape)];
  const wholeHeads = hfOutputOrder(config, name) ? config.headSize : 1;
  const readers = operands.map((operand) => readerOf(device, config, operand));
  const stacks = new Slices(
    () => ranges(size / width, roundUp(Math.ceil(SLICE_VALUES / width), wholeHeads)),
    size * operands.length <= HELD_VALUES,
  ).map((range) =>
    borrowRows(
      readers.map((read) => read(range)),
      job,
      range,
    ),
  );
  const { merged, equalWeights = false } = applyRule(job.rule, stacks);
  const { stored, lora } = at(operands, 0);
  const leavesGrid = to.type === 'q8_0' && stored.type === 'q8_0' && (operands.length > 1 || lora);
  const random = leavesGrid ? seededRandom(stored.offset) : undefined;
  const descriptor = openSync(to.file, 'r+');
  try {
    let position = to.offset;
    for (const values of merged) {
      if (!isWithin(values, to.type === 'f16' ? BOUNDS.half : BOUNDS.other)) throw outOfRange(job, stacks);
      if (random) ditherForQ8(values, random);
      const piece = { name, type: to.type, shape: shape.length === 1 ? shape : [width, values.length / width] };
      const rounded = tensorInMemory(piece, quantise(device.ggml, to.type, values, width));
      const bytes = readWhole(to.inHfOrder ? inOrderOf('hf', config, rounded) : rounded);
      for (let done = 0; done < bytes.length;)
        done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
      position += bytes.length;
      onWritten(bytes.length);
    }
    return equalWeights;
  } finally {
    closeSync(descriptor);
  }
}
