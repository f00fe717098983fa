import { listed, quoted } from '../../wording.ts';
import { emptyFile } from '../example.ts';
import { firstOf, indexOfName, MAX_FILE_BYTES, type DataFile, type HeaderTest, type RawRow } from '../raw-rows.ts';
import { findHeader, isDataRow, TABLE_SAMPLE_ROWS } from '../table.ts';
import { readMerges, sheetCells } from './sheet-cells.ts';
import { openWorkbookArchive, readWorkbook, type Sheet, type Workbook } from './workbook.ts';

const MOST_SHEETS_TRIED = 20;

/** A name goes before a number, since a sheet may be called "2". Numbers count the tabs that Excel shows. */
function namedSheet(file: string, { sheets }: Workbook, visible: readonly Sheet[], asked: string): Sheet {
  const names = sheets.map(({ name }) => name);
  const sheet = sheets[indexOfName(names, asked)] ?? visible[Number(asked) - 1];
  if (sheet) return sheet;
  const choices = visible.map(({ name }) => quoted(name));
  throw new Error(`${file} has no sheet ${quoted(asked)}; choose one of ${listed(choices, 20)}.`);
}

/** The first sheet whose names are understood, or else the first of those that look most like a table. */
async function likeliestSheet(file: string, workbook: Workbook, visible: readonly Sheet[], knownNames: HeaderTest) {
  let best = { sheet: visible[0], merit: 0 };
  for (const sheet of visible.length > 1 ? visible.slice(0, MOST_SHEETS_TRIED) : []) {
    const sample = await firstOf(sheetCells(file, workbook, sheet, []), TABLE_SAMPLE_ROWS);
    const header = findHeader(sample, knownNames);
    const rows = header ? sample.filter((row) => isDataRow(header, row)).length : 0;
    if (header?.understood && rows > 0) return sheet;
    const merit = Math.min(rows, TABLE_SAMPLE_ROWS / 2) * (header && header.names.length > 1 ? TABLE_SAMPLE_ROWS : 1);
    if (merit > best.merit) best = { sheet, merit };
  }
  return best.sheet;
}

export async function openWorkbook(file: string, knownNames: HeaderTest, asked?: string): Promise<DataFile> {
  using archive = await openWorkbookArchive(file);
  const workbook = await readWorkbook(archive);
  const visible = workbook.sheets.filter(({ isHidden }) => !isHidden);
  const sheet =
    asked === undefined
      ? await likeliestSheet(file, workbook, visible, knownNames)
      : namedSheet(file, workbook, visible, asked);
  if (!sheet) throw new Error(emptyFile(file));
  archive.checkSize(sheet.part, MAX_FILE_BYTES, 'cells');
  const merges = await readMerges(archive, sheet);
  const cells = () => sheetCells(file, workbook, sheet, merges);
  const header = findHeader(await firstOf(cells(), TABLE_SAMPLE_ROWS), knownNames);
  async function* rows(): AsyncGenerator<RawRow> {
    if (!header) return;
    for await (const row of cells()) {
      const values = header.places.map((place) => row.cells[place]);
      // A note beside the table is no row of it.
      if (isDataRow(header, row) && values.some(Boolean)) yield { line: row.line, names: header.names, values };
    }
  }
  return {
    format: 'xlsx',
    sheets: visible.map(({ name }) => name),
    sheet: sheet.name,
    columns: header?.names ?? [],
    rows,
  };
}
