const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Also of scripts that are written without spaces. */
export const wordsOf = (text: string): string[] =>
  Array.from(segmenter.segment(text), ({ segment, isWordLike }) => (isWordLike ? segment : '')).filter(Boolean);

const stemsOf = (text: string): Set<string> => new Set(wordsOf(text.toLowerCase().replace(/['’]s\b/g, '')));

const EMPTY_WORDS = stemsOf(
  'a an and any are as at be by can did do does for from give has have how in is it many much must name of on one or state ' +
    'that the then this to was were what when where which who whom why with you',
);

/** Scores a text by the words that it shares with the question. Long words are the rare ones, and count for more. */
export function overlapWith(question: string): (text: string) => number {
  const asked = new Set([...stemsOf(question)].filter((word) => !EMPTY_WORDS.has(word)));
  return (text) => [...stemsOf(text)].reduce((score, word) => score + (asked.has(word) ? word.length ** 2 : 0), 0);
}
