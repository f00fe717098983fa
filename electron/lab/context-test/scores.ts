// From replies to the heat map and the effective length.
import { estimateShare, mean, type Estimate } from '../evaluation/statistics.ts';
import { counted } from '../wording.ts';
import { TASK_FACTS, type TaskName } from './catalogue.ts';
import { casesOf, isSelected, type Case, type Grid, type Selection } from './grid.ts';
import type { Trial } from './record.ts';

/** RULER's bar: Llama 2 7B's average at 4,096 tokens. */
export const THRESHOLD = 0.856;

type Scored = Case & Pick<Trial, 'score'>;

export interface Cell {
  readonly length: number;
  readonly done: number;
  readonly total: number;
  /** Of the prompts that are done. */
  readonly score: Estimate | null;
}

export interface HeatMap {
  /** Over the tasks that have a depth. */
  readonly byDepth: { readonly depth: number; readonly cells: Cell[] }[];
  readonly byTask: { readonly task: TaskName; readonly title: string; readonly cells: Cell[] }[];
  readonly average: Cell[];
}

export function heatMapOf(grid: Grid, trials: readonly Scored[]): HeatMap {
  const cases = casesOf(grid);
  const row = (selection: Selection): Cell[] =>
    grid.lengths.map((length) => {
      const isInCell = (one: Case): boolean => one.length === length && isSelected(one, selection);
      const scores = trials.filter(isInCell).map(({ score }) => score);
      const score = scores.length > 0 ? estimateShare(scores) : null;
      return { length, done: scores.length, total: cases.filter(isInCell).length, score };
    });
  const depths = grid.tasks.some((task) => TASK_FACTS[task].hasDepth) ? grid.depths : [];
  return {
    byDepth: depths.map((depth) => ({ depth, cells: row({ depth }) })),
    byTask: grid.tasks.map((task) => ({ task, title: TASK_FACTS[task].title, cells: row({ task }) })),
    average: row({}),
  };
}

export interface Verdict {
  /** The longest length up to which every average is above the threshold: 0 if none is, null until one length is done. */
  readonly effectiveLength: number | null;
  /** The same, by the lower and the upper ends of the averages' 95% ranges. */
  readonly effectiveRange: { readonly low: number; readonly high: number } | null;
  readonly headline: string;
  readonly detail: string;
}

const tokens = (length: number): string => counted(length, 'token');
const percent = (share: number): string => `${Number((100 * share).toFixed(1))}%`;

/** Only lengths that are done count, since a part of one holds only some of the tasks. */
export function verdictOf(average: readonly Cell[]): Verdict {
  const open = average.findIndex(({ done, total }) => done < total);
  const finished = average
    .slice(0, open < 0 ? undefined : open)
    .flatMap(({ score, ...cell }) => (score ? { ...cell, score } : []));
  const [first, last] = [finished[0], finished.at(-1)];
  if (!first || !last) {
    const detail = 'It is known once all the prompts of a length are answered.';
    return { effectiveLength: null, effectiveRange: null, headline: 'No effective length yet', detail };
  }
  const firstFailing = (end: keyof Estimate) => finished.find(({ score }) => score[end] <= THRESHOLD);
  const reach = (end: keyof Estimate): number =>
    finished.findLast(({ length }) => length < (firstFailing(end)?.length ?? Infinity))?.length ?? 0;
  const [failing, effectiveLength, low, high] = [firstFailing('value'), reach('value'), reach('low'), reach('high')];
  const named = (length: number): string =>
    length === 0 ? `under ${tokens(first.length)}` : `${length === last.length ? 'at least ' : ''}${tokens(length)}`;
  const finding = failing
    ? `At ${tokens(failing.length)} the average is ${percent(failing.score.value)}, and it must be above ${percent(THRESHOLD)}.`
    : `The average is above ${percent(THRESHOLD)} at every length that is done.`;
  const [prompts, upper] = [
    counted(first.total, 'prompt'),
    high === last.length ? `${tokens(high)} or more` : tokens(high),
  ];
  const doubt =
    low === high
      ? `With ${prompts} a length, chance is unlikely to change that.`
      : `With only ${prompts} a length, it could be anything from ${named(low)} to ${upper}; more samples narrow that.`;
  return {
    effectiveLength,
    effectiveRange: { low, high },
    headline: `Effective length: ${named(effectiveLength)}`,
    detail: `${finding} ${doubt}`,
  };
}

export const cutOffShare = (trials: readonly Trial[]): number =>
  trials.length > 0 ? mean(trials.map(({ cutOff }) => Number(cutOff))) : 0;
