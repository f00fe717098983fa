// Finds the words of a passage that bear a question's answer out. Code does, so that no quotation is a model's.
import type { Passage, Passages } from './passages.ts';
import { finderOf, heldTerms, holds, inventedIn, NUMBER, tellingTerms } from './phrases.ts';
import type { Quotation } from './studio.ts';

/** Of a question's words, the share that its passages must hold. */
const ENOUGH = 0.5;

const ASKS_WHEN = /^(?:when|(?:(?:in|on|by) )?(?:what|which) (?:year|date|day|month))\b/i;
const TIME =
  /(?<![\w.])\d{1,4}(?:s|st|nd|rd|th|[ap]m)?(?!\w|\.\d)|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|after|before|during|once|when|until|upon|within|at|on|in|if|as|every|each|immediately|spring|summer|autumn|winter)|(?:day|week|month|year|hour|minute|night|century|morning|evening|ly)s?\b/i;

/** The sentence that shares most with the question, of those that pass the test and share anything. */
export function closestSentence(
  passages: Passages,
  among: readonly Passage[],
  question: string,
  passes: (sentence: string) => unknown = () => true,
): Quotation | undefined {
  const terms = tellingTerms(question);
  let best: (Quotation & { shared: number }) | undefined;
  for (const passage of among)
    for (const quote of passages.sentences(passage)) {
      const sentence = passages.text(quote);
      const shared = passes(sentence) ? heldTerms(sentence, terms).length : 0;
      if (shared > (best?.shared ?? 0)) best = { passage, quote, shared };
    }
  return best && { passage: best.passage, quote: best.quote };
}

/** Nothing if no sentence holds the answer, if that is no time where one is asked for, or if the question speaks of other things. */
export function quotationFor(passages: Passages, among: readonly Passage[], question: string, answer: string) {
  const [text, terms] = [among.map((passage) => passages.shown(passage)).join('\n'), tellingTerms(question)];
  const isAboutIt = heldTerms(text, terms).length >= ENOUGH * terms.length && inventedIn(question, text).length === 0;
  if (ASKS_WHEN.test(question) && !TIME.test(answer)) return undefined;
  const find = finderOf(answer);
  const titles = among.map((passage) => passages.title(passage)).join('\n');
  const bearsItOut = (sentence: string): boolean => {
    const place = find(sentence);
    if (!place) return false;
    // In a list of dates, a small model takes the question's from one sentence and the answer from the next.
    const numbers = (sentence.slice(0, place.start) + sentence.slice(place.end)).match(NUMBER);
    const asked = among.length === 1 && numbers ? (question.match(NUMBER) ?? []) : [];
    return asked.every((number) => holds(`${titles}\n${sentence}`, number));
  };
  return isAboutIt ? closestSentence(passages, among, question, bearsItOut) : undefined;
}
