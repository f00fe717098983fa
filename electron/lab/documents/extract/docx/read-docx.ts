import { relationsOf, type Archive } from '../../../archive.ts';
import type { ExtractedText } from '../../document.ts';
import { joinBlocks, lengthGuard, type Block } from '../blocks.ts';
import { MAX_TEXT_BYTES } from '../formats.ts';
import { numeral } from '../numerals.ts';
import { Numbering } from './numbering.ts';
import { asideOf, Story, type Surroundings } from './story.ts';
import { Styles } from './styles.ts';
import { childAt, holdsAny, numberAt, readTree, valueAt, type XmlNode } from './xml-tree.ts';

const PARTS_READ = ['styles', 'numbering', 'settings', 'footnotes', 'endnotes', 'header', 'footer'];

const NOT_READ = {
  altChunk: 'Another document is embedded in it; open it in Word and save it again, which merges the two.',
  chart: 'Charts are not read.',
  relIds: 'SmartArt diagrams are not read.',
};

/** Notes are numbered in the order in which they are referred to, whatever their ids. */
function noteReader(
  root: XmlNode | undefined,
  settings: XmlNode | undefined,
  usualKind: string,
  surroundings: Surroundings,
) {
  const notes = new Map(root?.children.map((note) => [note.attributes.id, note]));
  let count = numberAt(settings, 'numStart') ?? 1;
  return ({ attributes: { id, customMarkFollows = '' } }: XmlNode) => {
    const note = notes.get(id);
    if (!note) return undefined;
    notes.delete(id);
    const hasOwnMark = /^(1|true|on)$/.test(customMarkFollows);
    const mark = hasOwnMark ? '' : `[^${numeral(count++, valueAt(settings, 'numFmt') ?? usualKind)}]`;
    const blocks = asideOf(note, surroundings);
    return {
      mark,
      blocks: blocks.map((block, index) => (index === 0 && mark ? { text: `${mark}: ${block.text}` } : block)),
    };
  };
}

export async function readDocx(archive: Archive, main: string): Promise<ExtractedText> {
  const related = (await relationsOf(archive, main)).filter(
    ({ kind, part }) => PARTS_READ.includes(kind) && archive.has(part),
  );
  archive.checkSize([main, ...related.map(({ part }) => part)], MAX_TEXT_BYTES, 'text');
  const treeOf = (kind: string) => readTree(archive, related.find((relation) => relation.kind === kind)?.part);
  const body = childAt(await readTree(archive, main), 'body');
  if (!body) throw archive.damaged();

  const styles = new Styles(await treeOf('styles'));
  const [lists, settings, guard] = [await treeOf('numbering'), await treeOf('settings'), lengthGuard(archive.file)];
  const aside = { styles, numbering: new Numbering(lists, styles), guard };
  const notesOf = async (kind: string, usualKind: string) =>
    noteReader(
      await treeOf(`${kind}s`),
      childAt(body, 'sectPr', `${kind}Pr`) ?? childAt(settings, `${kind}Pr`),
      usualKind,
      aside,
    );
  const [footnote, endnote] = [await notesOf('footnote', 'decimal'), await notesOf('endnote', 'lowerRoman')];
  const note: Surroundings['note'] = (reference) =>
    (reference.name === 'footnoteReference' ? footnote : endnote)(reference);
  const blocks = new Story({ styles, numbering: new Numbering(lists, styles), guard, note }).blocksOf(body);

  // A letterhead or a reference number may stand nowhere else. Each line is given once, but for bare page numbers.
  const margins = new Map<string, Block>();
  for (const { part } of related.filter(({ kind }) => kind === 'header' || kind === 'footer')) {
    const root = await readTree(archive, part);
    for (const block of root ? asideOf(root, aside) : [])
      if (/\p{L}/u.test(block.text.replace(/\b(page|of)\b/gi, ''))) margins.set(block.text, block);
  }
  const unread = Object.entries(NOT_READ).flatMap(([name, reason]) => (holdsAny(body, name) ? { reason } : []));
  // Typed breaks alone do not say where the pages between them turn.
  return {
    ...joinBlocks([...blocks, ...margins.values()], { paged: holdsAny(body, 'lastRenderedPageBreak') }),
    unread,
  };
}
