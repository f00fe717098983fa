// Streams a sheet's rows as the texts of their cells.
import { ArchiveError, type Archive } from '../../archive.ts';
import { formatBytes } from '../../wording.ts';
import { isBlank, MAX_ROW_BYTES } from '../raw-rows.ts';
import type { Cells } from '../table.ts';
import { cellText, type StoredCell } from './cell-text.ts';
import { SharedStrings, TextGatherer } from './shared-strings.ts';
import { openWorkbookArchive, type Sheet, type Workbook } from './workbook.ts';

const MAX_COLUMNS = 16_384;
const MAX_MERGES = 1_000_000;
const MERGE = /<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)["']/g;

/** Cells merged down a column. */
export interface Merge {
  readonly column: number;
  readonly top: number;
  readonly bottom: number;
}

function columnOf(reference: string): number {
  let column = 0;
  for (let index = 0; reference.charCodeAt(index) >= 65; index++)
    column = column * 26 + (reference.charCodeAt(index) & 31);
  return column - 1;
}

/** Merges are listed after all the rows, so the sheet is unpacked once for them alone, which needs no parsing. */
export async function readMerges(archive: Archive, sheet: Sheet): Promise<Merge[]> {
  const merges: Merge[] = [];
  let rest = '';
  for await (const piece of archive.text(sheet.part)) {
    const text = rest + piece;
    const end = Math.max(text.lastIndexOf('>') + 1, text.length - 200);
    rest = text.slice(end);
    if (!text.includes('mergeCell')) continue;
    for (const [, letters = '', top, bottom] of text.slice(0, end).matchAll(MERGE))
      if (top !== bottom) merges.push({ column: columnOf(letters), top: Number(top), bottom: Number(bottom) });
    if (merges.length > MAX_MERGES)
      throw new ArchiveError(
        `${archive.file} has over a million merged cells; unmerge them, or save the sheet as CSV.`,
      );
  }
  return merges.sort((a, b) => a.top - b.top);
}

/** A merged cell's value stands for every row that it spans. */
function mergeFiller(merges: readonly Merge[]): (line: number, cells: unknown[]) => void {
  const active = new Map<number, { bottom: number; value: unknown }>();
  let next = 0;
  return (line, cells) => {
    for (let merge = merges[next]; merge && merge.top <= line; merge = merges[++next])
      if (merge.top === line) active.set(merge.column, { bottom: merge.bottom, value: cells[merge.column] });
    for (const [column, { bottom, value }] of active) {
      if (line > bottom) active.delete(column);
      else cells[column] = value;
    }
  };
}

interface StoredRow {
  readonly line: number;
  readonly cells: (StoredCell & { readonly column: number })[];
}

async function* storedRows(archive: Archive, sheet: Sheet): AsyncGenerator<StoredRow> {
  const finished: StoredRow[] = [];
  const gatherer = new TextGatherer();
  let row: StoredRow = { line: 0, cells: [] };
  let cell: StoredRow['cells'][number] | undefined;
  let [column, length] = [-1, 0];
  const parsing = archive.parse(sheet.part, {
    open(name, { r: reference, t: type = 'n', s: style = '0' }) {
      if (name === 'row') {
        row = { line: reference ? Number(reference) : row.line + 1, cells: [] };
        [column, length] = [-1, 0];
      } else if (name === 'c') {
        column = reference ? columnOf(reference) : column + 1;
        if (column < 0 || column >= MAX_COLUMNS || row.cells.length >= MAX_COLUMNS || !(row.line > 0))
          throw archive.damaged();
        cell = { column, type, style: Number(style), isFormula: false };
      } else if (cell && name === 'f') cell.isFormula = true;
      else if (cell) gatherer.open(name);
    },
    text(text) {
      if (cell && (length += text.length) > MAX_ROW_BYTES)
        throw new ArchiveError(`${archive.file} row ${row.line} has over ${formatBytes(MAX_ROW_BYTES)}; shorten it.`);
      gatherer.text(text);
    },
    close(name) {
      gatherer.close(name);
      if (name === 'row' && row.cells.length > 0) finished.push(row);
      if (name !== 'c' || !cell) return;
      cell.value = gatherer.take();
      if (cell.value || cell.isFormula) row.cells.push(cell);
      cell = undefined;
    },
  });
  try {
    while (!(await parsing.next()).done) yield* finished.splice(0);
  } finally {
    await parsing.return(undefined);
  }
}

/** Rows that show nothing are passed over. A row's line is its number in the sheet. */
export async function* sheetCells(
  file: string,
  workbook: Workbook,
  sheet: Sheet,
  merges: readonly Merge[],
): AsyncGenerator<Cells> {
  using archive = await openWorkbookArchive(file);
  await using strings = new SharedStrings(archive, workbook.stringsPart);
  const fillMerged = mergeFiller(merges);
  for await (const { line, cells: stored } of storedRows(archive, sheet)) {
    const cells: unknown[] = [];
    for (const cell of stored) {
      if (cell.type === 's') await strings.readUpTo(Number(cell.value));
      cells[cell.column] = cell.type === 's' ? strings.at(Number(cell.value)) : cellText(cell, workbook);
    }
    if (stored.every(({ column }) => isBlank(cells[column]))) continue;
    fillMerged(line, cells);
    yield { line, cells };
  }
  await strings.verify();
}
