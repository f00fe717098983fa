import { argmax, assign, getRows, scale, setRows, softMax, sub } from '../ggml/ops.ts';
import type { Pool } from '../ggml/pool.ts';
import { floats, indices, type Tensor } from '../ggml/tensor.ts';
import { reshape } from '../ggml/views.ts';
import { at } from '../numbers.ts';
import { rmsNorm } from './blocks.ts';
import type { Matrix } from './matrix.ts';

export interface Head {
  readonly matrix: Matrix;
  readonly gain: Tensor;
  readonly normEpsilon: number;
}

/** Keeps small probabilities from rounding to zero in half precision. */
const PROBABILITY_SCALE = 4096;
const IMPOSSIBLE = -1e30;

/** Three numbers a token, from which `logProbability` follows. */
export type HeadReadings<T> = Record<'targetLogit' | 'rivalLogit' | 'rivalShare', T>;

/** Dividing the last norm's gain divides the logits, forward and backward. */
export const atTemperature = (head: Head, temperature: number): Head =>
  temperature === 1 ? head : { ...head, gain: scale(head.gain, 1 / temperature) };

export const logitsOf = (head: Head, hidden: Tensor): Tensor =>
  head.matrix.forward(rmsNorm(hidden, head.gain, head.normEpsilon).output);

/**
 * Scores each token against all *other* tokens. With `others` the softmax over those alone, the gradient of -log p at
 * the hidden state is (1 - p) * (headT * others - head[token]). No step subtracts two nearly equal numbers, so it
 * holds for p near 0 and near 1 alike. `direction` is that gradient without its factor 1 - p.
 */
export function predict(head: Head, hidden: Tensor, tokens: Int32Array, readings: HeadReadings<Tensor>) {
  const count = tokens.length;
  const normed = rmsNorm(hidden, head.gain, head.normEpsilon);
  const logits = head.matrix.forward(normed.output);
  const vocabulary = logits.shape[0];
  const asCells = (x: Tensor) => reshape(x, 1, vocabulary, count);
  const targets = indices(tokens, [1, count]);
  const struck = setRows(asCells(logits), targets, floats(new Float32Array(count).fill(IMPOSSIBLE), [1, 1, count]));
  const otherLogits = reshape(struck, vocabulary, count);
  const rival = reshape(argmax(otherLogits), 1, count);
  const others = softMax(otherLogits);
  return {
    // In this order: striking the targets overwrites their logits.
    statements: [
      assign(readings.targetLogit, getRows(asCells(logits), targets)),
      assign(readings.rivalLogit, getRows(struck, rival)),
      assign(readings.rivalShare, getRows(asCells(others), rival)),
    ],
    direction(): Tensor {
      const expected = scale(head.matrix.backward(scale(others, PROBABILITY_SCALE)), 1 / PROBABILITY_SCALE);
      return normed.backward(sub(expected, getRows(head.matrix.weights, indices(tokens))));
    },
  };
}

/** Commits the pool. `read` gives each token's log-probability, once `predict`'s statements have run. */
export function declareReadings(pool: Pool, count: number) {
  const declare = () => pool.declare('f32', [count]);
  const stored = { targetLogit: declare(), rivalLogit: declare(), rivalShare: declare() };
  pool.commit();
  const read = (): number[] => {
    const [rivalLogits, rivalShares] = [stored.rivalLogit.read(), stored.rivalShare.read()];
    return Array.from(stored.targetLogit.read(), (targetLogit, index) =>
      logProbability({ targetLogit, rivalLogit: at(rivalLogits, index), rivalShare: at(rivalShares, index) }),
    );
  };
  return { ...stored, read };
}

export function logProbability({ targetLogit, rivalLogit, rivalShare }: HeadReadings<number>): number {
  const logOddsAgainst = rivalLogit - Math.log(rivalShare) - targetLogit;
  return -(Math.max(logOddsAgainst, 0) + Math.log1p(Math.exp(-Math.abs(logOddsAgainst))));
}
