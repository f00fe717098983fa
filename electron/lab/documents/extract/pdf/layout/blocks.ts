// Joins the lines of one region into paragraphs and tables.
import { endsSentence, lineJoiner, startsMidSentence, startsWithMarker, wordCount, type Join } from './characters.ts';
import { extentOf, isFull, linesOf, widthOf, type Extent, type Line } from './lines.ts';
import { groupWhile, most, shareOf, usualSize } from './numbers.ts';
import { cutIntoCells, isCode, tableLength, tableText } from './tables.ts';
import type { Word } from './words.ts';
import { withCellsUnwrapped } from './wrapped-cells.ts';

export interface Block {
  readonly text: string;
  readonly size: number;
  readonly isTable?: boolean;
  /** One line in another font than the text around it, as a bold heading is. */
  readonly standsOut?: boolean;
  /** It follows on the next line, as an item of a list does. */
  readonly isTight?: boolean;
  /** It could be the rest of a paragraph from the column or page before. */
  readonly opensMidway?: boolean;
  readonly endsMidway?: boolean;
}

export interface Setting {
  readonly join: Join;
  /** Of the document's text. */
  readonly size: number;
  readonly font: string | undefined;
  /** As by a typewriter, so that a fixed width is no sign of code. */
  readonly isTyped: boolean;
}

export const isSameSize = (a: { size: number }, b: { size: number }): boolean =>
  Math.abs(Math.log(a.size / b.size)) < 0.12;
export const isLarge = (size: number, body: number): boolean => size >= 1.14 * body;

/** The distance between the lines of a paragraph, in ems: 1.2 for most, and over 2 for double spacing. */
function leadingOf(lines: readonly Line[], edge: number): number {
  const wrapped = lines.flatMap((line, index) => {
    const next = lines[index + 1];
    const wraps = next && !endsSentence(line.text) && startsMidSentence(next.text) && isFull(line, next, edge);
    return wraps ? [(next.y - line.y) / line.size] : [];
  });
  return Math.min(2.5, Math.max(1.15, wrapped.sort((a, b) => a - b)[wrapped.length >> 2] ?? 1.3));
}

/** Lines of one size with no extra space between them. */
const stacksOf = (lines: readonly Line[], edge: number): Line[][] =>
  groupWhile(lines, isSameSize).flatMap((alike) => {
    const distance = leadingOf(alike, edge) + 0.22;
    return groupWhile(alike, (line, above) => line.y - above.y < distance * Math.max(line.size, above.size));
  });

function paragraphsOf(stack: readonly Line[], region: Extent, { join, size, font, isTyped }: Setting): Block[] {
  const isListing = (line: Line): boolean => !isTyped && isCode(line);
  const places = new Map(stack.map((line, index) => [line, index]));
  const isIndented = (line: Line, from: Extent): boolean => line.left - from.left > 0.6 * line.size;
  const continues = (line: Line, above: Line, paragraph: Line[]): boolean => {
    const runsOn = !endsSentence(above.text);
    // "… as clause" and "2.1 says" on the next line.
    const isReference =
      /^[\d[]/.test(line.text) &&
      /\p{Ll}$/u.test(above.text) &&
      !/[;,] (and|or)$/.test(above.text) &&
      isFull(above, line, region.right) &&
      wordCount(above.text) > 5 &&
      line.left > above.left - line.size / 2 &&
      (paragraph.length > 1 || !startsWithMarker(above.text));
    if (startsWithMarker(line.text) && !isReference) return false;
    if (isLarge(line.size, size) && stack.length <= 4)
      return runsOn && !/^\d/.test(line.text) && widthOf(above) > 0.5 * widthOf(region);
    if ((isListing(above) && (isListing(line) || paragraph.length === 1)) || widthOf(above) < 6 * above.size)
      return false;
    if (!runsOn && isIndented(line, above) && (paragraph.length > 1 || !startsWithMarker(above.text))) return false;
    // An abstract or a quotation is narrower than its region.
    const place = places.get(line) ?? 0;
    const edge = most(stack.slice(Math.max(0, place - 3), place + 2), ({ right }) => right);
    if (runsOn && startsMidSentence(line.text) && wordCount(above.text) >= 3 && widthOf(above) > 0.5 * widthOf(region))
      return isFull(above, line, edge - 2 * line.size);
    return wordCount(above.text) >= 5 && isFull(above, line, paragraph.length > 1 ? edge : region.right);
  };
  return groupWhile(stack, continues).map((lines, index, all) => {
    const [first, last, before] = [lines[0], lines.at(-1) as Line, all[index - 1]];
    const isNewParagraph = (lines.length > 1 || (before?.length ?? 0) > 1) && !startsWithMarker(first.text);
    const isFlush = !isIndented(first, lines[1] ?? region);
    return {
      text: lines.map(({ text }) => text).reduce(join),
      size: usualSize(lines),
      standsOut:
        index === 0 && lines.length === 1 && first.words.every(({ run }) => run.font !== font && !run.monospace),
      isTight: index > 0 && !isNewParagraph,
      opensMidway:
        !isListing(first) &&
        !startsWithMarker(first.text) &&
        (/^\p{Ll}/u.test(first.text) || (isFlush && (lines.length > 1 || endsSentence(first.text)))),
      endsMidway:
        !isListing(last) &&
        !endsSentence(last.text) &&
        wordCount(last.text) >= 4 &&
        isFull(last, undefined, region.right - 2 * last.size),
    };
  });
}

export function blocksOf(words: readonly Word[], setting: Setting): Block[] {
  const lines = cutIntoCells(linesOf(withCellsUnwrapped(words, setting.join)));
  // A few lines may stick out.
  const rights = lines.map(({ right }) => right).sort((a, b) => b - a);
  const region = { left: extentOf(lines).left, right: rights[Math.floor(lines.length / 15)] ?? 0 };

  const blocks: Block[][] = [];
  for (let at = 0; at < lines.length;) {
    const table = lines.slice(at, at + tableLength(lines, at));
    let end = at + table.length;
    while (table.length === 0 && lines[end]?.cells.length === 1) end++;
    if (table.length > 0)
      blocks.push([{ text: tableText(table, setting.join), size: usualSize(table), isTable: table.length > 1 }]);
    else
      for (const stack of stacksOf(lines.slice(at, end), region.right))
        blocks.push(paragraphsOf(stack, region, setting));
    at = end;
  }
  return blocks.flat();
}

export function settingOf(words: readonly Word[]): Setting {
  const lengths = new Map<string | undefined, number>();
  for (const { run, text } of words) lengths.set(run.font, (lengths.get(run.font) ?? 0) + text.length);
  return {
    join: lineJoiner(words.map(({ text }) => text)),
    size: usualSize(words),
    font: [...lengths].sort((a, b) => b[1] - a[1])[0]?.[0],
    isTyped: shareOf(words, ({ run }) => run.monospace === true) > 0.95,
  };
}
