import { pipeline, Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { listed, quoted } from '../wording.ts';
import type { RawRow } from './raw-rows.ts';
import { fieldKey } from './row-shapes.ts';
import { MAX_ROW_BYTES, readText, rowTooLarge } from './text-stream.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** Titles and empty rows may come before the header. */
const HEADER_SEARCH_ROWS = 20;
const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: ['\r\n', '\n', '\r'] };

export type HeaderTest = (names: readonly string[]) => boolean;

async function findHeader(file: string, isHeader: HeaderTest) {
  let start = '';
  for await (start of readText(file)) break;
  const readings = DELIMITERS.map((delimiter) => {
    const rows = parseAll(start, { ...LENIENT, delimiter, to: HEADER_SEARCH_ROWS, skip_records_with_error: true });
    const index = rows.findIndex(isHeader);
    const names = rows[index] ?? rows.find((row) => row.filter(Boolean).length > 1) ?? rows[0] ?? [];
    return { delimiter, index, names };
  }).sort((a, b) => Number(b.index >= 0) - Number(a.index >= 0) || b.names.length - a.names.length);
  const [best] = readings;
  if (best && best.index >= 0) return best;
  throw new Error(
    `${file} has the columns ${listed((best?.names ?? []).map(quoted), 20)}; say which to use with --prompt-column and --answer-column.`,
  );
}

const lineBreaksIn = (cells: readonly string[]): number => cells.join(' ').match(/\r\n|\n|\r/g)?.length ?? 0;

function toRow(line: number, header: readonly string[], cells: readonly string[]): RawRow {
  if (cells.slice(header.length).some((cell) => cell.trim())) {
    const message = `it has ${cells.length} cells under ${header.length} headers. Put quotes around a cell that holds the separator.`;
    return { line, message };
  }
  return {
    line,
    fields: Object.fromEntries(header.map((name, index) => [name, cells[index]?.replace(/\r\n?/g, '\n')])),
  };
}

/** Cells stay text, whatever they look like. */
export async function* readCsv(file: string, isHeader: HeaderTest): AsyncGenerator<RawRow> {
  const { delimiter, names, index: headerIndex } = await findHeader(file, isHeader);
  let unclosedQuote = false;
  const parser = parse({
    ...LENIENT,
    delimiter,
    // Where the header has a space after each separator, such spaces are layout, not content.
    ltrim: names.length > 1 && names.slice(1).every((name) => name.startsWith(' ')),
    max_record_size: MAX_ROW_BYTES,
    skip_records_with_error: true,
    on_skip(error): undefined {
      if (error?.code === 'CSV_QUOTE_NOT_CLOSED') unclosedQuote = true;
      else if (error) throw error;
    },
  });
  const records = pipeline(Readable.from(readText(file)), parser, () => undefined) as AsyncIterable<string[]>;
  let [line, index] = [1, 0];
  let header: string[] = [];
  try {
    for await (const cells of records) {
      const keys = index <= headerIndex || cells[0] === header[0] ? cells.map(fieldKey) : [];
      if (index === headerIndex) {
        header = cells;
        const twice = cells.find((_, column) => keys[column] && keys.indexOf(keys[column]) < column);
        if (twice) throw new Error(`${file} has two columns named ${quoted(twice)}; rename or remove one.`);
      }
      const repeatsHeader = keys.join() === header.map(fieldKey).join();
      if (index > headerIndex && !repeatsHeader && cells.some((cell) => cell.trim())) yield toRow(line, header, cells);
      line += 1 + lineBreaksIn(cells);
      index++;
    }
  } catch (error) {
    throw error instanceof CsvError && error.code === 'CSV_MAX_RECORD_SIZE' ? rowTooLarge(file, line) : error;
  }
  if (unclosedQuote as boolean) {
    yield {
      line,
      message: 'a quote opens here and never closes, so the rest of the file is not read. Close or remove it.',
    };
  }
}
