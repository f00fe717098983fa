// Paragraphs and tables as Word shows them with all tracked changes accepted.
import { hasText, NEW_PAGE, raised, struck, type Block } from '../blocks.ts';
import { gridBlocks, spanOf, type GridCell } from '../grid.ts';
import type { Numbering } from './numbering.ts';
import { equationText, formFieldText, symbolText } from './signs.ts';
import { boldensFirstRow, headingLevel, inherited, type Styles } from './styles.ts';
import { childAt, isOn, numberAt, valueAt, type XmlNode } from './xml-tree.ts';

const UNSEEN = new Set(['del', 'moveFrom', 'pPr', 'rPr', 'sdtPr', 'sdtEndPr', 'rt', 'sectPr']);
const CHARACTERS = new Map(Object.entries({ tab: '\t', ptab: '\t', cr: '\n', noBreakHyphen: '-' }));

export interface Surroundings {
  readonly styles: Styles;
  readonly numbering: Numbering;
  readonly guard: (text: string) => string;
  /** Gives a note's mark, and its text. */
  readonly note?: (reference: XmlNode) => { mark: string; blocks: Block[] } | undefined;
}

/** The elements of these names, through whatever wraps them, such as content controls and insertions. */
function within(node: XmlNode, ...names: string[]): XmlNode[] {
  return node.children.flatMap((child) => {
    if (names.includes(child.name)) return child;
    return UNSEEN.has(child.name) || child.name === 'Fallback' ? [] : within(child, ...names);
  });
}

/** The body, a note, a header or a footer. */
export class Story {
  /** For each open field, whether its code, which Word does not show, is still going on. */
  readonly #fields: boolean[] = [];
  /** Text boxes and notes, which follow the paragraph or the table that they belong to. */
  readonly #asides: Block[][] = [];
  #tables = 0;
  /** Word often records a break that was typed, too, where the next page begins. */
  #afterTypedBreak = false;
  #raised = false;
  #plainRuns = 0;

  constructor(private readonly surroundings: Surroundings) {}

  blocksOf(container: XmlNode): Block[] {
    const blocks: Block[][] = [];
    let carried = '';
    for (const node of within(container, 'p', 'tbl')) {
      if (node.name === 'tbl') blocks.push([{ text: carried }], this.#table(node));
      const layers = this.surroundings.styles.layersOf(node);
      const text = node.name === 'p' ? carried + this.#inline(node, layers) : '';
      // A paragraph whose mark was deleted joins the next one, and has no number.
      const joinsNext = ['del', 'moveFrom'].some((name) => childAt(node, 'pPr', 'rPr', name));
      carried = joinsNext ? text : '';
      if (node.name === 'p' && !joinsNext) blocks.push([this.#paragraph(node, layers, text)]);
      if (this.#tables === 0) blocks.push(this.#asides.splice(0).flat());
    }
    return [...blocks.flat(), { text: carried }];
  }

  #paragraph(node: XmlNode, layers: readonly XmlNode[], text: string): Block {
    const onlyEndsSection = !hasText(text) && childAt(node, 'pPr', 'sectPr');
    const label = onlyEndsSection ? undefined : this.surroundings.numbering.next(layers);
    const breaksIn = (space: string): string => space.replace(/[^\f]/g, '');
    if (!hasText(text)) return { text: breaksIn(text) };
    const [before, after] = [text.slice(0, -text.trimStart().length), text.slice(text.trimEnd().length)];
    const level = this.#tables === 0 ? headingLevel(layers) : undefined;
    const line = label && !level ? 'item' : undefined;
    return { text: breaksIn(before) + (label ?? '') + text.trim() + breaksIn(after), level, line };
  }

  #table(table: XmlNode): Block[] {
    this.#tables++;
    const rows = within(table, 'tr').filter((row) => !childAt(row, 'trPr', 'del'));
    const hasStyledHeader = boldensFirstRow(table, this.surroundings.styles);
    const grid = rows.map((row, index) => {
      const cells = within(row, 'tc').map((cell): GridCell => {
        const [merge, plainBefore] = [childAt(cell, 'tcPr', 'vMerge'), this.#plainRuns];
        const blocks = this.blocksOf(cell);
        // Few mark their header row as one, and most make it bold.
        const isHeader =
          isOn(childAt(row, 'trPr', 'tblHeader')) ||
          (index === 0 && (hasStyledHeader || this.#plainRuns === plainBefore));
        const continues = !!merge && merge.attributes.val !== 'restart';
        return { blocks, columns: spanOf(valueAt(cell, 'tcPr', 'gridSpan')), rows: 1, continues, isHeader };
      });
      const skipped = numberAt(row, 'trPr', 'gridBefore');
      return skipped ? [{ blocks: [], columns: spanOf(String(skipped)), rows: 1, isHeader: false }, ...cells] : cells;
    });
    this.#tables--;
    return gridBlocks(grid, this.surroundings.guard);
  }

  #inline(parent: XmlNode, layers: readonly XmlNode[]): string {
    let text = '';
    for (const node of parent.children) text += UNSEEN.has(node.name) ? '' : this.#textOf(node, layers);
    return text;
  }

  #run(run: XmlNode, paragraph: readonly XmlNode[]): string {
    const layers = [run, ...this.surroundings.styles.chain(valueAt(run, 'rPr', 'rStyle')), ...paragraph];
    if (isOn(inherited(layers, 'rPr', 'vanish'))) {
      for (const node of run.children) if (node.name === 'fldChar') this.#field(node);
      return '';
    }
    const text = this.#inline(run, paragraph);
    if (!hasText(text)) return text;
    if (!isOn(inherited(layers, 'rPr', 'b'))) this.#plainRuns++;
    if (['strike', 'dstrike'].some((name) => isOn(inherited(layers, 'rPr', name)))) return struck(text);
    const wasRaised = this.#raised;
    this.#raised = valueAt(inherited(layers, 'rPr', 'vertAlign')) === 'superscript';
    return this.#raised && !wasRaised ? raised(text) : text;
  }

  #field(node: XmlNode): string {
    const type = node.attributes.fldCharType;
    if (type !== 'begin') this.#fields.pop();
    if (type !== 'end') this.#fields.push(type === 'begin');
    return formFieldText(node);
  }

  #textOf(node: XmlNode, layers: readonly XmlNode[]): string {
    switch (node.name) {
      case 'r':
        return this.#run(node, layers);
      case 'fldChar':
        return this.#field(node);
      case 't':
        this.#afterTypedBreak &&= !hasText(node.text);
        return this.#fields.includes(true) ? '' : node.text.replaceAll('\u00AD', '');
      case 'br':
        this.#afterTypedBreak ||= node.attributes.type === 'page';
        return node.attributes.type === 'page' ? `\n${NEW_PAGE}` : '\n';
      case 'lastRenderedPageBreak': {
        const isCounted = this.#afterTypedBreak;
        this.#afterTypedBreak = false;
        return isCounted ? '' : NEW_PAGE;
      }
      case 'sym':
        return symbolText(node);
      case 'oMath':
        return equationText(node);
      case 'footnoteReference':
      case 'endnoteReference': {
        const note = this.surroundings.note?.(node);
        this.#asides.push(note?.blocks ?? []);
        return note?.mark ?? '';
      }
      case 'txbxContent':
        this.#asides.push(asideOf(node, this.surroundings));
        return '';
      case 'AlternateContent': {
        // The same thing twice: as Word draws it now, and as it used to.
        const asides = this.#asides.length;
        const [first, second] = node.children;
        const text = first ? this.#inline(first, layers) : '';
        return text || this.#asides.length > asides || !second ? text : this.#inline(second, layers);
      }
      default:
        return CHARACTERS.get(node.name) ?? this.#inline(node, layers);
    }
  }
}

/** Text beside the body, which turns none of its pages and begins none of its sections. */
export const asideOf = (container: XmlNode, surroundings: Surroundings): Block[] =>
  new Story(surroundings)
    .blocksOf(container)
    .map(({ text, line }) => ({ text: text.replaceAll(NEW_PAGE, ''), line }))
    .filter(({ text }) => hasText(text));
