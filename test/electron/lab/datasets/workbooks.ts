import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';

const RELATION = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

export function zipOf(parts, options = {}) {
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(parts)) zip.addBuffer(Buffer.from(text), name, options);
  zip.end();
  return buffer(zip.outputStream);
}

export const relations = (targets) =>
  `<Relationships>${targets.map(([kind, target], id) => `<Relationship Id="r${id}" Type="${RELATION}/${kind}" Target="${target}"/>`).join('')}</Relationships>`;

const escaped = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/**
 * A sheet is `{name, rows, state?, merges?}`. A cell is text, null, `{value, format}` with a format's code or number,
 * `{shared}` with a string's XML, or `{type, xml}`.
 */
export function workbookParts(sheets, { date1904 = false } = {}) {
  const [strings, formats] = [[], [0]];
  const cellXml = (cell, reference) => {
    if (cell === null) return '';
    const shared = typeof cell === 'string' ? `<t>${escaped(cell)}</t>` : cell.shared;
    if (shared) return `<c r="${reference}" t="s"><v>${strings.push(shared) - 1}</v></c>`;
    const style = formats.push(cell.format ?? 0) - 1;
    return `<c r="${reference}" t="${cell.type ?? 'n'}" s="${style}">${cell.xml ?? `<v>${cell.value}</v>`}</c>`;
  };
  const rowXml = (cells, row) =>
    `<row r="${row + 1}">${cells.map((cell, column) => cellXml(cell, String.fromCharCode(65 + column) + (row + 1))).join('')}</row>`;
  const sheetParts = sheets.map(({ rows, merges = [] }, index) => [
    `xl/worksheets/${index}.xml`,
    `<worksheet><sheetData>${rows.map(rowXml).join('')}</sheetData><mergeCells>${merges.map((range) => `<mergeCell ref="${range}"/>`).join('')}</mergeCells></worksheet>`,
  ]);
  const tabs = sheets.map(
    ({ name, state = 'visible' }, id) => `<sheet name="${name}" state="${state}" r:id="r${id}"/>`,
  );
  const custom = formats.map((code, index) =>
    typeof code === 'string' ? `<numFmt numFmtId="${200 + index}" formatCode="${escaped(code)}"/>` : '',
  );
  const styles = formats.map((code, index) => `<xf numFmtId="${typeof code === 'string' ? 200 + index : code}"/>`);
  return {
    '_rels/.rels': relations([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<x:workbook><x:workbookPr date1904="${Number(date1904)}"/><x:sheets>${tabs.join('')}</x:sheets></x:workbook>`,
    'xl/_rels/workbook.xml.rels': relations([
      ...sheetParts.map(([part]) => ['worksheet', `/${part}`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', 'sharedStrings.xml'],
    ]),
    'xl/styles.xml': `<styleSheet><numFmts>${custom.join('')}</numFmts><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/sharedStrings.xml': `<sst>${strings.map((xml) => `<si>${xml}</si>`).join('')}</sst>`,
    ...Object.fromEntries(sheetParts),
  };
}

export const workbook = (sheets, options) => zipOf(workbookParts(sheets, options));
