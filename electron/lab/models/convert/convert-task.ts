import { rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Ggml } from '../../../../native/ggml/binding.ts';
import { encodeGguf } from '../../../../native/ggml/gguf-writer.ts';
import { bytesOf, dequantise, quantise } from '../../../../native/ggml/quantise.ts';
import { openRuntime, type Runtime } from '../../../../native/ggml/runtime.ts';
import { readWhole, rowLength, tensorInMemory, type TensorSource } from '../../../../native/ggml/tensor-source.ts';
import {
  blockLength,
  byteSize,
  elementCount,
  TENSOR_TYPES,
  type TensorType,
} from '../../../../native/ggml/tensor-types.ts';
import { configMetadata, expectedTensors, readConfig, type ModelConfig } from '../../../../native/model/config.ts';
import { norm, sum } from '../../../../native/numbers.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { createAtomically, expectFreeDisk, partialName } from '../../workspace/files.ts';
import { QUANTISATIONS, type Quantisation } from '../quantisations.ts';
import { readFolderTensors } from '../safetensors.ts';
import { readModelFile } from '../store.ts';
import { readFolderConfig } from './hf-config.ts';
import { hfName, hfOutputOrder } from './hf-names.ts';
import { readTokenizerMetadata } from './hf-tokenizer.ts';

export interface Conversion {
  /** A Hugging Face folder or a GGUF file. */
  readonly from: string;
  readonly to: string;
  readonly name: string;
  readonly quant: Quantisation;
}

/** The types that llama.cpp's converter writes itself; its quantiser makes the mixtures. */
const PLAIN_TYPES = ['f32', 'f16', 'bf16', 'q8_0'];
const QUANTISER_BUFFER_BYTES = 2 ** 29;

function inGgufOrder(config: ModelConfig, source: TensorSource): TensorSource {
  const order = hfOutputOrder(config, source.name);
  if (!order) return source;
  const outputs = source.shape.at(-1) ?? 1;
  const size = byteSize(source.type, source.shape) / outputs;
  const readRows: TensorSource['readRows'] = (range) => {
    const original = readWhole(source);
    const moved = new Uint8Array(original.length);
    for (let output = 0; output < outputs; output++) {
      moved.set(original.subarray(order(output) * size, (order(output) + 1) * size), output * size);
    }
    return tensorInMemory(source, moved).readRows(range);
  };
  return { ...source, readRows };
}

function storedAs(ggml: Ggml, folder: string, wanted: TensorType, source: TensorSource): TensorSource {
  const width = rowLength(source);
  const type = source.shape.length === 1 ? 'f32' : width % blockLength(wanted) === 0 ? wanted : 'f16';
  const readRows: TensorSource['readRows'] = (range) => {
    const values = dequantise(ggml, source.type, source.readRows(range));
    if (!Number.isFinite(norm(values))) {
      throw new Error(`${folder} has values that are not numbers in ${hfName(source.name)}; download the model again.`);
    }
    return quantise(ggml, type, values, width);
  };
  return { ...source, type, readRows };
}

/** The folder's tensors under their GGUF names, checked against its configuration. */
async function readFolder(folder: string) {
  const { config, tiedHead, frequencyFactors } = await readFolderConfig(folder);
  const unused = new Map((await readFolderTensors(folder)).map((tensor) => [tensor.name, tensor]));
  if (tiedHead) unused.delete('lm_head.weight');
  const tensors = expectedTensors(config).flatMap(({ name, shape, required }) => {
    if (name === 'rope_freqs.weight' && frequencyFactors) {
      return [tensorInMemory({ name, type: 'f32', shape }, bytesOf(frequencyFactors))];
    }
    const original = hfName(name) ?? name;
    const source = unused.get(original);
    unused.delete(original);
    if (source ? source.shape.join() !== shape.join() : required || (name === 'output.weight' && !tiedHead)) {
      throw new Error(`${folder} lacks ${original} in the shape that config.json implies; download the model again.`);
    }
    return source ? [inGgufOrder(config, { ...source, name })] : [];
  });
  const unknown = [...unused.keys()].find((name) => !name.endsWith('.inv_freq'));
  if (unknown)
    throw new Error(`${folder} has a tensor, ${unknown}, that a plain ${config.architecture} lacks; use a GGUF of it.`);
  return { config, tensors };
}

async function convertFolder({ ggml }: Runtime, { from, to, name, quant }: Conversion, context: JobContext) {
  const { config, tensors } = await readFolder(from);
  const type = TENSOR_TYPES.find((known) => known === quant) ?? 'f32';
  const stored = tensors.map((tensor) => storedAs(ggml, from, type, tensor));
  const metadata = {
    ...configMetadata(config),
    'general.type': 'model',
    'general.name': name,
    'general.file_type': QUANTISATIONS[quant].fileType,
    'general.quantization_version': 2,
    ...(await readTokenizerMetadata(from, config.vocabulary)),
  };
  const total = sum(stored.map((tensor) => byteSize(tensor.type, tensor.shape)));
  await expectFreeDisk(path.dirname(to), total, 'Converting the model');
  const progress = progressReporter(context, 'Converting to GGUF', total, 'bytes');
  function* counted(): Generator<Uint8Array> {
    let done = 0;
    for (const piece of encodeGguf(metadata, stored)) {
      progress(Math.min(total - 1, (done += piece.length)));
      yield piece;
    }
  }
  await writeFile(to, counted(), { signal: context.signal });
  readConfig(await readModelFile(to));
}

async function quantiseFile({ ggml, threads }: Runtime, { from, to, quant }: Conversion, context: JobContext) {
  const tensors = [...(await readModelFile(from)).tensors.values()];
  const { fileType, bits } = QUANTISATIONS[quant];
  await expectFreeDisk(
    path.dirname(to),
    (sum(tensors.map(({ shape }) => elementCount(shape))) * bits) / 8,
    'Quantising',
  );
  context.report({ kind: 'progress', label: `Quantising to ${quant}` });
  if (!ggml.quantiseModel(from, to, { threads, fileType, maxBufferBytes: QUANTISER_BUFFER_BYTES })) {
    throw new Error(`${from} could not be quantised; start from an F16, BF16 or F32 file, or from safetensors.`);
  }
}

export async function convertModel(conversion: Conversion, context: JobContext): Promise<void> {
  const runtime = await openRuntime({ useGpu: false });
  await createAtomically(conversion.to, async (to) => {
    if (!(await stat(conversion.from)).isDirectory()) return quantiseFile(runtime, { ...conversion, to }, context);
    if (PLAIN_TYPES.includes(conversion.quant)) return convertFolder(runtime, { ...conversion, to }, context);
    const between = partialName(conversion.to);
    try {
      await convertFolder(runtime, { ...conversion, to: between, quant: 'f16' }, context);
      await quantiseFile(runtime, { ...conversion, from: between, to }, context);
    } finally {
      await rm(between, { force: true });
    }
  });
}
