// Reads one input's tensor as floats, in GGUF's order of rows and with its adapter added.
import type { Device } from '../../../native/ggml/device.ts';
import { dequantise } from '../../../native/ggml/quantise.ts';
import { tensorInFile, type TensorPlace } from '../../../native/ggml/tensor-source.ts';
import { decodeFactors } from '../../../native/model/adapter-gguf.ts';
import type { AdapterTarget, Factors } from '../../../native/model/adapter.ts';
import type { ModelConfig } from '../../../native/model/config.ts';
import { fuseMatrix } from '../../../native/model/fuse.ts';
import { at, type Range } from '../../../native/numbers.ts';
import { inOrderOf } from '../models/convert/hf-names.ts';
import { madeBy, scratchFloats, scratchScope } from './arithmetic/scratch.ts';

export interface Operand {
  readonly label: string;
  readonly stored: TensorPlace;
  readonly inHfOrder: boolean;
  readonly lora?: {
    readonly target: AdapterTarget;
    readonly a: TensorPlace;
    readonly b: TensorPlace;
    readonly scale: number;
  };
  /** For each token of the output, its row here, or -1. Without this, they are the same. */
  readonly rows?: Int32Array;
}

/** It reads into the kernels' memory. */
export type RowReader = (range: Range) => Float32Array;

const sourceAt = (place: TensorPlace) => tensorInFile(place, place.file, place.offset);

export const readFactors = ({ ggml }: Device, { target, a, b }: NonNullable<Operand['lora']>): Factors =>
  decodeFactors(ggml, { target, a: sourceAt(a), b: sourceAt(b) });

/** Rows that the input lacks are left zero. Neighbours are read together. */
const gathering =
  (read: RowReader, rows: Int32Array, width: number): RowReader =>
  ({ start, length }) => {
    const values = madeBy('clear', length * width);
    for (let done = 0, run = 1; done < length; done += run, run = 1) {
      const first = at(rows, start + done);
      if (first < 0) continue;
      while (done + run < length && rows[start + done + run] === first + run) run++;
      using _scope = scratchScope();
      values.set(read({ start: first, length: run }), done * width);
    }
    return values;
  };

export function readerOf(device: Device, config: ModelConfig, { stored, inHfOrder, lora, rows }: Operand): RowReader {
  const ordered = inHfOrder ? inOrderOf('gguf', config, sourceAt(stored)) : sourceAt(stored);
  const source = lora ? fuseMatrix(device, ordered, readFactors(device, lora), lora.scale) : ordered;
  const read: RowReader = (range) => dequantise(device.ggml, source.type, source.readRows(range), scratchFloats);
  return rows ? gathering(read, rows, at(stored.shape, 0)) : read;
}
