// The distribution of the next token stays on the device. The host reads a few hundred numbers of it for a draw.
import { assign, getRows, mul, placeOfLargest, softMax, sub, sumRows } from '../ggml/ops.ts';
import type { Pool } from '../ggml/pool.ts';
import type { Tensor } from '../ggml/tensor.ts';
import { reshape } from '../ggml/views.ts';
import { at } from '../numbers.ts';
import { pickByWeight, type Random } from '../random.ts';

export interface Distribution {
  /** Over the whole vocabulary. */
  readonly entropy: number;
  likeliest(): Draw;
  /** From the likeliest tokens that together hold `topP`, and among them the first `topK`. */
  draw(random: Random, topP: number, topK?: number): Draw;
}

export interface Draw {
  readonly token: number;
  /** Among all tokens, whatever `topP`: that is the policy which is trained. */
  readonly logProbability: number;
}

/** The largest divisor that is no larger than the square root. */
function bucketSize(vocabulary: number): number {
  let size = Math.floor(Math.sqrt(vocabulary));
  while (vocabulary % size !== 0) size--;
  return size;
}

function isInNucleus(probabilities: Float32Array, level: number, topP: number, topK: number): boolean {
  let [mass, count] = [0, 0];
  for (const probability of probabilities) {
    if (probability <= level) continue;
    mass += probability;
    count++;
  }
  return mass < topP && count < topK;
}

/** `read` is for after the statements have run, and until the pool is used again. */
export function nextTokens(logits: Tensor, pool: Pool) {
  const [vocabulary, count] = logits.shape;
  const size = bucketSize(vocabulary);
  const buckets = vocabulary / size;
  const stored = {
    probabilities: pool.declare('f32', [vocabulary, count]),
    bucketSums: pool.declare('f32', [buckets, count]),
    topShare: pool.declare('f32', [count]),
    meanBelowTop: pool.declare('f32', [count]),
  };
  pool.commit();
  const probabilities = softMax(logits);
  const top = placeOfLargest(logits);
  const atTop = (x: Tensor) => reshape(getRows(reshape(x, 1, vocabulary, count), top), 1, count);
  const part = (row: number, start: number, length: number) =>
    stored.probabilities.read(new Float32Array(length), row * vocabulary + start);

  return {
    statements: [
      assign(stored.probabilities, probabilities),
      assign(stored.bucketSums, sumRows(reshape(probabilities, size, buckets * count))),
      assign(stored.topShare, atTop(probabilities)),
      assign(stored.meanBelowTop, sumRows(mul(probabilities, sub(logits, atTop(logits))))),
    ],
    read(): Distribution[] {
      const [bucketSums, meanBelowTop] = [stored.bucketSums.read(), stored.meanBelowTop.read()];
      return Array.from(stored.topShare.read(), (topShare, row) => {
        let whole: Float32Array | undefined;
        const all = (): Float32Array => (whole ??= part(row, 0, vocabulary));
        return {
          // log p = log(top's p) + (logit - top's logit), so no logarithm meets a probability of zero.
          entropy: Math.max(0, -Math.log(topShare) - at(meanBelowTop, row)),
          likeliest: () => ({ token: all().indexOf(topShare), logProbability: Math.log(topShare) }),
          draw(random, topP, topK = Infinity) {
            const isCut = topP < 1 || topK < vocabulary;
            // Drawing again until a token lies within the nucleus needs no sorting.
            for (;;) {
              const bucket = pickByWeight(bucketSums.subarray(row * buckets, (row + 1) * buckets), random);
              const inBucket = part(row, bucket * size, size);
              const place = pickByWeight(inBucket, random);
              const probability = at(inBucket, place);
              if (isCut && probability < topShare && !isInNucleus(all(), probability, topP, topK)) continue;
              return { token: bucket * size + place, logProbability: Math.log(probability) };
            }
          },
        };
      });
    },
  };
}
