// What every layer reads of a batch besides its activations: positions, keys to gather, and masks.
import { input, type Tensor } from '../ggml/tensor.ts';
import { at, roundUp, type Range } from '../numbers.ts';
import type { AttentionBlock } from './token-tree.ts';

/** The CPU's fast matrix kernels need sizes that are multiples of this. */
export const KEY_MULTIPLE = 16;
const HALF_MINUS_INFINITY = 0xfc00;

export interface BatchLayout {
  readonly positions: Int32Array;
  readonly chunks: readonly Range[];
  readonly blocks: readonly AttentionBlock[];
  /** With a cache: the row of the first token. */
  readonly cacheStart?: number;
}

export interface BlockInputs extends Pick<AttentionBlock, 'queries' | 'isWhole'> {
  /** Its keys, and those with padding, which is as wide as the masks. */
  readonly seen: Tensor;
  readonly padded: Tensor;
  readonly mask: Tensor;
  readonly halfMask: Tensor;
}

export interface ChunkInputs extends Range {
  readonly positions: Tensor;
  readonly cacheRows: Tensor;
}

export interface BatchInputs {
  readonly chunks: readonly ChunkInputs[];
  readonly blocks: readonly BlockInputs[];
}

export const paddedWidth = ({ keyCount }: AttentionBlock): number => roundUp(keyCount, KEY_MULTIPLE);

/** The shapes are those of the present layout, and the content that of the layout at the time when it is asked for. */
export function batchInputs(layout: () => BatchLayout, make = input, widthOf = paddedWidth): BatchInputs {
  const chunks = layout().chunks.map(({ start, length }) => ({
    ...{ start, length },
    positions: make('i32', [length], () => layout().positions.subarray(start, start + length)),
    cacheRows: make('i32', [length], () =>
      new Int32Array(length).map((_, row) => (layout().cacheStart ?? 0) + start + row),
    ),
  }));
  const blocks = layout().blocks.map((first, index) => {
    const [{ queries, keyCount, isWhole }, width] = [first, widthOf(first)];
    const [block, cells] = [() => at(layout().blocks, index), [width, queries.length]];
    const size = width * queries.length;
    return {
      ...{ queries, isWhole },
      seen: make('i32', [keyCount], () => block().keys()),
      padded: make('i32', [width], () => {
        const padded = new Int32Array(width);
        padded.set(block().keys());
        return padded;
      }),
      mask: make('f32', cells, () => block().reveal(new Float32Array(size).fill(-Infinity), width)),
      halfMask: make('f16', cells, () => block().reveal(new Uint16Array(size).fill(HALF_MINUS_INFINITY), width)),
    };
  });
  return { chunks, blocks };
}
