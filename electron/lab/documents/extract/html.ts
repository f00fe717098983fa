// A web page as a reader sees it.
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';
import { Parser } from 'htmlparser2';
import type { Attributes } from '../../archive.ts';
import type { ExtractedText } from '../document.ts';
import { hasText, joinBlocks, lengthGuard, oneLine, raised, struck, type Block } from './blocks.ts';
import { gridBlocks, spanOf, type GridCell } from './grid.ts';
import { numeral } from './numerals.ts';

/** Pages that never close their tags go far deeper than any that do. */
const MAX_DEPTH = 5000;
const DEEPEST_INDENT = 8;
/** Longer ones hold data, and lead nowhere. */
const LONGEST_TARGET = 2000;

const names = (text: string): Set<string> => new Set(text.split(/\s+/));
const UNSEEN = names(
  'script style template noscript iframe noembed noframes datalist desc del rt rp annotation annotation-xml',
);
const BLOCKS =
  names(`address article aside blockquote body caption center details dialog div dl fieldset figcaption figure footer
  form header hgroup hr legend main nav p section summary`);
const APART = names('button label option text textarea');
const LIST_KINDS: Attributes = { a: 'lowerLetter', A: 'upperLetter', i: 'lowerRoman', I: 'upperRoman' };

/** The encoding that the bytes name, in a mark, a meta tag or an XML declaration. */
export function declaredEncoding(start: Uint8Array): string | undefined {
  const sniffer = new Sniffer({ maxBytes: start.length });
  sniffer.write(start);
  return sniffer.resultType === ResultType.DEFAULT ? undefined : sniffer.encoding.toLowerCase();
}

const isHidden = (name: string, { hidden, open, style = '' }: Attributes): boolean =>
  UNSEEN.has(name) ||
  (name === 'dialog' && open === undefined) ||
  // A page may hide all of itself until its scripts have run.
  (name !== 'html' &&
    name !== 'body' &&
    ((hidden !== undefined && hidden !== 'until-found') ||
      /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i.test(style)));

interface Anchor {
  readonly target: string;
  text: string;
}

/** What the enclosing elements make of the text within them. */
interface Setting {
  readonly blocks: Block[];
  readonly hidden?: boolean;
  readonly preformatted?: boolean;
  readonly crossedOut?: boolean;
  readonly level?: number;
  readonly anchor?: Anchor;
  readonly inItem?: boolean;
  readonly list?: { next: number; readonly step: number; readonly kind?: string; readonly depth: number };
  readonly rows?: GridCell[][];
  readonly inTableHead?: boolean;
  readonly endsBlock?: boolean;
  readonly onClose?: () => void;
}

class Page {
  readonly blocks: Block[] = [];
  readonly #outer: Setting[] = [];
  #setting: Setting = { blocks: this.blocks };
  #text = '';
  /** The bullet or number that waits for its item's first text. */
  #marker = '';
  #raising = false;
  #links: Anchor[] = [];
  title: Block[] | undefined;

  constructor(
    private readonly file: string,
    private readonly guard: (text: string) => string,
  ) {}

  onopentag(name: string, attributes: Attributes): void {
    if (this.#outer.push(this.#setting) > MAX_DEPTH)
      throw new Error(
        `${this.file} nests its elements over ${MAX_DEPTH} deep; open it in a browser and print it to PDF.`,
      );
    const hidden = this.#setting.hidden || isHidden(name, attributes);
    const change = hidden ? { hidden } : this.#enter(name, attributes);
    if (change?.endsBlock) this.onend();
    this.#setting = { ...this.#setting, endsBlock: false, onClose: undefined, ...change };
  }

  ontext(text: string): void {
    const { hidden, preformatted, crossedOut, anchor } = this.#setting;
    if (hidden) return;
    const shown = text.replace(/[\u00AD\f]/g, '').replace(preformatted ? /\r\n?/g : /\s+/g, preformatted ? '\n' : ' ');
    const written = crossedOut ? struck(shown) : this.#raising ? raised(shown) : shown;
    this.#text += written;
    this.#raising = false;
    // A link around several blocks goes by its words in the first.
    if (anchor?.text === '' && hasText(written)) this.#links.push(anchor);
    if (anchor && this.#links.at(-1) === anchor) anchor.text += written;
  }

  onclosetag(): void {
    const { endsBlock, onClose } = this.#setting;
    if (endsBlock) this.onend();
    this.#setting = this.#outer.pop() ?? this.#setting;
    onClose?.();
  }

  onend(): void {
    const { blocks, preformatted, level, inItem } = this.#setting;
    const lines = preformatted ? this.#text : this.#text.split('\n').map(oneLine).join('\n');
    this.#text = '';
    if (!hasText(lines)) return;
    const text = lines.replace(/^\n+/, '').trimEnd();
    blocks.push({
      text: this.#marker + (level ? oneLine(text) : text),
      level,
      line: inItem && !level ? 'item' : undefined,
      links: this.#links.splice(0),
    });
    this.#marker = '';
  }

  #enter(name: string, attributes: Attributes): Partial<Setting> | undefined {
    const target = name === 'a' && attributes.href?.trim();
    if (target && target.length <= LONGEST_TARGET) return { anchor: { target, text: '' } };
    if (name === 'br') this.#breakLine();
    else if (name === 'img' && attributes.alt) this.ontext(` ${attributes.alt} `);
    else if (name === 'sup') this.#raising = true;
    else if (name === 's' || name === 'strike') return { crossedOut: true };
    else if (APART.has(name)) this.ontext(' ');
    else if (name === 'title')
      return this.title || this.blocks.length > 0 ? { hidden: true } : { endsBlock: true, blocks: (this.title = []) };
    else if (/^h[1-6]$/.test(name)) return { endsBlock: true, level: Number(name.slice(1)) };
    else if (name === 'pre') return { endsBlock: true, preformatted: true };
    else if (BLOCKS.has(name)) return { endsBlock: true };
    return this.#enterList(name, attributes) ?? this.#enterTable(name, attributes);
  }

  #breakLine(): void {
    const { anchor } = this.#setting;
    this.#text += '\n';
    if (anchor?.text) anchor.text += ' ';
  }

  #enterList(name: string, { start = '', value = '', type = '', reversed }: Attributes): Partial<Setting> | undefined {
    const { list } = this.#setting;
    if (name === 'dt' || name === 'dd') return { endsBlock: true, inItem: true };
    if (name === 'ul' || name === 'ol' || name === 'menu') {
      // Counting down from no stated start would need the list's length.
      const isCounted = name === 'ol' && (reversed === undefined || start !== '');
      const kind = isCounted ? (LIST_KINDS[type] ?? 'decimal') : undefined;
      const next = /^-?\d/.test(start) ? parseInt(start) : 1;
      return {
        endsBlock: true,
        list: { next, step: reversed === undefined ? 1 : -1, kind, depth: list ? list.depth + 1 : 0 },
      };
    }
    if (name !== 'li') return undefined;
    this.onend();
    if (list && /^-?\d/.test(value)) list.next = parseInt(value);
    const indent = '  '.repeat(Math.min(DEEPEST_INDENT, list?.depth ?? 0));
    this.#marker = `${indent}${list?.kind ? `${numeral(list.next, list.kind)}.` : '•'} `;
    if (list) list.next += list.step;
    return { endsBlock: true, inItem: true, onClose: () => (this.#marker = '') };
  }

  #enterTable(name: string, { colspan, rowspan }: Attributes): Partial<Setting> | undefined {
    const { blocks, rows, inTableHead = false } = this.#setting;
    if (name === 'thead') return { inTableHead: true };
    if (name === 'table') {
      const own: GridCell[][] = [];
      const onClose = (): void => gridBlocks(own, this.guard).forEach((block) => blocks.push(block));
      return { endsBlock: true, rows: own, inTableHead: false, onClose };
    }
    if (name === 'tr') rows?.push([]);
    if (name !== 'td' && name !== 'th') return undefined;
    if (!rows) return { endsBlock: true };
    const cell: GridCell = {
      blocks: [],
      columns: spanOf(colspan),
      rows: spanOf(rowspan),
      isHeader: inTableHead || name === 'th',
    };
    if (rows.length === 0) rows.push([]);
    rows.at(-1)?.push(cell);
    return { endsBlock: true, blocks: cell.blocks };
  }
}

export function htmlBlocks(
  file: string,
  html: string,
  guard: (text: string) => string,
): { title: string; blocks: Block[] } {
  const page = new Page(file, guard);
  // As in XHTML, where <script/> and <title/> hold nothing.
  new Parser(page, { recognizeSelfClosing: true }).end(html);
  return { title: page.title?.[0]?.text ?? '', blocks: page.blocks };
}

export function htmlText(file: string, html: string): ExtractedText {
  const { title, blocks } = htmlBlocks(file, html, lengthGuard(file));
  // A title alone is all that a page made by scripts holds.
  const isTitleNew = blocks.length > 0 && blocks.find(({ level }) => level)?.text !== title;
  return joinBlocks(isTitleNew ? [{ text: title, level: 1 }, ...blocks] : blocks);
}
