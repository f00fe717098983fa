// The small parts of a workbook, which say where its sheets are and how their cells look.
import { Archive, ArchiveError, MAX_SMALL_PART_BYTES, relationsOf } from '../../archive.ts';
import { BUILT_IN_FORMATS, type CellStyles } from './cell-text.ts';

const MAX_STRINGS_BYTES = 250e6;

export interface Sheet {
  readonly name: string;
  readonly part: string;
  readonly isHidden: boolean;
}

export interface Workbook extends CellStyles {
  readonly sheets: Sheet[];
  readonly stringsPart?: string;
}

export const openWorkbookArchive = (file: string): Promise<Archive> =>
  Archive.open(file, {
    noun: 'a workbook',
    unit: 'a cell',
    ifDamaged: 'open it in Excel and save it again',
    ifTooLarge: 'save the sheet as CSV',
  });

/** Each cell style's number format. */
async function readFormats(archive: Archive, part: string): Promise<(string | undefined)[]> {
  archive.checkSize(part, MAX_SMALL_PART_BYTES, 'styles');
  const [custom, ids] = [new Map<number, string | undefined>(), [] as number[]];
  let section = '';
  await archive.read(part, {
    open(name, { numFmtId, formatCode }) {
      if (name === 'numFmts' || name === 'cellXfs') section = name;
      else if (name === 'numFmt' && section === 'numFmts') custom.set(Number(numFmtId), formatCode);
      else if (name === 'xf' && section === 'cellXfs') ids.push(Number(numFmtId));
    },
    close(name) {
      if (name === section) section = '';
    },
  });
  return ids.map((id) => custom.get(id) ?? BUILT_IN_FORMATS[id]);
}

function notAWorkbook(archive: Archive): Error {
  const kind = archive.has('Index/Document.iwa')
    ? 'is a Numbers document; export it as XLSX or CSV'
    : archive.has('content.xml')
      ? 'is an OpenDocument file; save it as XLSX or CSV'
      : archive.has('_rels/.rels')
        ? 'is an Office file but no XLSX workbook; save it as XLSX, CSV or plain text'
        : 'is a zip archive, not a workbook; unpack it first';
  return new ArchiveError(`${archive.file} ${kind}.`);
}

export async function readWorkbook(archive: Archive): Promise<Workbook> {
  const main = (await relationsOf(archive, '')).find(({ kind }) => kind === 'officeDocument')?.part;
  if (!main?.endsWith('.xml')) throw notAWorkbook(archive);
  const relations = await relationsOf(archive, main);
  const worksheets = new Map(relations.flatMap(({ id, kind, part }) => (kind === 'worksheet' ? [[id, part]] : [])));
  if (worksheets.size === 0) throw notAWorkbook(archive);

  const sheets: Sheet[] = [];
  let is1904 = false;
  archive.checkSize(main, MAX_SMALL_PART_BYTES, 'names');
  await archive.read(main, {
    open(name, attributes) {
      if (name === 'workbookPr') is1904 ||= /^(1|true)$/.test(attributes.date1904 ?? '');
      if (name !== 'sheet') return;
      const part = worksheets.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1]);
      if (part) sheets.push({ name: attributes.name ?? '', part, isHidden: /hidden/i.test(attributes.state ?? '') });
    },
  });
  const partOf = (kind: string) => relations.find((to) => to.kind === kind && archive.has(to.part))?.part;
  const [stylesPart, stringsPart] = [partOf('styles'), partOf('sharedStrings')];
  if (stringsPart) archive.checkSize(stringsPart, MAX_STRINGS_BYTES, 'text');
  return { sheets, is1904, stringsPart, formats: stylesPart ? await readFormats(archive, stylesPart) : [] };
}
