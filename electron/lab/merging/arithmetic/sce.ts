// Select where the models differ most, calculate each one's weight from its energy there, erase minority signs.
import { at, sum } from '../../../../native/numbers.ts';
import { madeBy, runKernel } from './scratch.ts';
import { largest, masked } from './selection.ts';
import { addScaled, differences, dotOf, type Slices, type Stack } from './slices.ts';
import { vote } from './vote.ts';

const LEAST_ENERGY = 1e-6;
const LEAST_WEIGHT = 1e-6;

/** The variance times the squared count. Summed over pairs, it is exactly zero where all are equal. */
function spreadOf(deltas: Stack): Float32Array {
  const spread = madeBy('clear', at(deltas, 0).length);
  for (const [index, delta] of deltas.entries())
    for (const other of deltas.slice(0, index)) runKernel('addSquaredGaps', spread, delta, other);
  return spread;
}

type Changes = Slices<{ base: Float32Array; deltas: Stack }>;

function selected(changes: Changes, share: number): Changes {
  const spread = changes.map((change) => ({ ...change, spread: spreadOf(change.deltas) })).held();
  const selection = largest(
    spread.map((change) => change.spread),
    (_, nonZero) => Math.floor(share * nonZero),
  );
  return spread.mapEachPass(() => {
    const maskOf = selection();
    return (change) => {
      const mask = maskOf(change.spread);
      return { base: change.base, deltas: change.deltas.map((delta) => masked(delta, mask)) };
    };
  });
}

/** `equalWeights` says that the models did change, but too little for the method's absolute threshold. */
export function sce(stacks: Slices<Stack>, share: number): { merged: Slices<Float32Array>; equalWeights: boolean } {
  const all = stacks.map(differences);
  const changes = share < 1 ? selected(all, share) : all.held();
  let size = 0;
  let energies: number[] = [];
  for (const { base, deltas } of changes) {
    size += base.length;
    energies = deltas.map((delta, index) => (energies[index] ?? 0) + dotOf(delta, delta));
  }
  const total = sum(energies);
  const faint = total / size < LEAST_ENERGY;
  const shares = energies.map((energy) => (faint ? 1 / energies.length : energy / total));
  const merged = changes.map(({ base, deltas }) => {
    const { sums, weights } = vote(deltas.map((delta, index) => ({ delta, say: 1, weight: at(shares, index) })));
    runKernel('divideByAtLeast', sums, weights, LEAST_WEIGHT);
    return addScaled(sums, base, 1);
  });
  return { merged, equalWeights: faint && total > 0 && energies.length > 1 };
}
