import type { LibrarySummary, Question, SetReport, SetSummary } from '../../electron/api/contract.ts';
import { count, counted, listed } from '../shared/format.ts';
import { METHODS } from './methods.ts';

export const STATUS_WORDS: Readonly<Record<SetSummary['status'], string>> = {
  running: 'Writing',
  stopped: 'Stopped',
  failed: 'Failed',
  completed: 'Complete',
  damaged: 'Damaged',
};

const FIELDS: Readonly<Record<string, string>> = {
  '--model': 'writer',
  '--checker': 'checker',
  '--method': 'method',
  '--count': '“Questions”',
  '--length': '“Pad to”',
  '--hops': '“Most hops”',
  '--tries': '“Tries”',
  '--min-solved': '“Least solved”',
  '--max-solved': '“Most solved”',
  '--max-minutes': '“Most minutes”',
  '--criterion': 'criterion',
  '--criteria': 'The criterion',
  '--runs': '“Recorded runs”',
};

const METHOD_NAME = new RegExp(
  `(?:--method |(?<=writer for |drafted: )|^)(${Object.keys(METHODS).join('|')})(?= here| needs| found only|\\.$)`,
  'g',
);

const methodTitle = (name: string): string =>
  Object.entries(METHODS).find(([method]) => method === name)?.[1].title ?? name;

/** The service names methods and options as the command line does. */
export const wording = (message: string): string =>
  message
    .replace(METHOD_NAME, (_, method: string) => `“${methodTitle(method)}”`)
    .replace(/(?<= |^)--[a-z-]+/g, (flag) => FIELDS[flag] ?? flag);

/** A set is called "METHOD from SOURCE", where a library may stand as its id. */
export function titleOf(title: string, libraries: readonly Pick<LibrarySummary, 'id' | 'name'>[] = []): string {
  const [, method, source] = /^(\S+) from (.+)$/s.exec(title) ?? [];
  if (!method) return title;
  return `${libraries.find(({ id }) => id === source)?.name ?? source}: ${methodTitle(method)}`;
}

export function rowsSentence({ rows, heldOutRows, reviewed }: Pick<SetReport, 'rows' | 'heldOutRows' | 'reviewed'>) {
  const done = Object.entries(reviewed).flatMap(([verb, times]) => (times > 0 ? `${verb} ${count(times)}` : []));
  const split = `${counted(rows, 'row')} to train on, and ${count(heldOutRows)} held out from other sources.`;
  return done.length > 0 ? `${split} You ${listed(done)}.` : split;
}

export const reasonTitle = (reason: string): string =>
  reason.replace(/^criterion:(.*)|-/g, (_, name?: string) => name ?? ' ').replace(/^./, (first) => first.toUpperCase());

export const isEdited = ({ review }: Question): boolean =>
  [review?.question, review?.answer, review?.text].some((field) => field !== undefined);

export function standingOf(question: Question): readonly [text: string, tone: string] {
  const { review, rejected } = question;
  if (review?.verdict === 'rejected') return ['Rejected by you', 'bad'];
  if (review) return [isEdited(question) ? 'Edited by you' : 'Accepted by you', 'good'];
  return rejected ? [`Rejected: ${reasonTitle(rejected)}`, 'warn'] : ['Passed the checks', ''];
}
