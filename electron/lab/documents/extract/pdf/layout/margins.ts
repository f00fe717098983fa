// Running headers, footers and page numbers: lines that stand apart in a margin, and recur there on the pages around.
import { isLarge } from './blocks.ts';
import { lineOf, linesOf, stripsOf, type Line } from './lines.ts';
import { groupWhile, shareOf } from './numbers.ts';
import type { Layer, Word } from './words.ts';

/** Shares of the page's height. LaTeX's page number lies a sixth from the bottom. */
const [TOP_MARGIN, BOTTOM_MARGIN] = [0.14, 0.18];
const [MOST_LINES, NEARBY_PAGES] = [3, 4];

const NUMBER = '(\\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3}))(?![\\p{sc=Latin}\\d])';
const OF_TOTAL = '(?: ?页)?(?: ?(?:of|von|de|sur|[/／]|[，,]? ?共) ?\\d+(?: ?页)?)?';
/** A number is a page's if a word says so, or if nothing but a rule stands beside it. So is not "Invoice 12". */
const PAGE_NUMBER = [
  `(?:\\b(?:page|p\\.|seite|página|pagina) ?|第 ?)${NUMBER}${OF_TOTAL}`,
  `(?:^[-–—[( ]*|[|·•–—] )${NUMBER}${OF_TOTAL}[-–—\\]) ]*$`,
  `^${NUMBER} [|·•–—] `,
].map((pattern) => new RegExp(pattern, 'iu'));

function valueOf(numeral: string): number {
  const digits = Array.from(numeral.toLowerCase(), (letter) => ({ i: 1, v: 5, x: 10, l: 50 })[letter] ?? 0);
  return (
    Number(numeral) || digits.reduce((total, digit, at) => total + (digit < (digits[at + 1] ?? 0) ? -digit : digit), 0)
  );
}

interface Candidate {
  readonly line: Line;
  /** From the top edge, or negative from the bottom. */
  readonly place: number;
  readonly number: number | undefined;
  /** All but the number. */
  readonly cells: readonly string[];
}

function candidateOf(line: Line, place: number): Candidate {
  const cells = stripsOf(line.words, 0.9 * line.size).map((cell) => lineOf(cell).text);
  for (const pattern of PAGE_NUMBER)
    for (const [at, cell] of cells.entries()) {
      const numeral = pattern.exec(cell)?.[1];
      if (numeral)
        return {
          line,
          place,
          number: valueOf(numeral),
          cells: cells.with(at, cell.replace(pattern, '').trim()).filter(Boolean),
        };
    }
  return { line, place, number: undefined, cells };
}

/** From the edge inwards, up to the last line that a gap parts from the body. */
function outermost(lines: readonly Line[], isInMargin: (line: Line) => boolean): Line[] {
  const stacks = groupWhile(lines, (line, last) => Math.abs(line.y - last.y) < 1.7 * Math.min(line.size, last.size));
  const outer: Line[] = [];
  for (const stack of stacks) {
    if (outer.length + stack.length > MOST_LINES || !stack.every(isInMargin)) break;
    outer.push(...stack);
  }
  return outer;
}

function candidatesOf({ words, top, bottom }: Layer, bodySize: number): Candidate[] {
  const [lines, height] = [linesOf(words), bottom - top];
  const head = outermost(lines, ({ y }) => y - top < TOP_MARGIN * height);
  const foot = outermost(lines.toReversed(), ({ y }) => bottom - y < BOTTOM_MARGIN * height);
  const found = [
    ...head.map((line) => candidateOf(line, line.y - top)),
    ...foot.map((line) => candidateOf(line, line.y - bottom)),
  ];
  // A page with nothing else is that text, however often it comes.
  const isAll = found.length === lines.length;
  return found.filter(({ line, number, cells }) =>
    number !== undefined ? !isAll || cells.length <= 2 : !isAll && !isLarge(line.size, bodySize),
  );
}

export interface Margins {
  readonly words: ReadonlySet<Word>;
  /** What they say, without the page number. */
  readonly texts: readonly string[];
}

/** For the main layer of each page. */
export function marginsOf(layers: readonly (Layer | undefined)[], bodySize: number): Margins[] {
  const pages = layers.map((layer) => (layer ? candidatesOf(layer, bodySize) : []));
  return pages.map((candidates, page) => {
    const running = candidates.filter(({ line, place, number, cells }) => {
      if (number === page + 1 && cells.length === 0) return true;
      const from = Math.max(0, page - NEARBY_PAGES);
      const recursAs = (other: Candidate, apart: number): boolean => {
        if (apart === 0 || Math.abs(other.place - place) > line.size) return false;
        if (number !== undefined && other.number === number + apart) return true;
        // The first page's often lacks a part.
        const shared = other.number === undefined ? 0 : shareOf(cells, (cell) => other.cells.includes(cell));
        return other.line.text === line.text || shared > 0.5;
      };
      return pages
        .slice(from, page + NEARBY_PAGES + 1)
        .some((others, at) => others.some((other) => recursAs(other, from + at - page)));
    });
    return { words: new Set(running.flatMap(({ line }) => line.words)), texts: running.flatMap(({ cells }) => cells) };
  });
}
