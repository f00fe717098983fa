import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { at } from '../numbers.ts';
import { readHeader } from './gguf-header.ts';
import type { EncodedValue } from './gguf-writer.ts';
import { cutOff, readBytes, tensorInFile, type FileTensor, type TensorSource } from './tensor-source.ts';
import { blockLength, byteSize, typeWithId } from './tensor-types.ts';

/** A model or an adapter: its settings, and its tensors by name. */
export interface Weights<Tensor extends TensorSource = TensorSource> {
  /** How messages name it. */
  readonly label: string;
  readonly metadata: Readonly<Record<string, unknown>>;
  readonly tensors: ReadonlyMap<string, Tensor>;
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
  const { size } = await stat(file);
  // The version is a small number.
  if (readBytes(file, 4, 1)[0] === 0) throw new Error(`${file} is a big-endian GGUF; download the ordinary one.`);
  const header = readHeader(file, size);
  if (!header) throw damaged();
  const tensors = header.tensors.map(({ name, typeId, shape, start }) => {
    const type = typeWithId(typeId);
    if (!type) throw new Error(`${file} stores ${name} in the unknown type ${typeId}; choose another quantisation.`);
    if (!shape[0] || shape[0] % blockLength(type) !== 0) throw damaged();
    if (start + byteSize(type, shape) > size) throw cutOff(file);
    return tensorInFile({ name, type, shape }, file, start);
  });
  return { ...header, tensors };
}

/** Reads the header, and checks that the file holds all that the header promises. */
export async function readGguf(file: string): Promise<Weights<FileTensor>> {
  const names = shardNames(file);
  const missing = names.length > 1 && names.find((name) => !existsSync(name));
  if (missing) throw new Error(`${missing} is missing; put all ${names.length} parts of the model in one folder.`);
  const shards = await Promise.all(names.map(readShard));
  const tensors = new Map(shards.flatMap((shard) => shard.tensors).map((tensor) => [tensor.name, tensor]));
  return { label: file, metadata: shards[0]?.metadata ?? {}, tensors };
}

/** Every key's value as it is stored, for copying. */
export const readEncodedMetadata = async (file: string): Promise<Record<string, EncodedValue>> =>
  (await readShard(at(shardNames(file), 0))).encoded;
