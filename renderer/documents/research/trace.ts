import type { TraceEntry } from '../../../electron/api/contract.ts';

export interface Line extends TraceEntry {
  /** Of a report: the one that it replaced. */
  readonly before?: string;
}

export interface TracedStep {
  readonly step: number;
  readonly lines: Line[];
}

export interface TracedRun {
  readonly run: number;
  readonly steps: TracedStep[];
}

/** A synthesis or a verdict belongs to no run, and is left out. */
export function runsIn(trace: readonly TraceEntry[]): TracedRun[] {
  const runs = new Map<number, { steps: Map<number, Line[]>; report?: string }>();
  for (const entry of trace.filter(({ run }) => run > 0)) {
    const run = runs.get(entry.run) ?? { steps: new Map<number, Line[]>(), report: undefined };
    const line = entry.kind === 'report' ? { ...entry, before: run.report } : entry;
    run.steps.set(entry.step, [...(run.steps.get(entry.step) ?? []), line]);
    runs.set(entry.run, entry.kind === 'report' ? { ...run, report: entry.text } : run);
  }
  return [...runs].map(([run, { steps }]) => ({ run, steps: [...steps].map(([step, lines]) => ({ step, lines })) }));
}

/** What a folded step shows: what it did, or failing that the last that happened. */
export const gistOf = ({ lines }: TracedStep): Line | undefined =>
  lines.find(({ kind }) => kind === 'call' || kind === 'answer') ?? lines.at(-1);

/** What a folded step must not hide. */
export const notablesOf = ({ lines }: TracedStep): Line[] =>
  lines.filter(({ kind, failed }) => failed === true || kind === 'warning' || kind === 'summary');

export const callsIn = (trace: readonly TraceEntry[]): number => trace.filter(({ kind }) => kind === 'call').length;
