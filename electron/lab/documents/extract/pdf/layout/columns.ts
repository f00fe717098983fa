// Reading order. A gutter is a tall empty channel with text on both sides; the tallest one that does not merely part
// the cells of a table cuts the page into what lies above, left, right and below, and each of those is cut again.
import { endsSentence, startsMidSentence, wordCount } from './characters.ts';
import { extentOf, isFull, linesOf, overlapOf, stripsOf, widthOf, type Extent, type Line } from './lines.ts';
import { groupWhile, least, most, shareOf, usualSize } from './numbers.ts';
import type { Word } from './words.ts';

/** In ems. LaTeX's gutter is 0.83 at 12 points. */
const [GUTTER, NARROWEST_COLUMN, WIDEST_MARKER] = [0.7, 7, 3.5];
/** Bounds on the work for a page that is no text at all, such as a map. */
const [MOST_CHANNELS, DEEPEST] = [200, 12];
/** Of a block of authors above the columns, or of a heading below them. */
const FEW_LINES = 6;

/** Words between two empty stripes across the page. */
interface Band {
  readonly words: readonly Word[];
  readonly top: number;
  readonly bottom: number;
}

/** Empty from band `first` up to band `end`. */
interface Channel extends Extent {
  readonly first: number;
  readonly end: number;
}

const topOf = ({ y, size }: Word): number => y - 0.7 * size;
const wordsOf = (bands: readonly Band[]): Word[] => bands.flatMap(({ words }) => words);

function bandsOf(words: readonly Word[]): Band[] {
  let bottom = -Infinity;
  const sorted = words.toSorted((a, b) => topOf(a) - topOf(b));
  return groupWhile(sorted, (word, last) => topOf(word) < (bottom = Math.max(bottom, last.y))).map((band) => ({
    words: band,
    top: topOf(band[0]),
    bottom: most(band, ({ y }) => y),
  }));
}

/** The tallest first. */
function channelsOf(bands: readonly Band[], gap: number): Channel[] {
  const ended: Channel[] = [];
  let open: Omit<Channel, 'end'>[] = [];
  for (let index = 0; index <= bands.length; index++) {
    const strips = stripsOf(bands[index]?.words ?? [], gap).map(extentOf);
    const spaces = [undefined, ...strips].map((strip, at) => ({
      left: strip?.right ?? -Infinity,
      right: strips[at]?.left ?? Infinity,
    }));
    const [going, stopped] = [new Map<string, Omit<Channel, 'end'>>(), [] as Channel[]];
    for (const channel of [...open, { left: -Infinity, right: Infinity, first: index }]) {
      const parts = spaces
        .map((space) => overlapOf(space, channel))
        .filter((part) => index < bands.length && widthOf(part) >= gap);
      for (const { left, right } of parts)
        if (!going.has(`${left} ${right}`)) going.set(`${left} ${right}`, { left, right, first: channel.first });
      const isNew = stopped.every((older) => widthOf(overlapOf(older, channel)) <= 0);
      if (parts.length === 0 && isNew && Number.isFinite(widthOf(channel))) stopped.push({ ...channel, end: index });
    }
    ended.push(...stopped);
    open = [...going.values()].slice(0, MOST_CHANNELS);
  }
  const heightOf = ({ first, end }: Channel): number => (bands[end - 1]?.bottom ?? 0) - (bands[first]?.top ?? 0);
  return ended.sort((a, b) => heightOf(b) - heightOf(a)).slice(0, MOST_CHANNELS);
}

/** Whether sentences run on from line to line. */
function isProse(words: readonly Word[]): boolean {
  const [lines, { right }] = [linesOf(words), extentOf(words)];
  const runsOn = (line: Line, index: number): boolean => {
    const next = lines[index + 1];
    if (!next || wordCount(line.text) < 3 || endsSentence(line.text)) return false;
    return startsMidSentence(next.text) && next.y - line.y < 2.5 * line.size && isFull(line, next, right);
  };
  return lines.length >= 3 && shareOf(lines, runsOn) >= 0.35;
}

const isLevel = (a: { y: number; size: number }, b: { y: number }): boolean => Math.abs(a.y - b.y) < 0.2 * a.size;

/** Programs draw columns one after the other, and tables row by row. Where that does not tell, the text must. */
function areColumns(left: readonly Word[], right: readonly Word[], em: number): boolean {
  const isWide = (words: readonly Word[], ems = NARROWEST_COLUMN) => widthOf(extentOf(words)) >= ems * em;
  if (!isWide(left) || !isWide(right)) return false;
  const nearLeft = stripsOf(left, GUTTER * em).at(-1) ?? [];
  const nearRight = stripsOf(right, GUTTER * em).find((strip) => isWide(strip, WIDEST_MARKER)) ?? [];
  const areBothWide = isWide(nearLeft) && isWide(nearRight);
  const [leftLines, rightLines, isLeft] = [linesOf(left), linesOf(right), new Set(left)];
  const fewer = Math.min(leftLines.length, rightLines.length);
  const drawn = [...left, ...right].sort((a, b) => a.order - b.order);
  const turns = groupWhile(drawn, (word, last) => isLeft.has(word) === isLeft.has(last)).map(([first]) => first);
  const opensCell = (word: Word, index: number) =>
    !isLeft.has(word) && Math.abs(word.y - (turns[index - 1]?.y ?? NaN)) < 3 * em;
  const isCellByCell =
    turns.length >= 4 && turns.length < 1.4 * fewer && fewer < 4 * turns.length && shareOf(turns, opensCell) > 0.35;
  if (isCellByCell) return false;
  if (turns.length <= 2 + Math.min(6, fewer / 3)) {
    const areRows = shareOf(rightLines, (line) => leftLines.some((other) => isLevel(line, other))) > 0.9;
    if (areBothWide ? fewer > 1 : !areRows) return true;
    if (isProse(nearLeft) && (areBothWide || turns.length === 2)) return true;
  }
  if (!areBothWide || fewer < 3) return false;
  return (
    isProse(nearLeft) ||
    (isProse(nearRight) && leftLines.length > 0.8 * rightLines.length && leftLines.length > FEW_LINES)
  );
}

/** Leaves out the few lines at either end that stand apart from the columns, and were drawn apart from them. */
function trimmed(bands: readonly Band[], { first, end, ...gutter }: Channel, em: number): Channel {
  const isBreak = (at: number): boolean => {
    if ((bands[at]?.top ?? 0) - (bands[at - 1]?.bottom ?? 0) < 1.5 * em) return false;
    const [above, below] = [wordsOf(bands.slice(first, at)), wordsOf(bands.slice(at, end))];
    return most(above, ({ order }) => order) < least(below, ({ order }) => order);
  };
  const isFew = (from: number, to: number) =>
    linesOf(wordsOf(bands.slice(from, to))).length <= Math.min(FEW_LINES, (end - first) / 3);
  for (let at = Math.min(first + FEW_LINES, end - 1); at > first; at--) if (isBreak(at) && isFew(first, at)) first = at;
  for (let at = Math.max(end - FEW_LINES, first + 1); at < end; at++) if (isBreak(at) && isFew(at, end)) end = at;
  return { ...gutter, first, end };
}

/** Parts that each read from top to bottom, in the order of reading. */
export function regionsOf(words: readonly Word[], depth = 0): (readonly Word[])[] {
  if (words.length === 0) return [];
  const [bands, em] = [bandsOf(words), usualSize(words)];
  for (const channel of depth < DEEPEST ? channelsOf(bands, GUTTER * em) : []) {
    const { first, end, right: edge } = trimmed(bands, channel, em);
    const inside = wordsOf(bands.slice(first, end));
    const [left, right] = [inside.filter((word) => word.left < edge), inside.filter((word) => word.left >= edge)];
    if (!areColumns(left, right, em)) continue;
    const [above, below] = [wordsOf(bands.slice(0, first)), wordsOf(bands.slice(end))];
    return [above, left, right, below].flatMap((part) => regionsOf(part, depth + 1));
  }
  return [words];
}
