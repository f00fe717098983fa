// One softmax over many keys, taken in parts of bounded size and merged by their log-sum-exps.
import {
  accumulate,
  add,
  assign,
  exp,
  getRows,
  log,
  mul,
  placeOfLargest,
  softMax,
  softplus,
  sub,
} from '../ggml/ops.ts';
import { mixRows, mulMat } from '../ggml/products.ts';
import { indices, input, type Tensor } from '../ggml/tensor.ts';
import { reshape, rows, transposed } from '../ggml/views.ts';
import type { Range } from '../numbers.ts';
import type { HeadCache } from './cache.ts';

export interface Weighed {
  /** [keys, queries], each row summing to 1. */
  readonly probabilities: Tensor;
  /** [1, queries] */
  readonly logSum: Tensor;
}

export interface Attended {
  /** [head size, queries] */
  readonly mixed: Tensor;
  readonly logSum: Tensor;
}

/** No operation gives the log-sum-exp. It is any score less the log of its probability, and the top one is never 0. */
function weigh(scores: Tensor): Weighed {
  const [keys, queries] = scores.shape;
  const top = placeOfLargest(scores);
  const atTop = (x: Tensor) => reshape(getRows(reshape(x, 1, keys, queries), top), 1, queries);
  const probabilities = softMax(scores);
  return { probabilities, logSum: sub(atTop(scores), log(atTop(probabilities))) };
}

const HIDDEN = -1e30;

/** For queries that are the last of these keys. */
export function causalMask(keys: number, queries: number): Tensor {
  let mask: Float32Array | undefined;
  return input('f32', [keys, queries], () => {
    if (mask) return mask;
    mask = new Float32Array(keys * queries);
    for (let query = 0; query < queries; query++) {
      mask.fill(HIDDEN, query * keys + keys - queries + query + 1, (query + 1) * keys);
    }
    return mask;
  });
}

/** `queries` are scaled already. With a mask, they are one run of its rows for each head. */
export function weighRange(cache: HeadCache, keys: Range, queries: Tensor, mask?: Tensor): Weighed {
  const scores = mulMat(rows(cache.key, keys), queries);
  if (!mask) return weigh(scores);
  const byHead = reshape(scores, keys.length, mask.shape[1], queries.shape[1] / mask.shape[1]);
  return weigh(reshape(add(byHead, mask), ...scores.shape));
}

export function attendToRange(cache: HeadCache, keys: Range, queries: Tensor, mask?: Tensor): Attended {
  const { probabilities, logSum } = weighRange(cache, keys, queries, mask);
  const picks = input('i32', [keys.length], () => new Int32Array(keys.length).map((_, row) => keys.start + row));
  const portable = mulMat(transposed(getRows(cache.value, picks)), probabilities);
  return { mixed: mixRows(rows(cache.value, keys), probabilities, portable), logSum };
}

/** Each of the blocks that `queries` divide into attends to its own list of keys, and `picks` holds those in turn. */
export function attendToLists(cache: HeadCache, picks: Int32Array, blocks: number, queries: Tensor): Attended {
  const [headSize, count] = queries.shape;
  const [keys, chosen] = [picks.length / blocks, indices(picks)];
  const gathered = (table: Tensor) => reshape(getRows(table, chosen), headSize, keys, blocks);
  const scores = mulMat(gathered(cache.key), reshape(queries, headSize, count / blocks, blocks));
  const { probabilities, logSum } = weigh(reshape(scores, keys, count));
  const mixed = mixRows(gathered(cache.value), reshape(probabilities, ...scores.shape));
  return { mixed: reshape(mixed, headSize, count), logSum };
}

export const addLogs = (a: Tensor, b: Tensor): Tensor => add(a, softplus(sub(b, a)));

export const shareOf = (part: Tensor, whole: Tensor): Tensor => exp(sub(part, whole));

// The log-sum-exp comes first in each, so that the softmax can overwrite the scores.

export const begin = (total: Attended, part: Attended): Tensor[] => [
  assign(total.logSum, part.logSum),
  assign(total.mixed, part.mixed),
];

export function merge(total: Attended, part: Attended): Tensor[] {
  const logSum = addLogs(total.logSum, part.logSum);
  return [
    assign(total.logSum, logSum),
    accumulate(total.mixed, mul(sub(part.mixed, total.mixed), shareOf(part.logSum, logSum))),
  ];
}
