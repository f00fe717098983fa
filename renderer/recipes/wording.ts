import type { RecipeProblem, RecipeSummary, StageOutline, StageReport } from '../../electron/api/contract.ts';

export const STATUS_WORDS: Readonly<Record<StageReport['status'] | RecipeSummary['status'], string>> = {
  waiting: 'Waiting',
  running: 'Running',
  completed: 'Complete',
  reused: 'Reused',
  skipped: 'Skipped',
  stopped: 'Stopped',
  failed: 'Failed',
  damaged: 'Damaged',
};

const KINDS: Readonly<Record<StageOutline['kind'], string>> = {
  synth: 'Write questions',
  long: 'Make long texts',
  distil: 'Record a teacher',
  filter: 'Filter rows',
  train: 'Train',
  merge: 'Merge',
  eval: 'Score',
  export: 'Export',
};

export const isDone = ({ status }: StageReport): boolean => ['completed', 'reused', 'skipped'].includes(status);

export const makesRows = ({ kind }: Pick<StageOutline, 'kind'>): boolean =>
  kind === 'synth' || kind === 'long' || kind === 'distil' || kind === 'filter';

export function workOf({ kind, method, agent }: Pick<StageOutline, 'kind' | 'method' | 'agent'>): string {
  const how = [kind === 'train' ? method?.toUpperCase() : method, agent && `${agent} agent`].filter(Boolean);
  return how.length > 0 ? `${KINDS[kind]} (${how.join(', ')})` : KINDS[kind];
}

export const capitalised = (name: string): string => name.replace(/^./, (first) => first.toUpperCase());

/** A recipe's settings are the commands' options without their dashes. In `synth`, the model is the writer. */
export const wording = (message: string): string =>
  message.replace(/(?<=writer.*larger )--model/, 'writer').replace(/(?<=^|[ (])--([a-z][a-z-]*)/g, '“$1”');

/** A missing input is the same fault in many stages, and is told once. */
export const distinct = (problems: readonly RecipeProblem[]): RecipeProblem[] =>
  [...new Map(problems.toReversed().map((problem) => [problem.message, problem])).values()].sort(
    (a, b) => a.line - b.line,
  );
