import { findWords } from '../documents/text-parts.ts';

const IN_WORD = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;

/** The text before the answer, the answer, and the text after it. "12" is not found in "2012". */
export function aroundAnswer(quote: string, answer: string): readonly [string, string, string] {
  const words = answer.trim().replace(/[.。]$/, '');
  const joins = (at: number): boolean => IN_WORD.test(quote[at - 1] ?? '') && IN_WORD.test(quote[at] ?? '');
  for (let from = 0; ;) {
    const mark = findWords(quote, words, from);
    if (!mark || mark.start < from) return [quote, '', ''];
    const { start, end } = mark;
    if (!joins(start) && !joins(end)) return [quote.slice(0, start), quote.slice(start, end), quote.slice(end)];
    from = end;
  }
}
