import { pipeline, Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { isBlank, MAX_ROW_BYTES, type DataFile, type HeaderTest, type RawRow } from './raw-rows.ts';
import { filledCount, findHeader, isDataRow, TABLE_SAMPLE_ROWS, type Cells, type Header } from './table.ts';
import { rowTooLarge, type TextFile } from './text-stream.ts';

const USUAL_SEPARATORS = [',', ';', '\t', '|'];
/** Any other sign may be the separator, but for those that names are made of. */
const OTHER_SEPARATOR = /[^\p{L}\p{M}\p{N}\s"'_.()[\]{}-]/gu;
const MOST_SEPARATORS_TRIED = 16;
/** One inside another. */
const MOST_REREADINGS = 8;
/** Excel's way of naming the separator, on the first line. */
export const SEPARATOR_LINE = /^"?sep=([^\r\n"])"?[^\r\n\p{L}]*[\r\n]/iu;
const LENIENT = {
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  skip_records_with_error: true,
};

export interface Dialect {
  readonly separator: string;
  readonly header: Header;
  /** The share of the first rows that have as many cells as the header. */
  readonly regularity: number;
}

/** Gives each record the line on which it begins. */
function lineCounter() {
  const counter = {
    line: 1,
    place(cells: readonly string[]): CsvRow {
      const { line } = counter;
      counter.line++;
      for (const cell of cells) counter.line += cell.match(/\r\n|\n|\r/g)?.length ?? 0;
      return { line, cells };
    },
  };
  return counter;
}

/** The separator under which the start of the file is most like a table. */
export function findDialect(start: string, knownNames: HeaderTest): Dialect | undefined {
  const declared = SEPARATOR_LINE.exec(start)?.[1];
  const others = start.slice(0, 2000).match(OTHER_SEPARATOR) ?? [];
  const separators = declared ? [declared] : [...new Set([...USUAL_SEPARATORS, ...others])];
  const readings = separators.slice(0, MOST_SEPARATORS_TRIED).flatMap((separator) => {
    const counter = lineCounter();
    const sample = parseAll(start, { ...LENIENT, delimiter: separator, to: 20 * TABLE_SAMPLE_ROWS })
      .map((cells) => counter.place(cells))
      .filter(({ cells }) => filledCount(cells) > 0)
      .slice(declared ? 1 : 0, TABLE_SAMPLE_ROWS);
    const header = findHeader(sample, knownNames);
    if (!header) return [];
    const below = sample.filter(({ line }) => line >= header.line);
    const regular = below.filter(({ cells }) => cells.length === header.cells.length).length;
    const isUsual = declared !== undefined || USUAL_SEPARATORS.includes(separator);
    const splits = header.names.length > 1;
    if (!isUsual && !(splits && (header.understood || regular > 0.8 * sample.length))) return [];
    const merits = [header.understood, splits && regular / sample.length, isUsual, header.names.length].map(Number);
    return [{ separator, header, regularity: regular / below.length, merits }];
  });
  return readings.sort((a, b) => b.merits.map((merit, index) => merit - (a.merits[index] ?? 0)).find(Boolean) ?? 0)[0];
}

function toRow(text: TextFile, header: Header, line: number, cells: readonly string[]): RawRow {
  if (filledCount(cells.slice(header.cells.length)) > 0) {
    const message = `it has ${cells.length} cells under ${header.cells.length} headers. Put quotes around a cell that holds the separator.`;
    return { line, message };
  }
  const message = cells.map((cell) => text.damageIn(cell)).find(Boolean);
  if (message) return { line, message };
  return { line, names: header.names, values: header.places.map((place) => cells[place]?.replace(/\r\n?/g, '\n')) };
}

interface CsvRecord {
  readonly record: string[];
  readonly raw: string;
}

/** The lenient parser lets a stray quote swallow lines, up to any later quote. It then leaves both in the cell. */
const hasStrayQuote = ({ record, raw }: CsvRecord): boolean =>
  record.some((cell) => /^"[^"]*[\r\n]/.test(cell) && !raw.includes(`"${cell.replaceAll('"', '""')}"`));

/** A quote that never closes ends the reading with a record that has no cells. */
async function* recordsOf(pieces: Iterable<string> | AsyncIterable<string>, { separator, header }: Dialect) {
  const unclosed: CsvRecord[] = [];
  const parser = parse({
    ...LENIENT,
    raw: true,
    delimiter: separator,
    // Where the header has a space after each separator, such spaces are layout, not content.
    ltrim: header.cells.length > 1 && header.cells.slice(1).every((name) => String(name).startsWith(' ')),
    max_record_size: MAX_ROW_BYTES,
    on_skip(error, raw = ''): undefined {
      if (error?.code === 'CSV_QUOTE_NOT_CLOSED') unclosed.push({ record: [], raw });
      else if (error) throw error;
    },
  });
  yield* pipeline(Readable.from(pieces), parser, () => undefined) as AsyncIterable<CsvRecord>;
  yield* unclosed;
}

export interface CsvRow extends Cells {
  readonly cells: readonly string[];
  /** A quote opens on this line and does not close. Its one cell is the whole line. */
  readonly unclosed?: boolean;
}

/** Every record, blank ones and those above the header too. */
export async function* csvRows(text: TextFile, dialect: Dialect): AsyncGenerator<CsvRow> {
  const counter = lineCounter();
  // What a stray quote swallowed is read again, from its next line, before the file goes on.
  const readings = [recordsOf(text.pieces(), dialect)];
  try {
    for (let reading = readings[0]; reading; reading = readings.at(-1)) {
      const { done, value } = await reading.next();
      if (done) readings.pop();
      else if (value.record.length === 0 || hasStrayQuote(value)) {
        yield { line: counter.line++, cells: value.raw.split(/[\r\n]/, 1), unclosed: true };
        readings.push(recordsOf([value.raw.replace(/^[^\r\n]*\r?\n?/, '')], dialect));
        if (readings.length > MOST_REREADINGS)
          throw new Error(`${text.file} has too many stray quotes around line ${counter.line}; export it again.`);
      } else yield counter.place(value.record);
    }
  } catch (error) {
    const isTooLarge = error instanceof CsvError && error.code === 'CSV_MAX_RECORD_SIZE';
    throw isTooLarge ? rowTooLarge(text.file, counter.line) : error;
  } finally {
    for (const reading of readings) await reading.return();
  }
}

async function* readRows(text: TextFile, dialect: Dialect): AsyncGenerator<RawRow> {
  for await (const row of csvRows(text, dialect)) {
    const { line, cells, unclosed } = row;
    if (unclosed) yield { line, message: 'a quote opens here and does not close. Close or remove it.' };
    else if (!cells.every(isBlank) && isDataRow(dialect.header, row)) yield toRow(text, dialect.header, line, cells);
  }
}

/** Cells stay text, whatever they look like. */
export const openCsv = (text: TextFile, dialect: Dialect): DataFile => ({
  format: 'csv',
  encoding: () => text.encoding,
  columns: dialect.header.names,
  rows: () => readRows(text, dialect),
});
