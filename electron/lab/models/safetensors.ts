import { stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { cutOff, readBytes, slices, tensorInFile } from '../../../native/ggml/tensor-source.ts';
import type { Description, FileLayout, FileTensor, TensorSource } from '../../../native/ggml/tensor-source.ts';
import { byteSize, type TensorType } from '../../../native/ggml/tensor-types.ts';
import { roundUp } from '../../../native/numbers.ts';
import { namesIn } from '../workspace/files.ts';
import { readJson } from '../workspace/records.ts';
import { countBytes } from './layout.ts';

/** The format's own limit. */
const MAX_HEADER_BYTES = 100e6;
const SHARD_BYTES = 4e9;
const INDEX = 'model.safetensors.index.json';
const TYPES: Readonly<Record<string, TensorType>> = { F32: 'f32', F16: 'f16', BF16: 'bf16' };

const size = z.number().int().nonnegative();
const Entry = z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) });

function parseHeader(bytes: Uint8Array) {
  try {
    const all = z.record(z.string(), z.unknown()).parse(JSON.parse(Buffer.from(bytes).toString()));
    // Older BERT files list their positions, which are no weights.
    return Object.entries(all).flatMap(([name, entry]) =>
      name === '__metadata__' || name.endsWith('embeddings.position_ids') ? [] : [{ name, ...Entry.parse(entry) }],
    );
  } catch {
    return undefined;
  }
}

/** Shapes are turned into ggml's order; the bytes are the same in both. */
export async function readSafetensors(file: string): Promise<FileTensor[]> {
  const fileSize = (await stat(file)).size;
  const damaged = () =>
    new Error(`${file} is not a whole safetensors file; download it again (with git, run "git lfs pull").`);
  const headerSize = Number(Buffer.from(readBytes(file, 0, 8)).readBigUInt64LE());
  const entries = headerSize <= MAX_HEADER_BYTES ? parseHeader(readBytes(file, 8, headerSize)) : undefined;
  if (!entries) throw damaged();
  return entries.map(({ name, dtype, shape, data_offsets: [start, end] }) => {
    const type = TYPES[dtype];
    if (!type) throw new Error(`${file} stores ${name} as ${dtype}; use the model's unquantised weights, or a GGUF.`);
    if (end - start !== byteSize(type, shape)) throw damaged();
    if (8 + headerSize + end > fileSize) throw cutOff(file);
    return tensorInFile({ name, type, shape: shape.length ? shape.toReversed() : [1] }, file, 8 + headerSize + start);
  });
}

async function weightFiles(folder: string): Promise<string[]> {
  const names = await namesIn(folder);
  if (names.includes('model.safetensors')) return ['model.safetensors'];
  if (!names.includes(INDEX)) return names.filter((name) => /^model.*\.safetensors$/.test(name));
  const index = z.object({ weight_map: z.record(z.string(), z.string()) });
  const { weight_map } = await readJson(path.join(folder, INDEX), index, 'download the model again');
  const shards = [...new Set(Object.values(weight_map))];
  const missing = shards.find((shard) => !names.includes(shard));
  if (missing)
    throw new Error(`${folder} lacks ${missing}, one of the model's ${shards.length} parts; download it too.`);
  return shards;
}

/** The tensors of a Hugging Face folder, sharded or not. */
export async function readFolderTensors(folder: string): Promise<FileTensor[]> {
  const files = await weightFiles(folder);
  if (files.length === 0) throw new Error(`${folder} has no model.safetensors; download the weights in that format.`);
  return (await Promise.all(files.map((file) => readSafetensors(path.join(folder, file))))).flat();
}

/** All of a safetensors file but its tensors' values. */
export function layOutSafetensors(tensors: readonly Description[]): FileLayout {
  let offset = 0;
  const entries = tensors.map(({ name, type, shape }) => {
    const data_offsets = [offset, (offset += byteSize(type, shape))] as const;
    return [name, { dtype: type.toUpperCase(), shape: shape.toReversed(), data_offsets }] as const;
  });
  const json = JSON.stringify({ __metadata__: { format: 'pt' }, ...Object.fromEntries(entries) });
  const header = Buffer.alloc(8 + roundUp(Buffer.byteLength(json), 8), ' ');
  header.writeBigUInt64LE(BigInt(header.length - 8));
  header.write(json, 8);
  const offsets = entries.map(([, { data_offsets }]) => header.length + data_offsets[0]);
  return { header, offsets, bytes: header.length + offset };
}

/** The bytes of a safetensors file, in pieces of bounded size. */
export function* encodeSafetensors(tensors: readonly TensorSource[]): Generator<Uint8Array> {
  yield layOutSafetensors(tensors).header;
  for (const tensor of tensors) yield* slices(tensor);
}

/** The files of a folder that holds these tensors, each of at most `shardBytes` unless one tensor is larger. */
export function shardTensors<Tensor extends Description>(tensors: readonly Tensor[], shardBytes = SHARD_BYTES) {
  const shards: Tensor[][] = [];
  let filled = Infinity;
  for (const tensor of tensors) {
    const bytes = byteSize(tensor.type, tensor.shape);
    const fits = filled + bytes <= shardBytes;
    if (fits) shards.at(-1)?.push(tensor);
    else shards.push([tensor]);
    filled = fits ? filled + bytes : bytes;
  }
  const padded = (count: number): string => String(count).padStart(5, '0');
  return shards.map((part, index) => ({
    file:
      shards.length === 1 ? 'model.safetensors' : `model-${padded(index + 1)}-of-${padded(shards.length)}.safetensors`,
    tensors: part,
  }));
}

/** The document that says which shard holds what, by its name. One file needs none. */
export function shardIndex(
  shards: readonly { file: string; tensors: readonly Description[] }[],
): Record<string, object> {
  const all = shards.flatMap(({ file, tensors }) => tensors.map((tensor) => ({ ...tensor, file })));
  const weight_map = Object.fromEntries(all.map(({ name, file }) => [name, file]));
  return shards.length > 1 ? { [INDEX]: { metadata: { total_size: countBytes(all) }, weight_map } } : {};
}
