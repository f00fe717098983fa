// Passages as the model is shown them.
import { at } from '../../../../native/numbers.ts';
import { headingAt, textOf, type Corpus, type Range, type SourceDocument, type Span } from '../document.ts';
import { sentencesOf } from '../passages.ts';
import type { Evidence } from './evidence.ts';

/** Under its file's name and its heading. */
export function headed(corpus: Corpus, span: Span): string {
  const document = at(corpus.documents, span.document);
  const heading = headingAt(document, span.start)?.slice(0, 200);
  return `${document.name}${heading ? `: ${heading}` : ''}\n${textOf(corpus, span)}`;
}

/** On one line, and without the number of its clause or verse, so that the same words are weighed once. */
export const plainly = (corpus: Corpus, span: Span): string =>
  textOf(corpus, span)
    .replace(/^(?:[-*•#]+|\d+(?:\.\d+)*[.)]?|\(\w{1,3}\))\s+(?=\p{Lu})/u, '')
    .replace(/\s+/g, ' ');

const NUMBERED_TITLE =
  /^(?:\d+(?:\.\d+)*[.)]?|#+)\s+\p{Lu}[\p{L} ,&-]{0,40}$|^\d+(?:\.\d+)*[.)]?\s+\p{Lu}\p{L}*(?: \p{L}+){0,2}[.:]$/u;
const BARE_TITLE = /^\p{Lu}[\p{L} ,&-]{0,40}:?$/u;

/** A title fits a question better than the sentence under it, and answers nothing; so the two are taken as one. */
function withTitlesJoined(document: SourceDocument, sentences: readonly Range[]): Range[] {
  const joined: Range[] = [];
  let title: Range | undefined;
  for (const [index, sentence] of sentences.entries()) {
    const [words, next] = [document.text.slice(sentence.start, sentence.end), sentences[index + 1]];
    const isTitle =
      NUMBERED_TITLE.test(words) || BARE_TITLE.test(words) || words === headingAt(document, sentence.start);
    const isFollowed = next && /[.。;:]/.test(document.text.charAt(next.end - 1));
    if (isTitle && isFollowed && !title) title = sentence;
    else {
      joined.push({ start: title?.start ?? sentence.start, end: sentence.end });
      title = undefined;
    }
  }
  return joined;
}

/** Each with the sentence before it and the one after. */
export function sentencesIn(corpus: Corpus, passage: Span): Omit<Evidence, 'explains'>[] {
  const { document } = passage;
  const source = at(corpus.documents, document);
  const { text } = source;
  const own = withTitlesJoined(source, sentencesOf(text, passage));
  const before = sentencesOf(text, { start: Math.max(0, passage.start - 600), end: passage.start }).at(-1);
  const [after] = sentencesOf(text, { start: passage.end, end: Math.min(text.length, passage.end + 600) });
  return own.map((range, index) => {
    const [first, last] = [own[index - 1] ?? before ?? range, own[index + 1] ?? after ?? range];
    return { document, ...range, context: { document, start: first.start, end: last.end } };
  });
}

/** The line of a table that only names its columns, which the next row repeats. */
export function isTableHeader(corpus: Corpus, { context, ...line }: Omit<Evidence, 'explains'>): boolean {
  const [first, second] = textOf(corpus, line).split(' | ');
  return second !== undefined && textOf(corpus, { ...context, start: line.end }).startsWith(`\n${first}: `);
}
