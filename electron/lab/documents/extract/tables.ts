// CSV files and workbooks, a row to a line.
import { isDeepStrictEqual } from 'node:util';
import { csvRows, findDialect, SEPARATOR_LINE } from '../../datasets/csv-rows.ts';
import { asText, firstOf } from '../../datasets/raw-rows.ts';
import { filledCount, findHeader, TABLE_SAMPLE_ROWS, type Cells, type Header } from '../../datasets/table.ts';
import type { TextFile } from '../../datasets/text-stream.ts';
import { readMerges, sheetCells } from '../../datasets/xlsx/sheet-cells.ts';
import { openWorkbookArchive, readWorkbook } from '../../datasets/xlsx/workbook.ts';
import { quoted } from '../../wording.ts';
import type { ExtractedText } from '../document.ts';
import { joinBlocks, lengthGuard, oneLine, rowText, type Block } from './blocks.ts';
import { MAX_TEXT_BYTES } from './formats.ts';

const noNamesKnown = (): number => 0;

const isFigure = (cell: string | undefined): boolean => /^[^\p{L}\d]*\d[^\p{L}]*$/u.test(cell ?? '');
/** Columns are named after years and days too, but not after amounts or addresses. */
const isValue = (cell: string): boolean => /^[-+$€£]*\d+[.,]\d+%?$|^\S+@\w+\.\w/.test(cell.slice(0, 100));

function namesFrom(cells: readonly string[]): string[] {
  const filled = cells.filter(Boolean);
  return filled.length < 2 || filled.every(isFigure) || filled.some(isValue) ? [] : [...cells];
}

/** After a gap, words alone above a column of figures begin another table. */
const beginsTable = (cells: readonly string[], last: readonly string[]): boolean =>
  filledCount(cells) > 1 && !cells.some(isFigure) && cells.some((cell, column) => cell && isFigure(last[column]));

/** Rows above the header, such as titles, are kept as they are. `rows` has an empty one wherever there is a gap. */
async function tableBlocks(rows: AsyncIterable<Cells>, header: Header | undefined, guard: (text: string) => string) {
  const blocks: Block[] = [];
  let [names, last, afterGap]: [string[], string[], boolean] = [[], [], false];
  for await (const row of rows) {
    const cells = Array.from(row.cells, (cell) => oneLine(asText(cell).replaceAll('\f', ' ')));
    const filled = filledCount(cells);
    if (filled === 0) afterGap = true;
    // Joined exports repeat their header.
    if (filled === 0 || isDeepStrictEqual(cells, names)) continue;
    const isHeader = row.line === header?.line || (afterGap && names.length > 0 && beginsTable(cells, last));
    if (isHeader) names = namesFrom(cells);
    blocks.push({ text: guard(rowText(cells, isHeader || row.cells.length === 1 ? [] : names)), line: 'row' });
    if (filled > 1) [last, afterGap] = [cells, false];
  }
  return blocks;
}

/** Nothing if it is no table. A text file counts as one only as Excel saves it: with tabs, and every row alike. */
export async function readCsv(
  source: TextFile,
  start: string,
  { onlyIfPlain = false },
): Promise<ExtractedText | undefined> {
  if (onlyIfPlain && !/^[^\t\r\n]+\t/.test(start)) return undefined;
  const dialect = findDialect(start, noNamesKnown);
  if (!dialect || dialect.header.names.length < 2) return undefined;
  const { separator, header, regularity } = dialect;
  if (
    onlyIfPlain &&
    (separator !== '\t' ||
      regularity < 0.95 ||
      header.cells.length < 3 ||
      filledCount(header.cells) < header.cells.length)
  )
    return undefined;
  const rows = csvRows(source, dialect);
  if (SEPARATOR_LINE.test(start)) await rows.next();
  return joinBlocks(await tableBlocks(rows, header, lengthGuard(source.file)));
}

async function* withGaps(rows: AsyncIterable<Cells>): AsyncGenerator<Cells> {
  let next = 1;
  for await (const row of rows) {
    if (row.line > next) yield { line: next, cells: [] };
    yield row;
    next = row.line + 1;
  }
}

export async function readXlsx(file: string): Promise<ExtractedText> {
  using archive = await openWorkbookArchive(file);
  const workbook = await readWorkbook(archive);
  const visible = workbook.sheets.filter(({ isHidden }) => !isHidden);
  archive.checkSize([...visible.map(({ part }) => part), workbook.stringsPart ?? ''], MAX_TEXT_BYTES, 'cells');
  const [sheets, guard] = [[] as Block[][], lengthGuard(file)];
  for (const sheet of visible) {
    const merges = await readMerges(archive, sheet);
    const cells = () => sheetCells(file, workbook, sheet, merges);
    const header = findHeader(await firstOf(cells(), TABLE_SAMPLE_ROWS), noNamesKnown);
    if (header) sheets.push([{ text: sheet.name, level: 1 }], await tableBlocks(withGaps(cells()), header, guard));
  }
  const unread = workbook.sheets
    .filter(({ isHidden }) => isHidden)
    .map(({ name }) => ({ reason: `The sheet ${quoted(name)} is hidden; unhide it to have it read.` }));
  return { ...joinBlocks(sheets.flat()), unread };
}
