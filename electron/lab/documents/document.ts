// What every reader of a file gives, and all that the ways of reading know. Offsets count UTF-16 units of `text`.
import { z } from 'zod';

const offset = z.number().int().min(0);

export const Range = z.object({ start: offset, end: offset });
export type Range = z.infer<typeof Range>;

/** `target` is as its author wrote it, and may be relative. */
export const Link = z.object({ start: offset, text: z.string(), target: z.string() });
export type Link = z.infer<typeof Link>;

export const ExtractedText = z.object({
  /** A blank line parts paragraphs, and a line break parts rows of a table, items of a list and lines of code. */
  text: z.string(),
  /** Where each page begins, read or not, from page 1. Empty for a format without pages. */
  pages: z.array(offset),
  /** In order. A sheet's name is one too. */
  headings: z.array(z.object({ start: offset, level: z.number().int().min(1), title: z.string() })),
  /** Parts that gave no text, and why. */
  unread: z.array(z.object({ page: z.number().int().min(1).optional(), reason: z.string() })),
  /** Pages whose text was recognised in a picture, and may hold mistakes. */
  scanned: z.array(z.number().int().min(1)),
  /** In order. Only those that the text does not spell out, as it does Markdown's. */
  links: z.array(Link).optional(),
});
export type ExtractedText = z.infer<typeof ExtractedText>;

export interface SourceDocument extends ExtractedText {
  /** Absolute. */
  readonly file: string;
  /** The shortest end of its path that tells it from the others. */
  readonly name: string;
  /** Changes whenever the text does. */
  readonly version: string;
}

export interface UnreadFile {
  readonly file: string;
  readonly reason: string;
  readonly bytes: number;
}

/** All that a question is put to. */
export interface Corpus {
  readonly documents: readonly SourceDocument[];
  readonly unreadFiles: readonly UnreadFile[];
}

/** Text of a corpus, by its document's place there. */
export const Span = Range.extend({ document: offset });
export type Span = z.infer<typeof Span>;

/** The index of the last item that starts at or before the offset, or -1. */
export function lastStartedBy<Item>(items: readonly Item[], startOf: (item: Item) => number, position: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (startOf(items[middle] as Item) <= position) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export const pageAt = ({ pages }: Pick<ExtractedText, 'pages'>, position: number): number | undefined =>
  lastStartedBy(pages, (start) => start, position) + 1 || undefined;

export const headingAt = ({ headings }: Pick<ExtractedText, 'headings'>, position: number): string | undefined =>
  headings[lastStartedBy(headings, ({ start }) => start, position)]?.title;

export const textOf = ({ documents }: Corpus, { document, start, end }: Span): string =>
  documents[document]?.text.slice(start, end) ?? '';
