// The memory and the work that a route takes.
import { byteSize } from '../../../native/ggml/tensor-types.ts';
import { dualChunkFor } from '../../../native/window/dual-chunk.ts';
import { nextBatch, SPAN_TOKENS, SPARSITY, TILE_SCORES, type Pacing } from '../../../native/window/sizes.ts';
import { isNative, type CacheType, type Route } from './route.ts';
import type { Traits } from './traits.ts';

/** The worker with llama.cpp and a vocabulary loaded. */
const PROCESS_BYTES = 250e6;
/** The text, and the lists of its tokens. */
const HOST_BYTES_A_TOKEN = 100;
const FLOAT = 4;

/** Copies of a hybrid model's state, from which it can go back. */
export const CHECKPOINTS = 4;

/** With room for a few more turns, which would otherwise have to read everything again. */
export const withSpare = (tokens: number): number => tokens + Math.min(4096, Math.ceil(tokens / 4));

export const cacheBytes = (traits: Traits, kvType: CacheType, tokens: number): number =>
  2 * traits.attendingLayers * byteSize(kvType, [traits.keyHeads * traits.headSize, tokens]);

/** On the CPU it adds up half-precision values in half precision, but a quantised cache cannot do without it. */
export const usesFlashAttention = (kvType: CacheType, onGpu: boolean): boolean => onGpu || kvType !== 'f16';

/** What llama.cpp holds for each pair of a query and a key: a mask, and without flash attention each head's score. */
const valuesAPair = (heads: number, flash: boolean): number => 1 + (flash ? 0 : heads);

/** The tokens that llama.cpp reads at once. Fewer in a long context, so that those values stay within 1 GiB. */
export const llamaBatch = (heads: number, flash: boolean, contextSize: number): number =>
  Math.max(8, Math.min(512, 2 ** Math.floor(Math.log2(2 ** 28 / (contextSize * valuesAPair(heads, flash))))));

export const pacingOf = (traits: Traits, { extend, sparse }: Route): Pacing => ({
  dualChunk: extend === 'dca' ? (traits.dualChunk ?? dualChunkFor(traits.trainedLength)) : undefined,
  sparsity: sparse ? SPARSITY : undefined,
});

function workingBytes(traits: Traits, route: Route, onGpu: boolean): number {
  const { heads, keyHeads, headSize, width, mlpWidth } = traits;
  const size = withSpare(route.capacity);
  const throughMlp = 3 * mlpWidth + 4 * width;
  if (!isNative(route)) {
    const flash = usesFlashAttention(route.kvType, onGpu);
    return FLOAT * llamaBatch(heads, flash, size) * (throughMlp + size * valuesAPair(heads, flash));
  }
  const batch = route.sparse ? SPARSITY.batch(route.capacity) : SPAN_TOKENS;
  const activations = batch * 2 * (width + (heads + keyHeads) * headSize);
  const survey = route.sparse ? SPARSITY.block * route.capacity : 0;
  return FLOAT * (activations + Math.max(survey, SPAN_TOKENS * throughMlp, 3 * TILE_SCORES[onGpu ? 'gpu' : 'cpu']));
}

/** The worker's peak, with the route's capacity used up. */
export const windowBytes = (traits: Traits, route: Route, onGpu: boolean): number =>
  Math.round(
    PROCESS_BYTES +
      traits.weightBytes +
      cacheBytes(traits, route.kvType, withSpare(route.capacity)) +
      (1 + CHECKPOINTS) * traits.stateBytes +
      workingBytes(traits, route, onGpu) +
      HOST_BYTES_A_TOKEN * route.capacity,
  );

/** Pairs of a query and a key that a head scores, if it takes its whole budget. */
function pairsScored(pacing: Pacing, tokens: number): number {
  if (!pacing.sparsity) return tokens ** 2 / 2;
  const { block, most } = pacing.sparsity;
  let [start, pairs] = [0, 0];
  while (start < tokens) {
    const { length, sparse } = nextBatch(pacing, start, tokens - start);
    const all = start + length / 2;
    pairs += sparse ? length * Math.min(all, most(start) + SPAN_TOKENS) + block * all : length * all;
    start += length;
  }
  return pairs;
}

/** Reading up to this length, counted in tokens of a short text. */
export function readingWork(traits: Traits, route: Route, tokens: number): number {
  const multiplicationsAPair = 2 * traits.attendingLayers * traits.heads * traits.headSize;
  const pairs = pairsScored(pacingOf(traits, route), Math.round(tokens));
  return tokens + (pairs * multiplicationsAPair) / traits.activeParameters;
}
