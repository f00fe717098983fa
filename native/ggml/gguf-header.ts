// Reads a GGUF's header. @huggingface/gguf takes over a second for Qwen's 300,000 strings, and a command reads several.
import { roundUp } from '../numbers.ts';
import { VALUE_TYPES, type EncodedValue } from './gguf-writer.ts';
import { readBytes } from './tensor-source.ts';

export interface Header {
  readonly metadata: Record<string, unknown>;
  /** Every key's value as it is stored, for copying: parsing loses its type. */
  readonly encoded: Record<string, EncodedValue>;
  readonly tensors: { name: string; shape: number[]; typeId: number; start: number }[];
}

/** A header does not give its length. The first holds Qwen's; a longer one than the last is refused. */
const TRIED_LENGTHS = [2 ** 23, 2 ** 25, 2 ** 27];
const DEFAULT_ALIGNMENT = 32;
const MOST_DIMENSIONS = 4;

/** source: gguf_type in gguf.h */
const SCALARS: Readonly<Record<number, readonly [size: number, read: (bytes: Buffer, at: number) => unknown]>> = {
  0: [1, (bytes, at) => bytes.readUInt8(at)],
  1: [1, (bytes, at) => bytes.readInt8(at)],
  2: [2, (bytes, at) => bytes.readUInt16LE(at)],
  3: [2, (bytes, at) => bytes.readInt16LE(at)],
  4: [4, (bytes, at) => bytes.readUInt32LE(at)],
  5: [4, (bytes, at) => bytes.readInt32LE(at)],
  6: [4, (bytes, at) => bytes.readFloatLE(at)],
  7: [1, (bytes, at) => bytes.readUInt8(at) !== 0],
  10: [8, (bytes, at) => bytes.readBigUInt64LE(at)],
  11: [8, (bytes, at) => bytes.readBigInt64LE(at)],
  12: [8, (bytes, at) => bytes.readDoubleLE(at)],
};

/** Throws if the bytes are wrong, or end too soon. */
function parse(bytes: Buffer): Header {
  // After the magic and the version.
  let offset = 8;
  const take = (length: number): number => {
    if (offset + length > bytes.length) throw new RangeError();
    return (offset += length) - length;
  };
  const uint32 = (): number => bytes.readUInt32LE(take(4));
  const uint64 = (): number => uint32() + uint32() * 2 ** 32;
  const text = (): string => bytes.toString('utf8', take(uint64()), offset);
  const several = <T>(count: number, read: () => T, most = bytes.length - offset): T[] => {
    if (count > most) throw new RangeError();
    const items: T[] = [];
    while (items.length < count) items.push(read());
    return items;
  };
  const item = (type: number): unknown => {
    if (type === VALUE_TYPES.string) return text();
    const scalar = SCALARS[type];
    if (!scalar) throw new RangeError();
    return scalar[1](bytes, take(scalar[0]));
  };
  const value = (type: number): unknown => {
    if (type !== VALUE_TYPES.array) return item(type);
    const itemType = uint32();
    return several(uint64(), () => item(itemType));
  };

  const tensorCount = uint64();
  const entries = several(uint64(), () => {
    const [key, start] = [text(), offset];
    return { key, parsed: value(uint32()), encoded: bytes.subarray(start, offset) };
  });
  const metadata = Object.fromEntries(entries.map(({ key, parsed }) => [key, parsed]));
  const tensors = several(tensorCount, () => ({
    name: text(),
    shape: several(uint32(), uint64, MOST_DIMENSIONS),
    typeId: uint32(),
    start: uint64(),
  }));
  const dataStart = roundUp(offset, Number(metadata['general.alignment'] ?? DEFAULT_ALIGNMENT));
  if (!Number.isSafeInteger(dataStart)) throw new RangeError();
  return {
    metadata,
    encoded: Object.fromEntries(entries.map(({ key, encoded }) => [key, { encoded }])),
    tensors: tensors.map((tensor) => ({ ...tensor, start: dataStart + tensor.start })),
  };
}

/** Undefined if it is damaged or cut off. */
export function readHeader(file: string, size: number): Header | undefined {
  for (const length of TRIED_LENGTHS) {
    const bytes = Buffer.from(readBytes(file, 0, Math.min(size, length)).buffer);
    try {
      return parse(bytes);
    } catch {
      if (length >= size) break;
    }
  }
  return undefined;
}
