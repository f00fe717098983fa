// Task arithmetic, TIES and DARE: thin out each model's change, perhaps vote on its sign, and add it to the base.
import { at, sum } from '../../../../native/numbers.ts';
import { runKernel } from './scratch.ts';
import { masked, type Selection } from './selection.ts';
import { addScaled, differences, scaled, type Slices, type Stack } from './slices.ts';
import { vote } from './vote.ts';

const LEAST_MASS = 1e-7;
const LEAST_DIVISOR = 1e-8;

export interface TaskVector {
  readonly weight: number;
  /** Without it, the whole change is kept. */
  readonly select?: (delta: Slices<Float32Array>) => Selection;
}

export interface TaskVectorRule {
  readonly vectors: readonly TaskVector[];
  readonly votes: boolean;
  readonly normalize: boolean;
  readonly rescale: boolean;
  readonly lambda: number;
}

/** Restores the sum of the magnitudes, as mergekit does. The paper divides by the density instead. */
function rescaling(delta: Slices<Float32Array>, selection: Selection): number {
  const maskOf = selection();
  let [before, after] = [0, 0];
  for (const values of delta) {
    before += runKernel('mass', values);
    after += runKernel('mass', masked(values, maskOf(values)));
  }
  return before < LEAST_MASS || after < LEAST_MASS ? 1 : before / after;
}

export const divisorOf = (weights: readonly number[], normalize: boolean): number =>
  normalize && Math.abs(sum(weights)) >= LEAST_DIVISOR ? sum(weights) : 1;

function addChanges(base: Float32Array, deltas: Stack, { vectors, votes, normalize, lambda }: TaskVectorRule) {
  const weights = vectors.map(({ weight }) => weight);
  if (!votes) {
    const factor = lambda / divisorOf(weights, normalize);
    return deltas.reduce(
      (total, delta, index) => addScaled(total, delta, factor * at(weights, index)),
      scaled(base, 1),
    );
  }
  const agreed = vote(deltas.map((delta, index) => ({ delta, say: at(weights, index), weight: at(weights, index) })));
  if (normalize) runKernel('divideUnlessZero', agreed.sums, agreed.weights);
  return addScaled(scaled(base, 1), agreed.sums, lambda);
}

export function mergeTaskVectors(stacks: Slices<Stack>, rule: TaskVectorRule): Slices<Float32Array> {
  const once = stacks.map(differences);
  const changes = rule.vectors.some(({ select }) => select) ? once.held() : once;
  const thinnings = rule.vectors.map(({ select }, index) => {
    const delta = changes.map(({ deltas }) => at(deltas, index));
    const selection = select?.(delta);
    return selection && { selection, factor: rule.rescale ? rescaling(delta, selection) : 1 };
  });
  return changes.mapEachPass(() => {
    const passes = thinnings.map((thinning) => thinning && { ...thinning, maskOf: thinning.selection() });
    return ({ base, deltas }) => {
      const thinned = deltas.map((delta, index) => {
        const pass = passes[index];
        return pass ? masked(delta, pass.maskOf(delta), pass.factor) : delta;
      });
      return addChanges(base, thinned, rule);
    };
  });
}
