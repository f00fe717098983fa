import type { Backend } from '../ggml/device.ts';
import type { Weights } from '../ggml/gguf-reader.ts';
import { byteSize } from '../ggml/tensor-types.ts';
import { parameterCount, type AdapterTarget } from '../model/adapter.ts';
import type { ModelConfig } from '../model/config.ts';
import { SLAB_ROWS, transposedCopyBytes } from '../model/matrix.ts';
import type { Packing } from '../model/token-tree.ts';
import { sum } from '../numbers.ts';

/** How a step is cut up. It decides speed and memory, and changes results only by rounding. */
export interface ExecutionPlan extends Packing {
  /** Tokens that go through a layer's matrices at once. */
  readonly chunkTokens: number;
  /** Queries that attend at once. */
  readonly blockTokens: number;
  /** Tokens that are projected onto the vocabulary at once. */
  readonly headTokens: number;
  /** Room for activations; the layers that do not fit are computed again in the backward pass. */
  readonly keepBytes: number;
  readonly transposedCopies: boolean;
}

/** The most that one tree of a run holds. */
export interface TreeSize {
  readonly nodes: number;
  readonly targets: number;
  readonly depth: number;
}

export interface Workload {
  readonly weights: Weights;
  readonly config: ModelConfig;
  readonly targets: readonly AdapterTarget[];
  readonly backend: Backend;
  /** See `Device.needsTransposes`. */
  readonly needsTransposes: boolean;
}

const FLOAT = 4;
const GIB = 2 ** 30;

const attentionWidth = ({ heads, keyHeads, headSize }: ModelConfig): number => 2 * (heads + keyHeads) * headSize;

/** source: the `keep` calls and `declareAttention` in decoder-layer.ts */
function keptBytesPerLayer(config: ModelConfig, targets: readonly AdapterTarget[], nodes: number): number {
  const headNorms = config.architecture === 'qwen3' ? attentionWidth(config) / 2 : 0;
  const ranks = sum(targets.map(({ rank }) => rank)) / config.layers;
  return FLOAT * nodes * (attentionWidth(config) + headNorms + config.width + 2 * config.mlpWidth + ranks);
}

export function keptLayerCount(plan: ExecutionPlan, config: ModelConfig, targets: Workload['targets'], nodes: number) {
  return Math.min(config.layers, Math.floor(plan.keepBytes / keptBytesPerLayer(config, targets, nodes)));
}

export const weightBytes = ({ tensors }: Weights): number =>
  sum([...tensors.values()].map(({ type, shape }) => byteSize(type, shape)));

function copyBytes({ tensors }: Weights): number {
  const multiplied = [...tensors.values()].filter(
    ({ name, shape }) => shape.length > 1 && (name !== 'token_embd.weight' || !tensors.has('output.weight')),
  );
  return sum(multiplied.map(({ type, shape }) => transposedCopyBytes(type, shape)));
}

/** The largest graph's temporary values. The factors count how many of each size are alive at once. */
function scratchBytes({ config, needsTransposes }: Workload, plan: ExecutionPlan, size: TreeSize): number {
  const { width, mlpWidth, heads, keyHeads, headSize, vocabulary } = config;
  const slab = needsTransposes ? 2 * width * Math.min(SLAB_ROWS, Math.max(vocabulary, mlpWidth)) : 0;
  const chunk = Math.min(plan.chunkTokens, size.nodes) * (4 * mlpWidth + 4 * width);
  const block = Math.min(plan.blockTokens, size.nodes);
  const attention = Math.min(size.nodes, size.depth + block) * (block * (3 * heads + 1) + 5 * keyHeads * headSize);
  const head = Math.min(plan.headTokens, size.targets) * vocabulary;
  const largest = Math.max(chunk, attention, head);
  return FLOAT * (plan.transposedCopies ? Math.max(largest, slab) : largest + slab);
}

export interface MemoryEstimate {
  readonly deviceBytes: number;
  /** The adapter, and as much again for its pieces on their way to a checkpoint. */
  readonly hostBytes: number;
}

export function estimateMemory(workload: Workload, plan: ExecutionPlan, size: TreeSize): MemoryEstimate {
  const { weights, config, targets } = workload;
  const adapter = FLOAT * parameterCount(targets);
  const kept = keptLayerCount(plan, config, targets, size.nodes) * keptBytesPerLayer(config, targets, size.nodes);
  const perNode = (config.layers + 2) * config.width + 2 * attentionWidth(config);
  const activations = kept + FLOAT * (size.nodes * perNode + size.targets * config.width);
  const frozen = weightBytes(weights) + (plan.transposedCopies ? copyBytes(weights) : 0);
  return {
    deviceBytes: frozen + 4 * adapter + activations + scratchBytes(workload, plan, size),
    hostBytes: 2 * adapter,
  };
}

/** A CPU gains nothing from more than a few hundred tokens at once; a GPU pays for every launch. */
const TILES = {
  cpu: { treeTokens: 512, chunkTokens: 512, blockTokens: 128, headTokens: 128 },
  gpu: { treeTokens: 2048, chunkTokens: 2048, blockTokens: 256, headTokens: 256 },
  small: { treeTokens: 256, chunkTokens: 256, blockTokens: 32, headTokens: 32 },
} as const;

export const scoringPlan = (backend: Backend): ExecutionPlan => ({
  ...TILES[backend === 'cpu' ? 'cpu' : 'gpu'],
  keepBytes: 0,
  transposedCopies: false,
});

/** From the fastest to the smallest. */
export function candidatePlans({ weights, config, targets, backend, needsTransposes }: Workload): ExecutionPlan[] {
  const fastest = { ...scoringPlan(backend), transposedCopies: needsTransposes };
  const modest = { ...fastest, ...TILES.cpu };
  const allLayers = (nodes: number): number => config.layers * keptBytesPerLayer(config, targets, nodes);
  // Past this, keeping activations saves a third of the matrix products at too high a price.
  const keepBytes = Math.max(GIB, 2 * weightBytes(weights), allLayers(modest.treeTokens));
  const keeping = [1, 2].map((part) => ({ ...fastest, treeTokens: fastest.treeTokens / part, keepBytes }));
  return [
    ...keeping.filter(({ treeTokens }) => treeTokens > modest.treeTokens && allLayers(treeTokens) <= keepBytes),
    { ...fastest, treeTokens: modest.treeTokens, keepBytes },
    ...[2, 4, Infinity].map((part) => ({ ...modest, keepBytes: Math.floor(keepBytes / part) })),
    { ...modest, transposedCopies: false },
    { ...modest, ...TILES.small, transposedCopies: false },
  ];
}
