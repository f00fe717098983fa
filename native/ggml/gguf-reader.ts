import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { gguf } from '@huggingface/gguf';
import { at } from '../numbers.ts';
import { VALUE_TYPES, type EncodedValue } from './gguf-writer.ts';
import { cutOff, readBytes, tensorInFile, type TensorSource } from './tensor-source.ts';
import { blockLength, byteSize, typeWithId } from './tensor-types.ts';

/** A model or an adapter: its settings, and its tensors by name. */
export interface Weights {
  /** How messages name it. */
  readonly label: string;
  readonly metadata: Readonly<Record<string, unknown>>;
  readonly tensors: ReadonlyMap<string, TensorSource>;
}

const SHARD_SUFFIX = /-\d{5}-of-(\d{5})\.gguf$/;

/** The files of a split GGUF from any one of them, or else the file itself. */
export function shardNames(file: string): string[] {
  const count = SHARD_SUFFIX.exec(file)?.[1];
  if (!count) return [file];
  return Array.from({ length: Number(count) }, (_, index) =>
    file.replace(SHARD_SUFFIX, `-${String(index + 1).padStart(5, '0')}-of-${count}.gguf`),
  );
}

export const isGguf = async (file: string): Promise<boolean> =>
  (await stat(file)).size >= 4 && Buffer.from(readBytes(file, 0, 4)).toString('latin1') === 'GGUF';

async function readShard(file: string) {
  if (!(await isGguf(file))) {
    throw new Error(`${file} is not a GGUF file; give a .gguf file or a Hugging Face folder, or download it again.`);
  }
  const damaged = (): Error => new Error(`${file} has a damaged or cut-off header; download or copy it again.`);
  const header = await gguf(path.resolve(file), { allowLocalFile: true }).catch(() => {
    throw damaged();
  });
  const { size } = await stat(file);
  if (header.tensorInfoByteRange[1] > size) throw cutOff(file);
  if (!header.littleEndian) throw new Error(`${file} is a big-endian GGUF; download the ordinary one.`);
  const tensors = header.tensorInfos.map(({ name, dtype, shape: sizes, offset }) => {
    const type = typeWithId(dtype);
    if (!type) throw new Error(`${file} stores ${name} in the unknown type ${dtype}; choose another quantisation.`);
    const shape = sizes.map(Number);
    if (!shape[0] || shape[0] % blockLength(type) !== 0) throw damaged();
    const start = Number(header.tensorDataOffset + offset);
    if (start + byteSize(type, shape) > size) throw cutOff(file);
    return tensorInFile({ name, type, shape }, file, start);
  });
  return { metadata: { ...header.metadata }, tensors, metadataEnd: header.tensorInfoByteRange[0] };
}

/** Reads the header, and checks that the file holds all that the header promises. */
export async function readGguf(file: string): Promise<Weights> {
  const names = shardNames(file);
  const missing = names.length > 1 && names.find((name) => !existsSync(name));
  if (missing) throw new Error(`${missing} is missing; put all ${names.length} parts of the model in one folder.`);
  const shards = await Promise.all(names.map(readShard));
  const tensors = new Map(shards.flatMap((shard) => shard.tensors).map((tensor) => [tensor.name, tensor]));
  return { label: file, metadata: shards[0]?.metadata ?? {}, tensors };
}

/** Where the first key begins, after the magic, the version and two counts. */
const METADATA_START = 24;
// source: gguf_type in gguf.h. Strings and arrays give their own lengths.
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8];

/** Every key's value as it is stored, for copying. Parsing would lose its type, and a token's leading byte order mark. */
export async function readEncodedMetadata(file: string): Promise<Record<string, EncodedValue>> {
  const first = at(shardNames(file), 0);
  const bytes = Buffer.from(readBytes(first, 0, (await readShard(first)).metadataEnd).buffer);
  const countAt = (offset: number): number => Number(bytes.readBigUInt64LE(offset));
  const endOf = (type: number, start: number): number => {
    if (type === VALUE_TYPES.string) return start + 8 + countAt(start);
    if (type !== VALUE_TYPES.array) return start + at(VALUE_BYTES, type);
    let end = start + 12;
    for (let left = countAt(start + 4); left > 0; left--) end = endOf(bytes.readUInt32LE(start), end);
    return end;
  };
  const entries: [string, EncodedValue][] = [];
  for (let start = METADATA_START; start < bytes.length;) {
    const keyEnd = endOf(VALUE_TYPES.string, start);
    const end = endOf(bytes.readUInt32LE(keyEnd), keyEnd + 4);
    entries.push([bytes.toString('utf8', start + 8, keyEnd), { encoded: bytes.subarray(keyEnd, end) }]);
    start = end;
  }
  return Object.fromEntries(entries);
}
