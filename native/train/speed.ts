import type { Adapter } from '../model/adapter.ts';
import { linearShapes, type ModelConfig } from '../model/config.ts';
import { LiveAdapter } from '../model/live-adapter.ts';
import type { Model } from '../model/model.ts';
import { attentionBlocks, type TokenTree } from '../model/token-tree.ts';
import { at, sum } from '../numbers.ts';
import { BatchRunner } from './batch-runner.ts';
import { keptLayerCount, type ExecutionPlan } from './plan.ts';

/** Seconds that a tree is expected to take. */
export interface Speed {
  training(tree: TokenTree): number;
  scoring(tree: TokenTree): number;
  /** For the optimiser, once a step. */
  readonly update: number;
}

const SECONDS_PER_PARAMETER = 3e-9;
/** Softmax and small inner sizes make attention's multiplications dearer than a weight's. */
const ATTENTION_COST = 2;
/** About as many as the probe takes through layers, in all. */
const PROBE_NODES = 2048;
const PROBE_MILLISECONDS = 2000;
const MOST_PASSES = 8;

/** Multiplications of one layer's forward pass. */
function layerWork(config: ModelConfig, plan: ExecutionPlan, tree: TokenTree) {
  const weights = sum(Object.values(linearShapes(config)).map(([inputs, outputs]) => inputs * outputs));
  const pairs = sum(attentionBlocks(tree, plan.blockTokens).map(({ queries, keyCount }) => queries.length * keyCount));
  return {
    matrices: tree.tokens.length * weights,
    attention: ATTENTION_COST * pairs * 2 * config.heads * config.headSize,
  };
}

/** Times a few layers and the head on a typical one of the trees, and scales by the count of multiplications. */
export async function measureSpeed(
  model: Model,
  adapter: Adapter,
  plan: ExecutionPlan,
  trees: readonly TokenTree[],
  signal?: AbortSignal,
): Promise<Speed> {
  const { config, device, embedding, head } = model;
  const forwardWork = (tree: TokenTree): number => sum(Object.values(layerWork(config, plan, tree)));
  const trainingWork = (tree: TokenTree, layers: number): number => {
    const { matrices, attention } = layerWork(config, plan, tree);
    const repeated = Math.max(0, layers - keptLayerCount(plan, config, adapter.targets, tree.tokens.length));
    return layers * (2.2 * matrices + 3.5 * attention) + repeated * (0.75 * matrices + attention);
  };
  // Typical by time spent, not by count.
  const sorted = trees.toSorted((a, b) => a.tokens.length - b.tokens.length);
  let remaining = sum(sorted.map(forwardWork)) / 2;
  const typical = sorted.find((tree) => (remaining -= forwardWork(tree)) <= 0) ?? at(sorted, 0);

  using live = new LiveAdapter(device, adapter);
  const time = async (layerCount: number, targetCount: number): Promise<number> => {
    const layers = model.layers.slice(0, layerCount);
    using runner = new BatchRunner({ config, device, embedding, head, layers }, plan, live);
    const tree = { ...typical, targets: [typical.targets.flat().slice(0, targetCount)] };
    // The first passes pay for memory, and for compiling kernels and JavaScript.
    let fastest = Infinity;
    const deadline = performance.now() + (layerCount > 0 ? PROBE_MILLISECONDS : 0);
    for (let pass = 0; pass < 2 || (pass < MOST_PASSES && performance.now() < deadline); pass++) {
      const start = performance.now();
      await runner.backward(tree, (scores) => scores.map((row) => row.fill(0)), { signal });
      fastest = Math.min(fastest, (performance.now() - start) / 1000);
    }
    return fastest;
  };
  const probeLayers = Math.min(config.layers, 6, Math.ceil(PROBE_NODES / typical.tokens.length));
  const probeTargets = Math.min(plan.headTokens, typical.targets.flat().length);
  const headSeconds = await time(0, probeTargets);
  const layerSeconds = Math.max(0, (await time(probeLayers, probeTargets)) - headSeconds);
  const perWork = layerSeconds / trainingWork(typical, probeLayers);
  const headTime = (tree: TokenTree): number => (headSeconds * tree.targets.flat().length) / probeTargets;
  return {
    training: (tree) => perWork * trainingWork(tree, config.layers) + headTime(tree),
    scoring: (tree) => perWork * config.layers * forwardWork(tree) + headTime(tree) / 2,
    update: SECONDS_PER_PARAMETER * adapter.parameters.length,
  };
}
