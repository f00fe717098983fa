// Ties the sentences of a reply to the passages whose words they use.
import { textOf, type Corpus, type Span } from '../document.ts';
import { sentencesOf } from '../passages.ts';
import { queryTerms, termReader } from '../search/terms.ts';
import type { Claim } from './inquiry.ts';

/** Scores a text by the share of these words that it holds. */
export function sharedWith(words: string): (text: string) => number {
  const [wanted, termsOf] = [queryTerms(words), termReader()];
  return (text) => {
    const held = new Set(termsOf(text));
    return wanted.filter((term) => held.has(term)).length / Math.max(1, wanted.length);
  };
}

/** Words that a reply puts around its answer. */
const FRAME = new Set(termReader()('according text passage document answer states says mentioned based above yes no'));

/** A word of the question says less of a passage than one that the reply brought. */
const ASKED_WEIGHT = 0.3;
/**
 * Of the words that a sentence adds to the question: the share, or else the number, that its sources must hold.
 * Its numbers and names they must hold all.
 */
const ENOUGH = { share: 0.5, words: 4 };
const MOST_SOURCES = 2;

const WORDS = /\p{L}+/gu;
const isCapitalised = (word = ''): boolean => /^\p{Lu}./u.test(word);

/** Those that the question did not bring. A sentence's first word has its capital anyway. */
function newNamesIn(sentence: string, question: string): string[] {
  const [words, known] = [sentence.match(WORDS) ?? [], new Set(question.toLowerCase().match(WORDS))];
  const isName = (word: string, index: number): boolean => isCapitalised(word) && isCapitalised(words[index || 1]);
  return words.filter((word, index) => isName(word, index) && !known.has(word.toLowerCase()));
}

/** The reply in sentences, each with the sources that support it. Of equal sources the earlier wins. */
export function attribute(corpus: Corpus, reply: string, question: string, sources: readonly Span[]): Claim[] {
  const termsOf = termReader();
  const asked = new Set(termsOf(question));
  const candidates = sources.map((span) => ({ span, terms: new Set(termsOf(textOf(corpus, span))) }));
  const sourcesOf = (sentence: string): Span[] => {
    const terms = queryTerms(sentence.replace(/^\d+[.)]\s/, '')).filter((term) => !FRAME.has(term));
    const names = new Set(termsOf(newNamesIn(sentence, question).join(' ')));
    const added = terms.filter((term) => !asked.has(term) || names.has(term));
    const needed = added.length > 0 ? added : terms;
    const chosen: Span[] = [];
    let open = needed;
    const isEnough = (): boolean =>
      needed.length - open.length >= Math.min(ENOUGH.words, ENOUGH.share * needed.length) &&
      !open.some((term) => /^\d/.test(term) || names.has(term));
    while (chosen.length < MOST_SOURCES && (chosen.length === 0 || !isEnough())) {
      let best: { score: number; candidate: (typeof candidates)[number] } | undefined;
      for (const candidate of candidates) {
        const held = (some: Iterable<string>): number => [...some].filter((term) => candidate.terms.has(term)).length;
        const score = held(open) && held(open) + ASKED_WEIGHT * held(asked);
        if (score > (best?.score ?? 0)) best = { score, candidate };
      }
      if (!best) break;
      const { span, terms: held } = best.candidate;
      chosen.push(span);
      open = open.filter((term) => !held.has(term));
    }
    return isEnough() ? chosen : [];
  };
  let from = 0;
  return sentencesOf(reply).map(({ start, end }) => {
    const text = reply.slice(from, (from = end));
    return { text, sources: sourcesOf(reply.slice(start, end)) };
  });
}

export const isSupported = (claims: readonly Claim[]): boolean => claims.some(({ sources }) => sources.length > 0);

/** A small model goes on inventing once it has answered. */
export function supportedStart(claims: readonly Claim[]): Claim[] | undefined {
  const end = claims.findIndex(({ sources }) => sources.length === 0);
  const start = end < 0 ? [...claims] : claims.slice(0, end);
  return start.length > 0 ? start : undefined;
}
