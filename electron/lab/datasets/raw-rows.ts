// What every format's reader gives.
import type { Problem } from './example.ts';

export const MAX_FILE_BYTES = 2e9;
export const MAX_ROW_BYTES = 16e6;
export const MAX_NESTING = 64;

/** A row as its file holds it. In a table, every row has the same `names`. */
export interface Row {
  readonly line: number;
  /** Its place in a list, where rows share a line. */
  readonly item?: number;
  readonly names: readonly string[];
  readonly values: readonly unknown[];
}

/** A row, or why it could not be read. */
export type RawRow = Row | (Problem & Pick<Row, 'item'>);

export interface DataFile {
  readonly format: 'csv' | 'xlsx' | 'json' | 'jsonl' | 'parquet' | 'text';
  /** Known for certain only once the rows are read, since the start of a file may be plain ASCII. */
  readonly encoding?: () => string;
  /** A workbook's sheets, or the lists in a JSON object. */
  readonly sheets?: string[];
  readonly sheet?: string;
  /** Absent where each row has names of its own. */
  readonly columns?: readonly string[];
  /** Each call reads from the start. */
  rows(): AsyncGenerator<RawRow>;
}

/** How many of these names it takes to read a row; zero if they do not say how. */
export type HeaderTest = (names: readonly string[]) => number;

/** Spoils its row only if its column is used. */
export class BadCell {
  constructor(
    readonly shown: string,
    readonly fault: string,
  ) {}
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  value !== null && typeof value === 'object' && !Array.isArray(value);

export function nestsTooDeeply(value: unknown, depth = 0): boolean {
  if (value === null || typeof value !== 'object') return false;
  return depth >= MAX_NESTING || Object.values(value).some((item) => nestsTooDeeply(item, depth + 1));
}

/** Null means absent; anything else that is not text is written as JSON. */
export function asText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value instanceof BadCell) return value.shown;
  return value === null || value === undefined ? '' : JSON.stringify(value);
}

export const isBlank = (value: unknown): boolean =>
  typeof value === 'string' ? !value.trim() : value === null || value === undefined;

/** Names match whatever their case, and with spaces, hyphens and underscores alike. */
export const fieldKey = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\u200B-\u200D\u2060\uFEFF]/g, '')
    .replace(/[\s_-]+/g, ' ')
    .trim();

/** The place of a name, as it is spelled or else as `fieldKey` matches it. */
export function indexOfName(names: readonly string[], name: string): number {
  const exact = names.indexOf(name);
  return exact >= 0 ? exact : names.map(fieldKey).indexOf(fieldKey(name));
}

export async function firstOf<T>(items: AsyncIterable<T>, count: number): Promise<T[]> {
  const taken: T[] = [];
  for await (const item of items) if (taken.push(item) >= count) break;
  return taken;
}

/** A copy, since a slice would keep all of a long text in memory. */
export const shortened = (text: string, length: number): string =>
  text.length > length ? structuredClone(`${text.slice(0, length - 1).replace(/\p{Surrogate}$/u, '')}…`) : text;
