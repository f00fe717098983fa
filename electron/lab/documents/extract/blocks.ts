// What the readers of formatted documents make of them, and how that becomes one text.
import { stripVTControlCharacters } from 'node:util';
import { ArchiveError } from '../../archive.ts';
import { shortened } from '../../datasets/raw-rows.ts';
import { formatBytes } from '../../wording.ts';
import type { ExtractedText, Link } from '../document.ts';
import { MAX_TEXT_BYTES } from './formats.ts';

const LONGEST_TITLE = 120;
const LONGEST_COLUMN_NAME = 80;

/** Within a block's text, where a new page begins. */
export const NEW_PAGE = '\f';

export interface Block {
  readonly text: string;
  /** An item of a list or a row of a table, which follows another of its kind without a blank line. */
  readonly line?: 'item' | 'row';
  /** Of a heading. */
  readonly level?: number;
  readonly links?: readonly Omit<Link, 'start'>[];
}

export const plainText = (text: string): ExtractedText => ({ text, pages: [], headings: [], unread: [], scanned: [] });

/** Without a terminal's colour codes, and with accents in one form, so that a typed quotation can match. */
export const tidied = (text: string): string => stripVTControlCharacters(text).replaceAll('\0', '').normalize();

export const oneLine = (text: string): string => text.replace(/[^\S\f]+/g, ' ').replace(/^ | $/g, '');

export const titleOf = (text: string): string => shortened(text.replace(/\s+/g, ' ').trim(), LONGEST_TITLE);

export const hasText = (text: string): boolean => /\S/.test(text);

/** Keeps 10² from becoming 102, and 1999³ from becoming 19993. */
export const raised = (text: string): string => (/^[-−]?\d/.test(text) ? `^${text}` : text);

/** Words that are crossed out must not read as if they stood. */
export const struck = (text: string): string => text.replace(/\S(?:.*\S)?/s, '~~$&~~');

/** Merged cells and column names are repeated, so a small file can ask for much text. Call this with each piece made. */
export function lengthGuard(file: string): (text: string) => string {
  let length = 0;
  return (text) => {
    if ((length += text.length) <= MAX_TEXT_BYTES) return text;
    throw new ArchiveError(`${file} holds over ${formatBytes(MAX_TEXT_BYTES)} of text; split it.`);
  };
}

/** With the columns' names, a row makes sense alone. */
export function rowText(cells: readonly string[], names: readonly string[] = []): string {
  const named = cells.flatMap((cell, column) => {
    const name = shortened(names[column] ?? '', LONGEST_COLUMN_NAME).replace(/:$/, '');
    return hasText(cell) ? `${name && `${name}: `}${oneLine(cell)}` : [];
  });
  return named.join(' | ');
}

/** Finds each link by its words, which have been tidied since it was met. */
function* placed({ links = [] }: Block, own: string, start: number): Generator<Link> {
  if (links.length === 0) return;
  const flat = own.replaceAll('\n', ' ');
  let [position, isLost] = [0, false];
  for (const { text, target } of links) {
    const words = oneLine(tidied(text));
    // Searching on after a miss would read a long block once for each link.
    const found: number = isLost ? -1 : flat.indexOf(words, position);
    isLost = found < 0;
    if (!isLost) position = found;
    yield { start: start + position, text: titleOf(words), target };
  }
}

export function joinBlocks(blocks: Iterable<Block>, { paged = false } = {}): ExtractedText {
  const { pages, headings, ...rest } = plainText('');
  if (paged) pages.push(0);
  let [text, pagesOwed] = ['', 0];
  let previous: Block | undefined;
  const links: Link[] = [];
  for (const block of blocks) {
    let begun = false;
    const own = tidied(block.text);
    own.split(NEW_PAGE).forEach((part, index) => {
      if (index > 0 && paged) pagesOwed++;
      if (!(begun || hasText(part))) return;
      if (!begun && previous) text += block.line && block.line === previous.line ? '\n' : '\n\n';
      if (!begun && block.level)
        headings.push({ start: text.length, level: block.level, title: titleOf(own.replaceAll(NEW_PAGE, '')) });
      if (!begun) for (const link of placed(block, part, text.length)) links.push(link);
      if (part) for (; pagesOwed > 0; pagesOwed--) pages.push(text.length);
      text += part;
      [begun, previous] = [true, block];
    });
  }
  return { ...rest, text, pages, headings, ...(links.length > 0 && { links }) };
}
