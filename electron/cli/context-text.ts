// The planner's table and a long-context test, for people.
import type { Cell, TestReport, TestSummary, Trial, WindowTable } from '../api/contract.ts';
import { counted, formatBytes, formatDuration } from '../api/helpers.ts';
import { excerpt, printable, table } from './terminal.ts';

const grouped = (count: number): string => count.toLocaleString('en');
const percent = (share: number): string => `${Math.round(100 * share)}%`;

export function describeWindows({ model, trainedLength, budgetBytes, windows }: WindowTable): string {
  const fitting = windows.flatMap((one) => ('refusal' in one ? [] : one));
  const rows = fitting.map(({ tokens, description, bytes, seconds }) => [
    grouped(tokens),
    formatBytes(bytes),
    formatDuration(seconds),
    description,
  ]);
  const notes = windows.map((one) => ('refusal' in one ? one.refusal : one.warning));
  const remarks = [...new Set(notes)].flatMap((note) => {
    const lengths = windows.filter((_, index) => notes[index] === note).map(({ tokens }) => grouped(tokens));
    return note ? `${lengths.length > 1 ? `${lengths[0]} to ${lengths.at(-1)}` : lengths[0]}: ${note}` : [];
  });
  return printable(
    [
      `${model} was trained to ${counted(trainedLength, 'token')}. It may use ${formatBytes(budgetBytes)} here.`,
      rows.length > 0 && table([['TOKENS', 'MEMORY', 'TO READ', 'ROUTE'], ...rows]),
      remarks.join('\n'),
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
}

/** From the lowest scores to those that pass. Shades need no colour, and survive a pipe. */
const SHADES = ['░', '▒', '▓', '█'] as const;

function shaded({ score, done, total }: Cell, threshold: number): string {
  if (!score) return '·';
  const shade = score.value > threshold ? SHADES[3] : SHADES[score.value >= 0.5 ? 2 : score.value > 0 ? 1 : 0];
  return `${shade.repeat(2)} ${percent(score.value).padStart(4)}${done < total ? '*' : ''}`;
}

function heatMap({ lengths, byDepth, byTask, average, threshold }: TestReport): string {
  const row = (name: string, cells: readonly Cell[]): string[] => [
    name,
    ...cells.map((cell) => shaded(cell, threshold)),
  ];
  return table([
    ['TOKENS', ...lengths.map((length) => grouped(length).padStart(7))],
    ...byDepth.map(({ depth, cells }) => row(`depth ${percent(depth)}`, cells)),
    [],
    ...byTask.map(({ task, cells }) => row(task, cells)),
    row('average', average),
  ]);
}

export function describeTest(report: TestReport): string {
  const { test, title, status, error, done, total, seconds, threshold, average, headline, detail, remarks } = report;
  const isUneven = average.some((cell) => cell.done > 0 && cell.done < cell.total);
  return printable(
    [
      `${test} of ${title}: ${status}, ${grouped(done)} of ${counted(total, 'prompt')} in ${formatDuration(seconds)}.`,
      heatMap(report),
      `${SHADES[0]} none right  ${SHADES[1]} under half  ${SHADES[2]} half or more  ${SHADES[3]} over ${(100 * threshold).toFixed(1)}%${isUneven ? '  * not all answered' : ''}`,
      [`${headline}. ${detail}`, ...remarks].join('\n'),
      error,
      (status === 'stopped' || status === 'failed') && `"whetstone context resume ${test}" continues.`,
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
}

export const describeReplies = (trials: readonly Trial[]): string =>
  table([
    ['TOKENS', 'TASK', 'DEPTH', 'SCORE', 'WANTED', 'REPLY'],
    ...trials.map(({ length, task, depth, score, wanted, reply }) => [
      grouped(length),
      task,
      depth === undefined ? '' : percent(depth),
      percent(score),
      excerpt(wanted.join(', '), 36),
      excerpt(reply, 70),
    ]),
  ]);

export const describeTests = (tests: readonly TestSummary[]): string =>
  tests.length === 0
    ? 'No tests yet; "whetstone context test MODEL" starts one.'
    : table([
        ['TEST', 'MODEL', 'STATUS', 'PROMPTS', 'RESULT'],
        ...tests.map((one) =>
          one.status === 'unreadable'
            ? [one.test, '', one.status, '', printable(one.error)]
            : [one.test, excerpt(one.title, 40), one.status, `${one.done}/${one.total}`, one.headline],
        ),
      ]);
