import path from 'node:path';
import type { JobContext } from '../jobs/events.ts';
import { kebabCase } from '../settings.ts';
import { counted, listed, quoted } from '../wording.ts';
import { describeProblem, emptyFile, RowError, type DataSource, type Example, type Problem } from './example.ts';
import { MessageGrouper } from './group-messages.ts';
import { checkColumnOptions, layoutOf, namesColumns, placesOf } from './layout.ts';
import { openData } from './open-data.ts';
import { indexOfName, type DataFile, type Row } from './raw-rows.ts';
import { RowLayouts } from './row-layouts.ts';
import { understandRow } from './row-shapes.ts';
import { sampleRows, suggestColumns } from './suggest-columns.ts';
import { nthName } from './table.ts';

export type { DataSource };

/** More are counted, not kept. */
const MAX_PROBLEMS = 1000;
const SHOWN_PROBLEMS = 5;

export interface Reading {
  readonly format?: DataFile['format'];
  readonly encoding?: string;
  readonly sheet?: string;
  readonly sheets?: string[];
}

/** The choices that could be wrong, each with the way to make another. */
export function describeReading(name: string, { encoding = 'utf-8', sheet, sheets = [] }: Reading): string[] {
  const others = sheets.filter((other) => other !== sheet);
  return [
    !/^utf/i.test(encoding) && `${name} is read as ${encoding}; if letters look wrong, give another with --encoding.`,
    others.length > 0 &&
      `Of ${name}, only ${quoted(sheet ?? '')} is read; --sheet chooses ${listed(others.map(quoted))} instead.`,
  ].filter((notice) => notice !== false);
}

/** The rows that were left out. */
export class ProblemList {
  readonly problems: Problem[] = [];
  count = 0;
  /** What the reader chose by itself. */
  reading: Reading = {};

  constructor(private readonly file: string) {}

  add(problem: Problem): void {
    if (this.count++ < MAX_PROBLEMS) this.problems.push(problem);
  }

  /** Fails if no row is left, and otherwise names the first few that are not. */
  conclude(usable: number, { report }: JobContext): void {
    const [first] = this.problems;
    if (usable === 0) {
      throw new Error(
        first ? `${this.file} has no usable row; line ${first.line}: ${first.message}` : emptyFile(this.file),
      );
    }
    const name = path.basename(this.file);
    for (const message of describeReading(name, this.reading)) report({ kind: 'notice', message });
    for (const problem of this.problems.slice(0, SHOWN_PROBLEMS)) {
      report({ kind: 'notice', message: describeProblem(name, problem) });
    }
    if (this.count > SHOWN_PROBLEMS) {
      report({
        kind: 'notice',
        message: `In all ${counted(this.count, 'row')} are left out; "whetstone data check" lists them.`,
      });
    }
  }
}

/** Says how to name the columns, with those that the cells suggest. */
async function namingAdvice(file: DataFile, source: DataSource): Promise<string> {
  if (source.needsUsualNames) return 'name the columns "question" and "answer"';
  if (namesColumns(source)) return 'say which of those to use';
  const guess = suggestColumns(await sampleRows(file));
  const flags = Object.entries(guess).map(([option, name]) => `--${kebabCase(option)} ${JSON.stringify(name)}`);
  const suggestion = flags.length > 1 ? `, perhaps ${flags.join(' ')}` : '';
  return `say which to use${suggestion || ' with --prompt-column and --answer-column'}`;
}

/** Where all rows have the same names, a fault in those is the file's. */
async function checkColumns(file: DataFile, columns: readonly string[], source: DataSource): Promise<void> {
  const where = file.sheet === undefined ? source.data : `The sheet ${quoted(file.sheet)} of ${source.data}`;
  if (columns.length === 0) throw new Error(emptyFile(where));
  const layout = layoutOf(columns, source);
  if (typeof layout === 'string') {
    const lack = namesColumns(source) ? `, but ${layout}` : '';
    const advice = await namingAdvice(file, source);
    throw new Error(`${where} has the columns ${listed(columns.map(quoted), 20)}${lack}; ${advice}.`);
  }
  const { prompt, answer } = placesOf(layout);
  const guessed = [
    ...((source.promptColumn ?? source.promptTemplate ?? source.contentColumn) ? [] : prompt),
    ...((source.answerColumn ?? source.answerColumns) ? [] : answer),
  ];
  for (const name of guessed.map((place) => columns[place] ?? '')) {
    const twin = columns[indexOfName(columns, nthName(name, 2))];
    if (twin !== undefined)
      throw new Error(`${source.data} has two columns named ${quoted(name)}; choose it or ${quoted(twin)} by name.`);
  }
}

/** Streams the file's usable rows, and puts the others on the list. */
export async function* readExamples(
  source: DataSource,
  problems: ProblemList,
  signal?: AbortSignal,
): AsyncGenerator<Example> {
  checkColumnOptions(source);
  const file = await openData(source);
  if (file.columns) await checkColumns(file, file.columns, source);
  const layouts = new RowLayouts(source);
  const leaveOut = ({ line, message }: Problem, item?: Row['item']): void =>
    problems.add({ line, message: item === undefined ? message : `in item ${item} of the list, ${message}` });
  let grouper: MessageGrouper | undefined;
  let advice: string | undefined;

  for await (const row of file.rows()) {
    signal?.throwIfAborted();
    try {
      if ('message' in row) throw new RowError(row.message);
      const layout = layouts.of(row);
      if (typeof layout === 'string') {
        advice ??= await namingAdvice(file, source);
        throw new RowError(`it has ${listed(row.names.map(quoted), 20) || 'no fields'}, but ${layout}; ${advice}.`);
      }
      const result =
        layout.kind === 'grouped'
          ? (grouper ??= await MessageGrouper.prepare(file, source, signal)).add(row, layout)
          : understandRow(row, layout);
      if (result && 'message' in result) leaveOut(result);
      else if (result) yield result;
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      leaveOut({ line: row.line, message: error.message }, row.item);
    }
  }
  problems.problems.sort((a, b) => a.line - b.line);
  problems.reading = { format: file.format, encoding: file.encoding?.(), sheet: file.sheet, sheets: file.sheets };
}
