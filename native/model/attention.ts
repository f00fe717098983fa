import { addToRows, getRows, scale, softMax, softMaxBack, store } from '../ggml/ops.ts';
import { flashAttention, mixRows, mulMat, sumOuterProducts } from '../ggml/products.ts';
import { withShortcut, type Tensor } from '../ggml/tensor.ts';
import { cont, reshape, rows, swapAxes } from '../ggml/views.ts';
import type { BlockInputs } from './batch-inputs.ts';
import type { ModelConfig } from './config.ts';

/** Each is [heads * head size, all tokens of the batch]. */
export interface AttentionTensors {
  readonly query: Tensor;
  readonly key: Tensor;
  readonly value: Tensor;
  readonly mixed: Tensor;
}

/**
 * Softmax attention of one block of queries. The probabilities are never stored: the backward pass computes them
 * again, which keeps memory linear in the length.
 */
export function attend(config: ModelConfig, block: BlockInputs, values: AttentionTensors) {
  const { heads, keyHeads, headSize } = config;
  const { queries, seen, padded, mask } = block;
  const factor = 1 / Math.sqrt(headSize);
  const [width] = mask.shape;

  const byHead = (x: Tensor) => reshape(x, headSize, x.shape[0] / headSize, x.shape[1]);
  const splitHeads = (x: Tensor) => cont(swapAxes(byHead(x), 1));
  const joinHeads = (x: Tensor, count: number, tokens: number) =>
    cont(swapAxes(reshape(x, headSize, tokens, count), 1));
  // The heads that share a key head become more columns of one product.
  const grouped = (x: Tensor) => reshape(x, x.shape[0], (queries.length * heads) / keyHeads, keyHeads);

  const query = splitHeads(rows(values.query, queries));
  const key = splitHeads(getRows(values.key, padded));
  const value = splitHeads(getRows(values.value, padded));
  const scores = reshape(mulMat(key, grouped(query)), width, queries.length, heads);
  const probabilities = grouped(softMax(scores, factor, mask));

  return {
    forward(): Tensor[] {
      const keysOf = (table: Tensor) =>
        byHead(block.isWhole ? rows(table, { start: 0, length: width }) : getRows(table, padded));
      const operands = {
        query: byHead(rows(values.query, queries)),
        key: keysOf(values.key),
        value: keysOf(values.value),
      };
      const inSteps = joinHeads(mixRows(value, probabilities), heads, queries.length);
      return [
        store(rows(values.mixed, queries), withShortcut(inSteps, flashAttention(operands, block.halfMask, factor))),
      ];
    },

    /** Reads the gradient of `mixed`, stores that of the queries and adds to those of the keys and values. */
    backward(gradients: AttentionTensors): Tensor[] {
      const addToSeen = (table: Tensor, perHead: Tensor) => {
        const all = reshape(joinHeads(perHead, keyHeads, width), headSize * keyHeads, width);
        return addToRows(table, seen, rows(all, { start: 0, length: seen.shape[0] }));
      };
      const dMixed = grouped(splitHeads(rows(gradients.mixed, queries)));
      const dScores = softMaxBack(mulMat(value, scale(dMixed, factor)), probabilities);
      return [
        addToSeen(gradients.value, sumOuterProducts(dMixed, probabilities)),
        addToSeen(gradients.key, sumOuterProducts(grouped(query), dScores)),
        store(rows(gradients.query, queries), joinHeads(mixRows(key, dScores), heads, queries.length)),
      ];
    },
  };
}
