// How a long reading is cut up. No native code: the planner counts with these too.
import type { Refinement } from './budgets.ts';
import { periodOf, type DualChunk } from './dual-chunk.ts';
import type { LineShape } from './lines.ts';

export interface Sparsity extends LineShape, Refinement {
  /** Earlier tokens are read densely: there is little to skip. */
  readonly from: number;
  /** The tokens that share one choice of lines, from this position. */
  readonly batch: (position: number) => number;
}

const powerOfTwoBelow = (value: number): number => 2 ** Math.floor(Math.log2(Math.max(1, value)));

export const SPARSITY: Sparsity = {
  block: 64,
  forcedColumns: 30,
  forcedDistances: 100,
  recall: 0.95,
  least: { columns: 256, distances: 512 },
  most: (length) => 64 * Math.round(Math.sqrt(length) / 2),
  from: 4096,
  // Choosing costs a dense pass of one block, so it must grow rarer as that grows dearer.
  batch: (position) => Math.min(16_384, Math.max(1024, powerOfTwoBelow(position / 8))),
};

/** Queries that attend together, and tokens that go through a layer's matrices together. */
export const SPAN_TOKENS = 512;

/** The scores of one part. The CPU wants them in its caches, and a GPU wants few launches. */
export const TILE_SCORES = { cpu: 2 ** 21, gpu: 2 ** 24 };

/** The scores of one graph, since macOS ends long submissions. */
export const GRAPH_SCORES = 2 ** 27;

export const MOST_TILE_KEYS = 2 ** 15;

export const tileKeys = (tileScores: number, queries: number): number =>
  Math.min(MOST_TILE_KEYS, powerOfTwoBelow(tileScores / queries));

export interface Pacing {
  readonly dualChunk?: DualChunk;
  readonly sparsity?: Sparsity;
  readonly spanTokens?: number;
}

/** The next batch from `start`, of at most `available` tokens. It never crosses into another chunk. */
export function nextBatch({ dualChunk, sparsity, spanTokens = SPAN_TOKENS }: Pacing, start: number, available: number) {
  const period = periodOf(dualChunk);
  const most = Math.min(available, period - (start % period));
  // A few queries, such as a question's, gain nothing from a choice that costs a dense pass of one block.
  if (!sparsity || start < sparsity.from || most < 4 * sparsity.block) {
    return { length: Math.min(most, spanTokens), sparse: false };
  }
  const length = Math.min(most, sparsity.batch(start));
  return { length: length - (length % sparsity.block), sparse: true };
}
