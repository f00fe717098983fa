import { firstWord, raised, tidied } from './characters.ts';
import { groupWhile, least, most, usualSize } from './numbers.ts';
import { advance } from './page.ts';
import type { Word } from './words.ts';

export interface Extent {
  readonly left: number;
  readonly right: number;
}

/** Words on one baseline, from left to right: a whole line, or a cell of one. */
export interface Line extends Extent {
  readonly words: readonly Word[];
  readonly text: string;
  readonly y: number;
  readonly size: number;
}

export const widthOf = ({ left, right }: Extent): number => right - left;

export const extentOf = (items: readonly Extent[]): Extent => ({
  left: least(items, ({ left }) => left),
  right: most(items, ({ right }) => right),
});

export const overlapOf = (a: Extent, b: Extent): Extent => ({
  left: Math.max(a.left, b.left),
  right: Math.min(a.right, b.right),
});

/** Groups things from left to right, parting them wherever none covers a gap of this width. */
export function stripsOf<T extends Extent>(items: readonly T[], gap: number): T[][] {
  let right = -Infinity;
  return groupWhile(
    items.toSorted((a, b) => a.left - b.left),
    (item, last) => item.left - (right = Math.max(right, last.right)) < gap,
  );
}

export function lineOf(unordered: readonly Word[]): Line {
  const words = unordered.toSorted((a, b) => a.left - b.left);
  const size = usualSize(words);
  const y = words.find((word) => word.size === size)?.y ?? 0;
  const pieces = words.map((word, index) => {
    const isApart = word.left - (words[index - 1]?.right ?? Infinity) > 0.14 * Math.min(size, word.size);
    // Else a footnote's mark would become a digit of the number before it.
    const isRaised = word.size < 0.85 * size && y - word.y > 0.2 * size && /^[\d, ]+$/.test(word.text);
    return (isApart ? ' ' : '') + (isRaised ? raised(word.text) : word.text);
  });
  return { words, text: tidied(pieces.join('')), y, size, ...extentOf(words) };
}

/** From the top. Superscripts and subscripts go with their line. */
export function linesOf(words: readonly Word[]): Line[] {
  let widest: Word | undefined;
  const sharesLine = (word: Word, last: Word, line: Word[]): boolean => {
    if (!widest || line.length === 1 || widthOf(last) > widthOf(widest)) widest = last;
    const [small, large] = [Math.min(word.size, widest.size), Math.max(word.size, widest.size)];
    return word.y - widest.y < 0.48 * Math.min(large, 1.6 * small);
  };
  return groupWhile(
    words.toSorted((a, b) => a.y - b.y),
    sharesLine,
  ).map(lineOf);
}

/** Whether the next line's first word would not have fitted on this one, which tells a wrapped line from an ended one. */
export function isFull(line: Line, next: Line | undefined, edge: number): boolean {
  const word = next ? (widthOf(next) * advance(firstWord(next.text))) / (advance(next.text) || 1) : 3 * line.size;
  return line.right + word + line.size > edge;
}
