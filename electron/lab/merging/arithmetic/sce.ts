// Select where the models differ most, calculate each one's weight from its energy there, erase minority signs.
import { at, dot, sum } from '../../../../native/numbers.ts';
import { largest, masked } from './selection.ts';
import { differences, type Slices, type Stack } from './slices.ts';
import { vote } from './vote.ts';

const LEAST_ENERGY = 1e-6;
const LEAST_WEIGHT = 1e-6;

function addSquaredGaps(total: Float32Array, a: Float32Array, b: Float32Array): void {
  for (let i = 0; i < total.length; i++) {
    const gap = (a[i] ?? 0) - (b[i] ?? 0);
    total[i] = (total[i] ?? 0) + gap * gap;
  }
}

/** The variance times the squared count. Summed over pairs, it is exactly zero where all are equal. */
function spreadOf(deltas: Stack): Float32Array {
  const spread = new Float32Array(at(deltas, 0).length);
  for (const [index, delta] of deltas.entries())
    for (const other of deltas.slice(0, index)) addSquaredGaps(spread, delta, other);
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

function addQuotients(base: Float32Array, sums: Float32Array, weights: Float32Array): Float32Array {
  for (let i = 0; i < sums.length; i++) {
    const weight = weights[i] ?? 0;
    sums[i] = (base[i] ?? 0) + (sums[i] ?? 0) / (weight + Number(weight < LEAST_WEIGHT) * (LEAST_WEIGHT - weight));
  }
  return sums;
}

/** `equalWeights` says that the models did change, but too little for the method's absolute threshold. */
export function sce(stacks: Slices<Stack>, share: number): { merged: Slices<Float32Array>; equalWeights: boolean } {
  const all = stacks.map(differences);
  const changes = (share < 1 ? selected(all, share) : all).held();
  let size = 0;
  let energies: number[] = [];
  for (const { base, deltas } of changes) {
    size += base.length;
    energies = deltas.map((delta, index) => (energies[index] ?? 0) + dot(delta, delta));
  }
  const total = sum(energies);
  const faint = total / size < LEAST_ENERGY;
  const shares = energies.map((energy) => (faint ? 1 / energies.length : energy / total));
  const merged = changes.map(({ base, deltas }) => {
    const { sums, weights } = vote(deltas.map((delta, index) => ({ delta, say: 1, weight: at(shares, index) })));
    return addQuotients(base, sums, weights);
  });
  return { merged, equalWeights: faint && total > 0 && energies.length > 1 };
}
