import { closeSync, openSync, readSync } from 'node:fs';
import { at, ranges, type Range } from '../numbers.ts';
import { byteSize, elementCount, type TensorType } from './tensor-types.ts';

/** A tensor that is read some rows at a time: very large buffers fail in Electron, and cost memory anywhere. */
export interface TensorSource {
  readonly name: string;
  readonly type: TensorType;
  /** The first dimension varies fastest. */
  readonly shape: readonly number[];
  readRows(range: Range): Uint8Array;
}

const SLICE_VALUES = 2 ** 20;

export const rowLength = ({ shape }: TensorSource): number => at(shape, 0);
export const rowCount = (source: TensorSource): number => elementCount(source.shape) / rowLength(source);
export const readWhole = (source: TensorSource): Uint8Array => source.readRows({ start: 0, length: rowCount(source) });

export function* slices(source: TensorSource): Generator<Uint8Array> {
  for (const range of ranges(rowCount(source), Math.ceil(SLICE_VALUES / rowLength(source)))) {
    yield source.readRows(range);
  }
}

export type Description = Omit<TensorSource, 'readRows'>;

/** Where a tensor's bytes lie. Plain data, so that another thread can be told. */
export interface TensorPlace extends Description {
  readonly file: string;
  readonly offset: number;
}

/** A file of tensors: what it begins with, where each tensor goes, and its whole size. */
export interface FileLayout {
  readonly header: Uint8Array;
  readonly offsets: readonly number[];
  readonly bytes: number;
}

export type FileTensor = TensorSource & TensorPlace;

export function tensorInMemory(description: Description, bytes: Uint8Array): TensorSource {
  const rowBytes = byteSize(description.type, [at(description.shape, 0)]);
  return {
    ...description,
    readRows: ({ start, length }) => bytes.subarray(start * rowBytes, (start + length) * rowBytes),
  };
}

export function tensorInFile(description: Description, file: string, offset: number): FileTensor {
  const rowBytes = byteSize(description.type, [at(description.shape, 0)]);
  return {
    ...description,
    file,
    offset,
    readRows: ({ start, length }) => readBytes(file, offset + start * rowBytes, length * rowBytes),
  };
}

export function readBytes(file: string, position: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  const descriptor = openSync(file, 'r');
  try {
    for (let done = 0; done < length;) {
      const read = readSync(descriptor, bytes, done, length - done, position + done);
      if (read === 0) throw cutOff(file);
      done += read;
    }
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

export const cutOff = (file: string): Error =>
  new Error(`${file} is cut off before the end of its data; download or copy it again.`);
