// A thought must not know what the model has yet to read, or the student learns to make things up.
import { queryTerms, termReader } from '../../documents/search/terms.ts';

/** So many terms in a row are a quotation, however common each is. */
const QUOTED = 4;

export interface Sight {
  /** The question, the earlier results, and what the teacher wrote besides its thoughts. */
  readonly known: string;
  /** The results that are yet to come. */
  readonly later: string;
  readonly answer: string;
}

/** The terms of a thought that only later results hold: names, numbers, parts of the answer, and quotations. */
export function leaksOf(thought: string, { known, later, answer }: Sight): string[] {
  const termsOf = termReader();
  const [seen, coming] = [new Set(termsOf(known)), termsOf(later)];
  const telling = new Set(queryTerms(thought));
  const isComing = new Set(coming);
  const isNew = (term: string): boolean => telling.has(term) && isComing.has(term) && !seen.has(term);

  const matching = (pattern: RegExp): string[] => termsOf((later.match(pattern) ?? []).join(' '));
  const lowerCase = new Set(matching(/(?<![\p{L}\p{M}])\p{Ll}[\p{L}\p{M}]*/gu));
  const names = matching(/\p{Lu}[\p{L}\p{M}]+/gu).filter((term) => !lowerCase.has(term));
  const answered = termsOf(answer);
  // One character of a script without spaces is part of too many words.
  const marked = new Set([...names, ...answered.filter((term) => term.length > 1 || answered.length === 1)]);

  const runsOf = (terms: readonly string[]): string[][] =>
    terms.slice(QUOTED - 1).map((_, start) => terms.slice(start, start + QUOTED));
  const terms = termsOf(thought);
  const phrases = new Set(runsOf(coming).map((run) => run.join(' ')));
  const quoted = runsOf(terms).filter((run) => phrases.has(run.join(' ')));
  const suspects = [...terms.filter((term) => marked.has(term) || /^\p{N}/u.test(term)), ...quoted.flat()];
  return [...new Set(suspects.filter(isNew))];
}
