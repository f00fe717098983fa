// A long text is shown a part at a time, since a browser takes seconds to lay out megabytes.
import type { Citation, SourceDocument } from '../../electron/api/contract.ts';

export type Mark = Pick<Citation, 'start' | 'end'>;

const PART_LENGTH = 6000;
/** What is kept in sight on each side of a mark. */
const CONTEXT = 300;

/** Just after a line or a word if one ends near, and never inside a character. */
function cutFrom(text: string, position: number): number {
  const ahead = text.slice(position, position + 2 * CONTEXT);
  const gap = ahead.indexOf('\n') + 1 || ahead.indexOf(' ') + 1;
  return position + (gap || Number(/^[\udc00-\udfff]/.test(ahead)));
}

/** Where each part begins. They are its pages, if it has any; otherwise none ends in or near the mark. */
export function partsOf({ text, pages }: Pick<SourceDocument, 'text' | 'pages'>, mark?: Mark): number[] {
  if (pages.length > 0) return pages;
  const starts: number[] = [];
  for (let start = 0; start < text.length || starts.length === 0;) {
    starts.push(start);
    start = cutFrom(text, start + PART_LENGTH);
    if (mark && start > mark.start - CONTEXT && start < mark.end + CONTEXT) start = cutFrom(text, mark.end + CONTEXT);
  }
  return starts;
}

/** From 0. A page without text begins where the next one does, and holds nothing. */
export const partAt = (starts: readonly number[], position: number): number =>
  Math.max(
    0,
    starts.findLastIndex((start) => start <= position),
  );

/** The next place of these words, whatever their case and spacing, going round at the end. */
export function findWords(text: string, words: string, from = 0): Mark | undefined {
  const source = words
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replace(/\s+/g, '\\s+');
  if (!source) return undefined;
  const pattern = new RegExp(source, 'giu');
  pattern.lastIndex = from;
  // A search that fails starts the next one from the beginning.
  const match = pattern.exec(text) ?? (from > 0 ? pattern.exec(text) : null);
  return match ? { start: match.index, end: match.index + match[0].length } : undefined;
}

/** Where a citation lies in this text, which may be a later one than it was cut from. */
export function markOf(
  { text, version }: Pick<SourceDocument, 'text' | 'version'>,
  citation: Citation,
): Mark | undefined {
  if (version === citation.version) return { start: citation.start, end: citation.end };
  const start = text.indexOf(citation.quote);
  return start < 0 ? undefined : { start, end: start + citation.quote.length };
}
