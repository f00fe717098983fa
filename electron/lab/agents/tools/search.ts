// Search as a model sees it: for each passage that matches, the sentences that match best.
import { at, sum } from '../../../../native/numbers.ts';
import { pageAt, textOf, type Corpus, type Span } from '../../documents/document.ts';
import { estimateTokens, sentencesOf } from '../../documents/passages.ts';
import { queryTerms, termReader } from '../../documents/search/terms.ts';
import type { Researcher } from '../settings.ts';
import type { Tool } from './tool.ts';

/** The passages that match, the best first. */
export type Search = (query: string, limit: number) => Promise<Span[]>;

/** How rare a word is, is judged among these many passages. */
const SURVEYED = 30;

interface Sentence extends Span {
  readonly terms: ReadonlySet<string>;
}

/** The stretch of a long sentence that holds most of what is asked for. */
function bestStretch(text: string, sentence: Span, tokens: number, weigh: (text: string) => number): Span {
  const words = [...text.slice(sentence.start, sentence.end).matchAll(/[^\s\u2e80-\uffff]{1,40}|\S/gu)].map(
    ({ 0: word, index }) => ({ start: sentence.start + index, end: sentence.start + index + word.length }),
  );
  let best = { ...sentence, weight: -1 };
  for (const [first, { start }] of words.entries()) {
    let last = first;
    while (last + 1 < words.length && estimateTokens(text, { start, end: at(words, last + 1).end }) <= tokens) last++;
    const { end } = at(words, last);
    const weight = weigh(text.slice(start, end));
    if (weight > best.weight) best = { ...sentence, start, end, weight };
    if (last === words.length - 1) break;
  }
  return { document: best.document, start: best.start, end: best.end };
}

/** The best sentence, and as many of its neighbours as fit. */
function around(text: string, sentences: readonly Span[], best: number, tokens: number): Span {
  const span = (first: number, last: number): Span => {
    const { document, start } = at(sentences, first);
    return { document, start, end: at(sentences, last).end };
  };
  const fits = (first: number, last: number): boolean =>
    first >= 0 && last < sentences.length && estimateTokens(text, span(first, last)) <= tokens;
  let [first, last] = [best, best];
  for (;;) {
    if (fits(first, last + 1)) last++;
    else if (fits(first - 1, last)) first--;
    else return span(first, last);
  }
}

export function searchTool(corpus: Corpus, search: Search, { results, resultTokens, tools }: Researcher): Tool {
  const termsOf = termReader();
  const sentencesIn = (passage: Span): Sentence[] =>
    sentencesOf(at(corpus.documents, passage.document).text, passage).map((range) => {
      const span = { document: passage.document, ...range };
      return { ...span, terms: new Set(termsOf(textOf(corpus, span))) };
    });
  /** Only a model that can open a file needs to be told which it was. */
  function label({ document, start }: Span): string {
    const source = at(corpus.documents, document);
    const page = pageAt(source, start);
    return tools.includes('open') ? `(${source.name}${page ? ` page ${page}` : ''}) ` : '';
  }

  return async (query) => {
    const passages = (await search(query, Math.max(SURVEYED, results))).map(sentencesIn).filter(({ length }) => length);
    if (passages.length === 0) return { text: 'Nothing matches. Try other words.' };
    const all = passages.flat();
    const rarities = queryTerms(query).map((term) => ({
      term,
      rarity: Math.log(1 + all.length / (1 + all.filter(({ terms }) => terms.has(term)).length)),
    }));
    const weightOf = (terms: ReadonlySet<string>): number =>
      sum(rarities.map(({ term, rarity }) => (terms.has(term) ? rarity : 0)));
    const sources = passages.slice(0, results).map((sentences) => {
      const weights = sentences.map(({ terms }) => weightOf(terms));
      const best = weights.indexOf(Math.max(...weights));
      const { text } = at(corpus.documents, at(sentences, best).document);
      return estimateTokens(text, at(sentences, best)) <= resultTokens
        ? around(text, sentences, best, resultTokens)
        : bestStretch(text, at(sentences, best), resultTokens, (words) => weightOf(new Set(termsOf(words))));
    });
    const shown = sources.map((span) => label(span) + textOf(corpus, span).replace(/[^\S\n]*\n\s*/g, ' '));
    return { text: shown.join('\n\n'), sources };
  };
}
