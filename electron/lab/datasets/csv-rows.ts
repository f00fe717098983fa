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
/** Excel's way of naming the separator, on the first line. */
const SEPARATOR_LINE = /^"?sep=([^\r\n"])"?[^\r\n\p{L}]*[\r\n]/iu;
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
    place(cells: readonly string[]): Cells {
      const { line } = counter;
      counter.line++;
      for (const cell of cells) counter.line += cell.match(/\r\n|\n|\r/g)?.length ?? 0;
      return { line, cells };
    },
  };
  return counter;
}

/** The separator under which the start of the file is most like a table. */
export function findDialect(start: string, isHeader: HeaderTest): Dialect | undefined {
  const declared = SEPARATOR_LINE.exec(start)?.[1];
  const others = start.slice(0, 2000).match(OTHER_SEPARATOR) ?? [];
  const separators = declared ? [declared] : [...new Set([...USUAL_SEPARATORS, ...others])];
  const readings = separators.slice(0, MOST_SEPARATORS_TRIED).flatMap((separator) => {
    const counter = lineCounter();
    const sample = parseAll(start, { ...LENIENT, delimiter: separator, to: 20 * TABLE_SAMPLE_ROWS })
      .map((cells) => counter.place(cells))
      .filter(({ cells }) => filledCount(cells) > 0)
      .slice(declared ? 1 : 0, TABLE_SAMPLE_ROWS);
    const header = findHeader(sample, isHeader);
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

async function* readRows(text: TextFile, { separator, header }: Dialect): AsyncGenerator<RawRow> {
  let unclosedQuote = false;
  const parser = parse({
    ...LENIENT,
    delimiter: separator,
    // Where the header has a space after each separator, such spaces are layout, not content.
    ltrim: header.cells.length > 1 && header.cells.slice(1).every((name) => String(name).startsWith(' ')),
    max_record_size: MAX_ROW_BYTES,
    on_skip(error): undefined {
      if (error?.code === 'CSV_QUOTE_NOT_CLOSED') unclosedQuote = true;
      else if (error) throw error;
    },
  });
  const records = pipeline(Readable.from(text.pieces()), parser, () => undefined) as AsyncIterable<string[]>;
  const counter = lineCounter();
  try {
    for await (const cells of records) {
      const row = counter.place(cells);
      if (!cells.every(isBlank) && isDataRow(header, row)) yield toRow(text, header, row.line, cells);
    }
  } catch (error) {
    const isTooLarge = error instanceof CsvError && error.code === 'CSV_MAX_RECORD_SIZE';
    throw isTooLarge ? rowTooLarge(text.file, counter.line) : error;
  }
  if (unclosedQuote as boolean) {
    yield {
      line: counter.line,
      message: 'a quote opens here and never closes, so the rest of the file is not read. Close or remove it.',
    };
  }
}

/** Cells stay text, whatever they look like. */
export const openCsv = (text: TextFile, dialect: Dialect): DataFile => ({
  format: 'csv',
  encoding: () => text.encoding,
  columns: dialect.header.names,
  rows: () => readRows(text, dialect),
});
