// The few words of a problem that a taught reader looks for in each section.
import { overlapWith } from './overlap.ts';

const MOST_WORDS = 4;
const QUOTED = /"(.+?)(?: \.\.\.)?"/;
const NAMES = /(?<=\S )\p{Lu}\p{L}+(?: \p{Lu}\p{L}+)*/gu;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

export const quotedIn = (problem: string): string | undefined => QUOTED.exec(problem)?.[1];

/** Runs of capitalised words, but for a first word. */
export const namesIn = (sentence: string): string[] => sentence.match(NAMES) ?? [];

/** A guess: the first name, or else the capitalised words that the sentence begins with. */
export const subjectOf = (sentence: string): string | undefined =>
  /^\p{Lu}\p{L}{3,} \p{Lu}\p{L}+/u.exec(sentence)?.[0] ??
  namesIn(sentence)[0] ??
  /^\p{Lu}\p{L}{3,}/u.exec(sentence)?.[0];

/** Each run of a few words, as it is written. */
function phrasesOf(text: string): string[] {
  const words = [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike);
  return words.flatMap(({ index: start }, first) =>
    words.slice(first, first + MOST_WORDS).map(({ index, segment }) => text.slice(start, index + segment.length)),
  );
}

/** A quotation or a name; failing those, the most telling phrase. If it can be, it is one that the evidence holds. */
export function cueFor(problem: string, evidence: readonly string[]): string {
  const overlap = overlapWith(problem);
  const phrases = phrasesOf(problem)
    .map((text) => ({ text, score: overlap(text) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.text.length - b.text.length);
  const cues = [quotedIn(problem) ?? [], namesIn(problem).reverse(), phrases.map(({ text }) => text)].flat();
  return cues.find((cue) => evidence.some((sentence) => sentence.includes(cue))) ?? cues[0] ?? problem;
}
