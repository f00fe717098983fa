// QwenLong-L1's curriculum (arXiv 2505.17667): a warm-up, and then prompts of rising length.
import { at } from '../../../../native/numbers.ts';
import { UsageError } from '../../errors.ts';
import { stepRanges, type StepRange } from '../curriculum.ts';
import type { RlRecipe } from '../defaults.ts';

export interface Phase extends StepRange {
  readonly label: string;
  /** The longest prompt that it takes. */
  readonly limit: number;
  /** Among the run's training rows. */
  readonly rows: readonly number[];
}

/** Counts from 1. Zero for a length past every limit. */
export const phaseOf = (length: number, limits: readonly number[]): number =>
  limits.findIndex((limit) => length <= limit) + 1;

function labelOf(limits: readonly number[] | undefined, index: number): string {
  const written = (limit = 0): string => limit.toLocaleString('en');
  if (!limits) return 'Reinforcement';
  if (index === 0) return `Up to ${written(limits[0])} tokens`;
  return `${written((limits[index - 1] ?? 0) + 1)} to ${written(limits[index])} tokens`;
}

type Pacing = Pick<RlRecipe, 'phases' | 'steps' | 'epochs' | 'batch' | 'sftSteps'>;

/** `steps` is shared equally, and `epochs` goes over each phase's own rows. The warm-up's steps come before them. */
export function planPhases(lengths: readonly number[], { phases, steps, epochs, batch, sftSteps }: Pacing): Phase[] {
  const limits = phases ?? [Number.MAX_SAFE_INTEGER];
  const members = limits.map((): number[] => []);
  lengths.forEach((length, row) => members[phaseOf(length, limits) - 1]?.push(row));
  const byEpochs = members.map(({ length }) => Math.ceil((epochs * length) / Math.min(batch, length)));
  const spans = stepRanges('phase', byEpochs, steps, sftSteps);
  return members.map((rows, index) => {
    const label = labelOf(phases, index);
    if (rows.length === 0) {
      const [shortest, longest] = [Math.min, Math.max].map((pick) => lengths.reduce((a, b) => pick(a, b)));
      throw new UsageError(
        `No prompt falls in the phase "${label}": they have ${shortest} to ${longest} tokens. Change --phases.`,
      );
    }
    return { label, ...at(spans, index), limit: limits[index] ?? 0, rows };
  });
}
