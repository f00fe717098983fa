import type { RunSummary } from '../../electron/api/contract.ts';

type Member = Pick<RunSummary, 'run' | 'series' | 'created'>;

export const seriesOf = ({ run, series }: Member): string => series ?? run;

/** Runs that differ only in their seed come together, the oldest first, where the first of them was listed. */
export function inSeries<Run extends Member>(runs: readonly Run[]): [Run, ...Run[]][] {
  const groups = new Map<string, [Run, ...Run[]]>();
  for (const run of runs) groups.set(seriesOf(run), [run, ...(groups.get(seriesOf(run)) ?? [])]);
  return [...groups.values()].map((group) => group.sort((a, b) => (a.created ?? '').localeCompare(b.created ?? '')));
}
