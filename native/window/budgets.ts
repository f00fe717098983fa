// How many keys each head needs, measured by its recall: the share of its attention that falls on the keys it keeps.
import { sum } from '../numbers.ts';
import { bandMasses, bandOf, chooseLines, type Budget, type LineShape, type Lines, type Survey } from './lines.ts';

export interface Refinement {
  readonly recall: number;
  readonly least: Budget;
  /** The most keys that a head may take, in a context of this length. */
  readonly most: (length: number) => number;
}

const GROWTH = 1.5;

/** The mean recall of a block's queries, with the best so many of these lines. */
export function recallOn(probe: Survey, { block, columns, bands }: Lines): (budget: Budget) => number {
  const masses = bandMasses(probe, block);
  const whole = sum(masses);
  return (budget) => {
    const isKept = new Uint8Array(masses.length);
    let kept = 0;
    for (const band of bands.subarray(0, Math.ceil(budget.distances / block))) {
      isKept[band] = 1;
      kept += masses[band] ?? 0;
    }
    for (const column of columns.subarray(0, budget.columns)) {
      if (!isKept[bandOf(column, probe.start, block)]) kept += probe.mass[column] ?? 0;
    }
    return kept / whole;
  };
}

/**
 * Raises columns or distances, whichever gains more for each key, until the recall is met. It is measured on `probes`,
 * other queries than those that chose the lines.
 */
export function refineBudget(survey: Survey, probes: readonly Survey[], shape: LineShape, rule: Refinement): Budget {
  const most = rule.most(survey.mass.length);
  const lines = chooseLines([survey], { columns: most, distances: most }, shape);
  const recalls = probes.map((probe) => recallOn(probe, lines));
  const measured = (budget: Budget) => ({
    budget,
    keys: budget.columns + budget.distances,
    recall: sum(recalls.map((recall) => recall(budget))) / probes.length,
  });
  let now = measured(rule.least);
  while (now.recall < rule.recall && now.keys + shape.block <= most) {
    const { budget, keys, recall } = now;
    const raised = (kind: keyof Budget) => {
      const blocks = Math.floor(Math.min((GROWTH - 1) * budget[kind], most - keys) / shape.block);
      return measured({ ...budget, [kind]: budget[kind] + Math.max(1, blocks) * shape.block });
    };
    const gain = (next: typeof now): number => (next.recall - recall) / (next.keys - keys);
    const [wider, longer] = [raised('columns'), raised('distances')];
    now = gain(wider) >= gain(longer) ? wider : longer;
  }
  return now.budget;
}

/** For each doubling of the length, a budget for each head of each layer in turn. */
export type Budgets = Record<string, Budget[]>;

export const levelOf = (position: number): string => String(2 ** Math.floor(Math.log2(Math.max(1, position))));
