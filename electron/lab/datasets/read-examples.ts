import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { JobContext } from '../jobs/events.ts';
import { counted, formatBytes } from '../wording.ts';
import { readCsv } from './csv-rows.ts';
import { describeProblem, RowError, type ColumnOptions, type Example, type Problem } from './example.ts';
import { readJsonLines } from './json-rows.ts';
import type { RawRow } from './raw-rows.ts';
import { checkColumnOptions, isHeader, understandRow } from './row-shapes.ts';
import { MAX_ROW_BYTES, readAllText, readText } from './text-stream.ts';

const MAX_FILE_BYTES = 2e9;
/** More are counted, not kept. */
const MAX_PROBLEMS = 1000;
const SHOWN_PROBLEMS = 5;

export interface DataSource extends ColumnOptions {
  readonly data: string;
}

/** The rows that were left out. */
export class ProblemList {
  readonly problems: Problem[] = [];
  count = 0;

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

export const emptyFile = (file: string): string => `${file} has no rows; add some examples to it.`;

async function firstText(file: string): Promise<string> {
  for await (const piece of readText(file)) if (piece.trim()) return piece.trimStart();
  return '';
}

async function* rawRows(source: DataSource): AsyncGenerator<RawRow> {
  const file = source.data;
  const stats = await stat(file);
  if (!stats.isFile()) throw new Error(`${file} is not a file; give a JSONL or CSV file.`);
  const isProse = /\.(txt|md|markdown)$/i.test(file);
  const limit = isProse ? MAX_ROW_BYTES : MAX_FILE_BYTES;
  if (stats.size > limit)
    throw new Error(`${file} is over the limit of ${formatBytes(limit)}; split it, or use a part of it.`);
  const start = await firstText(file);
  if (!start) return;
  const isJson = /\.(jsonl?|ndjson)$/i.test(file) || (!/\.[ct]sv$/i.test(file) && /^\{\s*"/.test(start));
  if (isJson && /^\[\s*\{(?![^\n]*\]\s*\n\s*\{)/.test(start)) {
    throw new Error(`${file} holds one JSON list; write one object a line instead (jq -c '.[]' does that).`);
  }
  if (isJson) yield* readJsonLines(file);
  else if (isProse && !source.promptColumn && !source.promptTemplate && !source.answerColumn) {
    yield { line: 1, fields: { text: (await readAllText(file)).replaceAll('\r\n', '\n') } };
  } else yield* readCsv(file, (names) => isHeader(names, source));
}

/** Streams the file's usable rows, and puts the others on the list. */
export async function* readExamples(
  source: DataSource,
  problems: ProblemList,
  signal?: AbortSignal,
): AsyncGenerator<Example> {
  checkColumnOptions(source);
  for await (const row of rawRows(source)) {
    signal?.throwIfAborted();
    try {
      if ('message' in row) problems.add(row);
      else yield understandRow(row.line, row.fields, source);
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      problems.add({ line: row.line, message: error.message });
    }
  }
}
