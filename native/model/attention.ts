import { addToRows, assign, getRows, scale, softMax, softMaxBack } from '../ggml/ops.ts';
import { mixRows, mulMat, sumOuterProducts } from '../ggml/products.ts';
import { indices, input, type Tensor } from '../ggml/tensor.ts';
import { cont, reshape, rows, swapAxes } from '../ggml/views.ts';
import { roundUp } from '../numbers.ts';
import type { ModelConfig } from './config.ts';
import type { AttentionBlock } from './token-tree.ts';

/** Each is [heads * head size, all tokens of the batch]. */
export interface AttentionTensors {
  readonly query: Tensor;
  readonly key: Tensor;
  readonly value: Tensor;
  readonly mixed: Tensor;
}

/** The CPU's fast matrix kernels need sizes that are multiples of this. */
const KEY_MULTIPLE = 16;

/**
 * Softmax attention of one block of queries. The probabilities are never stored: the backward pass computes them
 * again, which keeps memory linear in the length.
 */
export function attend(config: ModelConfig, block: AttentionBlock, values: AttentionTensors) {
  const { heads, keyHeads, headSize } = config;
  const { queries, keyCount } = block;
  const factor = 1 / Math.sqrt(headSize);
  const width = roundUp(keyCount, KEY_MULTIPLE);

  const paddedKeys = input('i32', [width], () => {
    const padded = new Int32Array(width);
    padded.set(block.keys());
    return padded;
  });
  const mask = input('f32', [width, queries.length], () =>
    block.reveal(new Float32Array(width * queries.length).fill(-Infinity), width),
  );

  const splitHeads = (x: Tensor, count: number) => cont(swapAxes(reshape(x, headSize, count, x.shape[1]), 1));
  const joinHeads = (x: Tensor, count: number, tokens: number) =>
    reshape(cont(swapAxes(reshape(x, headSize, tokens, count), 1)), headSize * count, tokens);
  // The heads that share a key head become more columns of one product.
  const grouped = (x: Tensor) => reshape(x, x.shape[0], (queries.length * heads) / keyHeads, keyHeads);

  const query = splitHeads(rows(values.query, queries), heads);
  const key = splitHeads(getRows(values.key, paddedKeys), keyHeads);
  const value = splitHeads(getRows(values.value, paddedKeys), keyHeads);
  const scores = reshape(mulMat(key, grouped(query)), width, queries.length, heads);
  const probabilities = grouped(softMax(scores, factor, mask));

  return {
    forward: (): Tensor[] => [
      assign(rows(values.mixed, queries), joinHeads(mixRows(value, probabilities), heads, queries.length)),
    ],

    /** Reads the gradient of `mixed`, stores that of the queries and adds to those of the keys and values. */
    backward(gradients: AttentionTensors): Tensor[] {
      const seen = indices(block.keys());
      const addToSeen = (table: Tensor, perHead: Tensor) =>
        addToRows(table, seen, rows(joinHeads(perHead, keyHeads, width), { start: 0, length: keyCount }));
      const dMixed = grouped(splitHeads(rows(gradients.mixed, queries), heads));
      const dScores = softMaxBack(mulMat(value, scale(dMixed, factor)), probabilities);
      return [
        addToSeen(gradients.value, sumOuterProducts(dMixed, probabilities)),
        addToSeen(gradients.key, sumOuterProducts(grouped(query), dScores)),
        assign(rows(gradients.query, queries), joinHeads(mixRows(key, dScores), heads, queries.length)),
      ];
    },
  };
}
