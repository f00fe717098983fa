// Formats that share a container are told apart by what is in it.
import { Archive, relationsOf } from '../../archive.ts';
import { readBytes } from '../../datasets/text-stream.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { ExtractedText } from '../document.ts';
import { readDocx } from './docx/read-docx.ts';
import { CONTAINER, readEpub } from './epub.ts';
import { readXlsx } from './tables.ts';

const DOCUMENT = {
  noun: 'a document',
  unit: 'a paragraph',
  ifDamaged: 'get it again, or open it in its own program and save it anew',
  ifTooLarge: 'split it',
};

const OTHER_ARCHIVES = Object.entries({
  'ppt/presentation.xml': 'is a PowerPoint presentation; export it as PDF',
  'xl/workbook.bin': 'is a binary Excel workbook; save it as XLSX',
  'content.xml': 'is an OpenDocument file; save it as DOCX, XLSX or PDF',
  'Index/Document.iwa': 'is a Pages, Numbers or Keynote document; choose File > Export To > Word, Excel or PDF',
});

export async function readZip(file: string, context: JobContext): Promise<ExtractedText> {
  using archive = await Archive.open(file, DOCUMENT);
  const other = OTHER_ARCHIVES.find(([part]) => archive.has(part));
  if (other) throw new Error(`${file} ${other[1]}.`);
  const main = (await relationsOf(archive, '')).find(({ kind }) => kind === 'officeDocument')?.part;
  if (main && /workbook[^/]*$/i.test(main)) return await readXlsx(file);
  const document = main ?? 'word/document.xml';
  if (main || archive.has(document)) return await readDocx(archive, document);
  if (archive.has(CONTAINER)) return await readEpub(archive, context);
  throw new Error(`${file} is a zip archive, not a document; unpack it first.`);
}

/** By the names of its streams. */
const COMPOUND_FILES = Object.entries({
  EncryptedPackage: 'is protected by a password; save a copy without one',
  DataSpaces: 'is protected by a password or by rights management; save a copy without protection',
  WordDocument: 'is a Word 97-2003 document (.doc); open it and save it as DOCX',
  Workbook: 'is an Excel 97-2003 workbook (.xls); open it and save it as XLSX',
  PowerPoint: 'is a PowerPoint 97-2003 presentation; export it as PDF',
  __substg: 'is an Outlook message; save it as text or HTML',
});

/** The container of Office before 2007, and of later files that have a password. Its header points to its directory. */
export async function compoundRefusal(file: string, header: Buffer): Promise<string> {
  const sector = header.length < 512 ? 0 : header.readUInt16LE(30) === 12 ? 4096 : 512;
  const directory = await readBytes(file, sector && (header.readUInt32LE(48) + 1) * sector, 4096);
  const known = COMPOUND_FILES.find(([stream]) => directory.includes(stream, 0, 'utf16le'));
  return (
    known?.[1] ??
    'is an Office 97-2003 file (.doc, .xls), or is protected by a password; save it as DOCX or XLSX, without one'
  );
}
