import { roundUp, sum } from '../numbers.ts';
import { bytesOf } from './quantise.ts';
import { slices, type Description, type FileLayout, type TensorSource } from './tensor-source.ts';
import { byteSize, typeId } from './tensor-types.ts';

/** A bare number is written as an unsigned 32-bit integer; llama.cpp ignores a key of the wrong type. */
export type GgufValue =
  string | boolean | number | { readonly float: number } | readonly string[] | Int32Array | EncodedValue;

/** A value's type and content, as another GGUF file stores them. */
export interface EncodedValue {
  readonly encoded: Uint8Array;
}

export type GgufMetadata = Readonly<Record<string, GgufValue | undefined>>;

const VERSION = 3;
const ALIGNMENT = 32;
export const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };

const uint32 = (...values: number[]): Uint8Array => bytesOf(Uint32Array.from(values));
const uint64 = (...values: number[]): Uint8Array => bytesOf(BigUint64Array.from(values, BigInt));
const padding = (length: number): Uint8Array => new Uint8Array(roundUp(length, ALIGNMENT) - length);

function strings(texts: readonly string[]): Uint8Array {
  const bytes = Buffer.alloc(sum(texts.map((text) => 8 + Buffer.byteLength(text))));
  let offset = 0;
  for (const text of texts) {
    const length = bytes.write(text, offset + 8);
    bytes.writeUInt32LE(length, offset);
    offset += 8 + length;
  }
  return bytes;
}

function encodeValue(value: GgufValue): Uint8Array[] {
  if (typeof value === 'string') return [uint32(VALUE_TYPES.string), strings([value])];
  if (typeof value === 'boolean') return [uint32(VALUE_TYPES.bool), Uint8Array.of(Number(value))];
  if (typeof value === 'number') return [uint32(VALUE_TYPES.uint32, value)];
  if ('encoded' in value) return [value.encoded];
  if ('float' in value) return [uint32(VALUE_TYPES.float32), bytesOf(Float32Array.of(value.float))];
  const [type, content] =
    value instanceof Int32Array ? [VALUE_TYPES.int32, bytesOf(value)] : [VALUE_TYPES.string, strings(value)];
  return [uint32(VALUE_TYPES.array, type), uint64(value.length), content];
}

/** All of a GGUF file but its tensors' values. */
export function layOutGguf(metadata: GgufMetadata, tensors: readonly Description[]): FileLayout {
  const entries = Object.entries(metadata).flatMap(([key, value]) =>
    value === undefined ? [] : [[strings([key]), ...encodeValue(value)]],
  );
  const parts = [Buffer.from('GGUF'), uint32(VERSION), uint64(tensors.length, entries.length), ...entries.flat()];
  const offsets: number[] = [];
  let offset = 0;
  for (const { name, type, shape } of tensors) {
    offsets.push(offset);
    parts.push(strings([name]), uint32(shape.length), uint64(...shape), uint32(typeId(type)), uint64(offset));
    offset += roundUp(byteSize(type, shape), ALIGNMENT);
  }
  const header = Buffer.concat([...parts, padding(sum(parts.map(({ length }) => length)))]);
  return { header, offsets: offsets.map((start) => header.length + start), bytes: header.length + offset };
}

/** A tensor that can only be read from its start. */
export interface TensorStream extends Description {
  pieces(): Iterable<Uint8Array>;
}

/** The bytes of a GGUF file, in pieces of bounded size. */
export function* encodeGguf(
  metadata: GgufMetadata,
  tensors: readonly (TensorSource | TensorStream)[],
): Generator<Uint8Array> {
  yield layOutGguf(metadata, tensors).header;
  for (const tensor of tensors) {
    yield* 'pieces' in tensor ? tensor.pieces() : slices(tensor);
    yield padding(byteSize(tensor.type, tensor.shape));
  }
}

/** The values as they come back from a file. */
export const asRead = (metadata: GgufMetadata): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(metadata).map(([key, value]) => [
      key,
      typeof value === 'object' && 'float' in value ? value.float : value,
    ]),
  );
