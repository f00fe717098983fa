import { extractText } from '../../../../electron/lab/documents/extract/extract.ts';
import { recordingContext, scratchFile } from '../../../support/scratch.ts';
import { relations, zipOf } from '../datasets/workbooks.ts';

export const read = (name, content, encoding) => extractText(scratchFile(name, content), encoding, recordingContext());

const root = (name, xml) =>
  `<w:${name} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${xml}</w:${name}>`;

export const run = (text, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;

/** Takes text, or the XML of runs. */
export const paragraph = (content, properties = '') =>
  `<w:p><w:pPr>${properties}</w:pPr>${content.startsWith('<') ? content : run(content)}</w:p>`;

export const inList = (list, level = 0) => `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`;

export const level = (index, kind, pattern, more = '') =>
  `<w:lvl w:ilvl="${index}"><w:start w:val="1"/><w:numFmt w:val="${kind}"/>${more}<w:lvlText w:val="${pattern}"/></w:lvl>`;

export const definition = (id, ...levels) =>
  `<w:abstractNum w:abstractNumId="${id}">${levels.join('')}</w:abstractNum>`;

export const list = (id, defined, overrides = '') =>
  `<w:num w:numId="${id}"><w:abstractNumId w:val="${defined}"/>${overrides}</w:num>`;

export const style = (id, xml) => `<w:style w:type="paragraph" w:styleId="${id}">${xml}</w:style>`;

/** `parts` holds the content of styles, numbering, footnotes and the like. */
export const wordFile = (body, parts = {}) =>
  zipOf({
    '_rels/.rels': relations([['officeDocument', 'word/document.xml']]),
    'word/document.xml': root('document', `<w:body>${[body].flat().join('')}</w:body>`),
    'word/_rels/document.xml.rels': relations(Object.keys(parts).map((kind) => [kind, `${kind}.xml`])),
    ...Object.fromEntries(
      Object.entries(parts).map(([kind, xml]) => [`word/${kind}.xml`, root(kind, [xml].flat().join(''))]),
    ),
  });
