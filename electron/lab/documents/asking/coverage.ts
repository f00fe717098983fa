// How much of a corpus has passed through the model.
import path from 'node:path';
import { at, sum } from '../../../../native/numbers.ts';
import type { Corpus, Range, SourceDocument, Span } from '../document.ts';
import { estimateTokens } from '../passages.ts';
import type { Answer, Strip } from './answer.ts';

const CELLS = 200;
/** For a page or a part that gave no text, in a document that says nothing of its size. */
const TOKENS_OF_A_PAGE = 400;

/** What is left of a text, but for white space. */
function gapsIn({ text }: SourceDocument, read: readonly Range[]): Range[] {
  const gaps: Range[] = [];
  let start = 0;
  for (const range of [...read.toSorted((a, b) => a.start - b.start), { start: text.length, end: text.length }]) {
    if (range.start > start && /\S/.test(text.slice(start, range.start))) gaps.push({ start, end: range.start });
    start = Math.max(start, range.end);
  }
  return gaps;
}

/** A share as people read it. It is 100% only for all, and 0% only for nothing. */
export function percent(share: number): string {
  if (share === 0 || share >= 0.01) return `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`;
  return `${Number((100 * share).toPrecision(1)).toLocaleString('en', { maximumFractionDigits: 10 })}%`;
}

export class Coverage {
  /** Whether a stop left chunks that were read, or some that were not, without a look at their sentences. */
  isCutShort = false;
  readonly #read: Range[][];
  /** For each document: its tokens, a guess at those of its unreadable parts, and the tokens before it. */
  readonly #sizes: { tokens: number; lost: number; from: number }[] = [];
  readonly #total: number;

  constructor(private readonly corpus: Corpus) {
    const { documents, unreadFiles } = corpus;
    let from = 0;
    for (const { text, pages, unread } of documents) {
      const tokens = estimateTokens(text);
      const lost = unread.length * Math.max(TOKENS_OF_A_PAGE, tokens / Math.max(1, pages.length - unread.length, 10));
      this.#sizes.push({ tokens, lost, from });
      from += tokens + lost;
    }
    // An unreadable file counts as an average one, unless it is too small for that.
    const average = from / documents.length;
    this.#total = from + sum(unreadFiles.map(({ bytes }) => Math.max(1, Math.min(average, bytes / 4))));
    this.#read = documents.map(() => []);
  }

  add(spans: readonly Span[]): void {
    for (const span of spans) at(this.#read, span.document).push(span);
  }

  /** The share of a document's readable text that the model has not seen. */
  #left(document: number): number {
    const source = at(this.corpus.documents, document);
    const gaps = gapsIn(source, at(this.#read, document));
    return sum(gaps.map(({ start, end }) => end - start)) / Math.max(1, source.text.length);
  }

  of(document: number): number {
    const { tokens, lost } = at(this.#sizes, document);
    return tokens + lost === 0 ? 1 : (tokens * (1 - this.#left(document))) / (tokens + lost);
  }

  get share(): number {
    const read = sum(this.#sizes.map(({ tokens }, document) => tokens * (1 - this.#left(document))));
    return this.#total === 0 ? 1 : read / this.#total;
  }

  /** Whether reading on would see more. */
  get hasMore(): boolean {
    return this.isCutShort || this.#sizes.some((_, document) => this.#left(document) > 0);
  }

  /** What cannot be read comes first. */
  unread(reason: string): Answer['unread'] {
    const { documents, unreadFiles } = this.corpus;
    return [
      ...unreadFiles.map(({ file, reason }) => ({ file, name: path.basename(file), reason })),
      ...documents.flatMap(({ file, name, unread }) => unread.map((part) => ({ file, name, ...part }))),
      ...documents.flatMap(({ file, name }, document) => {
        const left = this.#left(document);
        return left > 0 ? { file, name, reason: `${percent(left)} of it ${reason}.` } : [];
      }),
    ];
  }

  strip(evidence: readonly Span[]): Strip {
    const cells = Array.from({ length: CELLS }, () => ({ read: 0, evidence: false }));
    const total = this.#total || 1;
    const place = (document: number, offset: number): number => {
      const { from, tokens } = at(this.#sizes, document);
      return (
        (CELLS * (from + (tokens * offset) / Math.max(1, at(this.corpus.documents, document).text.length))) / total
      );
    };
    const paint = (document: number, range: Range, amount: number): void => {
      const [start, end] = [place(document, range.start), place(document, range.end)];
      for (let cell = Math.floor(start); cell < Math.min(CELLS, end); cell++)
        at(cells, cell).read += amount * (Math.min(end, cell + 1) - Math.max(start, cell));
    };
    for (const [document, source] of this.corpus.documents.entries()) {
      paint(document, { start: 0, end: source.text.length }, 1);
      for (const gap of gapsIn(source, at(this.#read, document))) paint(document, gap, -1);
    }
    for (const { document, start } of evidence)
      at(cells, Math.min(CELLS - 1, Math.floor(place(document, start)))).evidence = true;
    return {
      cells: cells.map(({ read, evidence }) => ({ read: Math.max(0, Math.round(100 * read)) / 100, evidence })),
      documents: this.corpus.documents.map(({ name }, index) => ({ name, from: at(this.#sizes, index).from / total })),
      coverage: this.share,
    };
  }
}
