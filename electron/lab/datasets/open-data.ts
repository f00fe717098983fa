// Tells a file's format, by its first bytes before its name, and loads the reader for it.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { formatBytes } from '../wording.ts';
import { emptyFile, type DataSource } from './example.ts';
import { openJson } from './json-rows.ts';
import { layoutOf, namesColumns, namesUsed } from './layout.ts';
import { openProse } from './prose-rows.ts';
import { MAX_FILE_BYTES, type DataFile, type HeaderTest } from './raw-rows.ts';
import { readBytes, TextFile } from './text-stream.ts';

const EXPORT_IT = 'open it and save or export it as XLSX or CSV';
const REFUSED_NAMES: Readonly<Record<string, string>> = {
  '.numbers': 'is a Numbers document; in Numbers choose File > Export To > Excel or CSV',
  '.ods': `is an OpenDocument spreadsheet; ${EXPORT_IT}`,
  '.xlsb': `is a binary Excel workbook; ${EXPORT_IT}`,
  '.docx': 'is a Word document; save it as plain text',
};
const REFUSED_STARTS: readonly (readonly [string, string])[] = [
  ['%PDF-', 'is a PDF document; copy its text or its table into a text or CSV file'],
  ['{\\rtf', 'is rich text; save it as plain text (in TextEdit, Format > Make Plain Text)'],
  ['\x1f\x8b', 'is compressed with gzip; unpack it first'],
  ['\x28\xb5\x2f\xfd', 'is compressed with Zstandard; unpack it first'],
  ['PARE\x15', 'is an encrypted Parquet file; save it without encryption'],
];
/** The container of Excel before 2007, and of later workbooks that have a password. */
const COMPOUND_FILE = '\xd0\xcf\x11\xe0';

function refusal(extension: string, start: string): string | undefined {
  if (!start.startsWith(COMPOUND_FILE)) return REFUSED_STARTS.find(([magic]) => start.startsWith(magic))?.[1];
  return /^\.xls[xm]$/.test(extension)
    ? 'is protected by a password, or is an old .xls workbook under another name; save a copy as XLSX without a password'
    : `is an Excel 97-2003 workbook (.xls) or another old Office file; ${EXPORT_IT}`;
}

async function openText(source: DataSource, extension: string, knownNames: HeaderTest): Promise<DataFile> {
  const text = new TextFile(source.data, source.encoding);
  const start = await text.start();
  if (!start.trim()) throw new Error(emptyFile(source.data));
  if (/^\.(md|markdown)$/.test(extension)) return openProse(text);
  const looksLikeJson = !/^\.[ct]sv$/.test(extension) && /^\s*(\[\s*)?\{\s*"/.test(start);
  if (looksLikeJson || /^\.(jsonl?|ndjson)$/.test(extension)) return openJson(text, start, knownNames, source.sheet);
  if (extension === '.xls' && /^\s*</.test(start))
    throw new Error(`${source.data} is a web page or XML under the name .xls; ${EXPORT_IT}.`);

  const { findDialect, openCsv } = await import('./csv-rows.ts');
  const dialect = findDialect(start, knownNames);
  if (!dialect && extension === '.txt') return openProse(text);
  if (!dialect)
    throw new Error(`${source.data} has no header near its start; put the columns' names on its first line.`);
  // Excel saves tables as .txt too, with tabs.
  const { header, separator, regularity } = dialect;
  const isTable =
    header.names.length > 1 &&
    (header.understood ? regularity > 0.5 : separator === '\t' && regularity > 0.9 && header.line <= 5);
  return extension === '.txt' && !isTable && !namesColumns(source) ? openProse(text) : openCsv(text, dialect);
}

/** Reads no more than it takes to find the header. */
export async function openData(source: DataSource): Promise<DataFile & { readonly bytes: number }> {
  const file = source.data;
  const extension = path.extname(file).toLowerCase();
  const stats = await stat(file);
  if (REFUSED_NAMES[extension]) throw new Error(`${file} ${REFUSED_NAMES[extension]}.`);
  if (!stats.isFile()) throw new Error(`${file} is not a file; give a CSV, XLSX, JSON, Parquet or text file.`);
  if (stats.size > MAX_FILE_BYTES)
    throw new Error(`${file} is over the limit of ${formatBytes(MAX_FILE_BYTES)}; split it, or use a part of it.`);
  const start = (await readBytes(file, 0, 8)).toString('latin1');
  const refused = refusal(extension, start);
  if (refused) throw new Error(`${file} ${refused}.`);

  const knownNames: HeaderTest = (names) => namesUsed(layoutOf(names, source));
  const open = async (): Promise<DataFile> => {
    if (start.startsWith('PK\x03\x04'))
      return (await import('./xlsx/xlsx-rows.ts')).openWorkbook(file, knownNames, source.sheet);
    if (start.startsWith('PAR1\x15')) return (await import('./parquet/parquet-rows.ts')).openParquet(file);
    return openText(source, extension, knownNames);
  };
  return { ...(await open()), bytes: stats.size };
}
