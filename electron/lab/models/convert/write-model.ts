// Writes a model's tensors in the type that was asked for, a slice at a time.
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Ggml } from '../../../../native/ggml/binding.ts';
import { encodeGguf, type GgufMetadata } from '../../../../native/ggml/gguf-writer.ts';
import { dequantise, quantise } from '../../../../native/ggml/quantise.ts';
import type { Runtime } from '../../../../native/ggml/runtime.ts';
import { rowLength, type TensorSource } from '../../../../native/ggml/tensor-source.ts';
import { blockLength, byteSize, type TensorType } from '../../../../native/ggml/tensor-types.ts';
import { at, norm, sum } from '../../../../native/numbers.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { expectFreeDisk, partialName } from '../../workspace/files.ts';
import { QUANTISATIONS, type Quantisation } from '../quantisations.ts';
import { readModelFile } from '../store.ts';
import { hfName } from './hf-names.ts';
import { bytesAs, plainType } from './sizes.ts';

const QUANTISER_BUFFER_BYTES = 2 ** 29;
/** BERT's, which llama.cpp takes only in F32. */
const ADDED_AS_THEY_ARE = /^(position_embd|token_types)\./;

export interface ModelContent {
  readonly metadata: GgufMetadata;
  readonly tensors: readonly TensorSource[];
  /** How messages name where the tensors come from. */
  readonly label: string;
  /** What the progress is called. */
  readonly activity: string;
  /** Whether every matrix may be rounded. Of other architectures, only llama.cpp's quantiser knows which may. */
  readonly plainMatrices: boolean;
}

interface Output {
  readonly to: string;
  readonly quant: Quantisation;
}

export function storedAs(ggml: Ggml, label: string, type: TensorType, source: TensorSource): TensorSource {
  const readRows: TensorSource['readRows'] = (range) => {
    const stored = source.readRows(range);
    const values = dequantise(ggml, source.type, stored);
    if (!Number.isFinite(norm(values))) {
      const name = hfName(source.name) ?? source.name;
      throw new Error(`${label} has values that are not numbers in ${name}; download or train it again.`);
    }
    return type === source.type ? stored : quantise(ggml, type, values, rowLength(source));
  };
  return { ...source, type, readRows };
}

/** Passes pieces through, and reports how far they are in the bytes of these tensors. */
export function byteCounter(context: JobContext, label: string, tensors: readonly TensorSource[]) {
  const total = sum(tensors.map(({ type, shape }) => byteSize(type, shape)));
  const progress = progressReporter(context, label, total, 'bytes');
  let done = 0;
  function* counted(pieces: Iterable<Uint8Array>): Generator<Uint8Array> {
    for (const piece of pieces) {
      progress(Math.min(total - 1, (done += piece.length)));
      yield piece;
    }
  }
  return { total, counted };
}

export const fileTypeMetadata = (quant: Quantisation): GgufMetadata => ({
  'general.file_type': QUANTISATIONS[quant].fileType,
  'general.quantization_version': 2,
});

/** Writes the tensors in the types that they have. */
export async function writeGguf(
  { metadata, tensors, activity }: ModelContent,
  { to, quant }: Output,
  context: JobContext,
) {
  const { total, counted } = byteCounter(context, activity, tensors);
  await expectFreeDisk(path.dirname(to), total, activity);
  const pieces = encodeGguf({ ...metadata, ...fileTypeMetadata(quant) }, tensors);
  await writeFile(to, counted(pieces), { signal: context.signal });
}

export async function quantiseFile(
  { ggml, threads }: Runtime,
  { from, to, quant }: Output & { readonly from: string },
  context: JobContext,
): Promise<void> {
  const { fileType } = QUANTISATIONS[quant];
  await expectFreeDisk(path.dirname(to), bytesAs(await readModelFile(from), quant), 'Quantising');
  context.report({ kind: 'progress', label: `Quantising to ${quant}` });
  if (!ggml.quantiseModel(from, to, { threads, fileType, maxBufferBytes: QUANTISER_BUFFER_BYTES })) {
    throw new Error(`${from} could not be quantised; start from an F16, BF16 or F32 file, or from safetensors.`);
  }
}

/** Vectors stay in F32, and rows that are no whole number of blocks go to F16. */
export function storedType(wanted: TensorType, { name, shape }: Pick<TensorSource, 'name' | 'shape'>): TensorType {
  if (shape.length === 1 || ADDED_AS_THEY_ARE.test(name)) return 'f32';
  return at(shape, 0) % blockLength(wanted) === 0 ? wanted : 'f16';
}

/** Has `write` make the file in a plain type, or else one in F16 for llama.cpp's quantiser. */
export async function writeQuantised(
  runtime: Runtime,
  output: Output,
  plainMatrices: boolean,
  context: JobContext,
  write: (type: TensorType, output: Output) => Promise<void>,
): Promise<void> {
  const type = plainMatrices && plainType(output.quant);
  if (type) return write(type, output);
  const between = partialName(output.to);
  try {
    await write('f16', { to: between, quant: 'f16' });
    await quantiseFile(runtime, { ...output, from: between }, context);
  } finally {
    await rm(between, { force: true });
  }
}

export function writeModel(runtime: Runtime, content: ModelContent, output: Output, context: JobContext) {
  const { label, plainMatrices } = content;
  return writeQuantised(runtime, output, plainMatrices, context, (wanted, direct) => {
    const tensors = content.tensors.map((tensor) => {
      const type = !plainMatrices && tensor.type === 'f32' ? 'f32' : storedType(wanted, tensor);
      return tensor.type === 'i32' ? tensor : storedAs(runtime.ggml, label, type, tensor);
    });
    return writeGguf({ ...content, tensors }, direct, context);
  });
}
