// A table's row is drawn cell by cell, so the drawing goes down a cell's lines and then up to the next cell. Read across,
// such cells would be mixed line by line.
import { isMarker, type Join } from './characters.ts';
import { extentOf, lineOf, overlapOf, widthOf, type Line } from './lines.ts';
import { groupWhile, least, most } from './numbers.ts';
import type { Word } from './words.ts';

/** In ems. */
const [CELL_GAP, LINE_DISTANCE] = [0.5, 1.5];
const MOST_LINES = 30;

const topOf = (cell: readonly Line[]): number => least(cell, ({ y }) => y);
const bottomOf = (cell: readonly Line[]): number => most(cell, ({ y }) => y);

const isBefore = (a: readonly Line[], b: Line): boolean => b.left - extentOf(a).right >= CELL_GAP * b.size;

function wrapsTo(line: Line, next: Line): boolean {
  const [down, isUnder] = [(next.y - line.y) / line.size, widthOf(overlapOf(line, next)) > -line.size / 4];
  return (
    down > 0.7 && down < LINE_DISTANCE && isUnder && /\p{L}|^\W+$/u.test(line.text) && !/^[\d.,]+$/.test(next.text)
  );
}

/** Cells of a row begin, end or are centred at one height. */
function areLevel(a: readonly Line[], b: readonly Line[], size: number): boolean {
  const [top, bottom] = [topOf(a) - topOf(b), bottomOf(a) - bottomOf(b)];
  return [top, (top + bottom) / 2].some((apart) => Math.abs(apart) < 0.35 * size);
}

/** The row whose first cell ends with the piece at `last`, and begins no earlier than `from`. */
function rowAt(pieces: readonly Line[], from: number, last: number): { start: number; cells: Line[][] } {
  const cells = [pieces.slice(last, last + 1)];
  let start = last;
  for (let at = last + 1, next = pieces[at]; next && isBefore(cells.at(-1) ?? [], next); next = pieces[at]) {
    const [before, cell] = [cells.at(-1) ?? [], [next]];
    for (let below = pieces[at + 1]; below && cell.length < MOST_LINES; below = pieces[at + cell.length]) {
      if (!wrapsTo(cell.at(-1) as Line, below) || !isBefore(before, below)) break;
      cell.push(below);
    }
    while (cells.length === 1 && start > from && !areLevel(before, cell, next.size) && before.length < MOST_LINES) {
      const above = pieces[start - 1] as Line;
      if (!wrapsTo(above, before[0] as Line) || !isBefore([above], next)) break;
      before.unshift(pieces[--start] as Line);
    }
    if (!areLevel(before, cell, next.size)) break;
    cells.push(cell);
    at += cell.length;
  }
  return { start, cells };
}

/** Makes each cell of a row with wrapped cells one word, on the row's first baseline. */
export function withCellsUnwrapped(words: readonly Word[], join: Join): Word[] {
  const follows = (word: Word, last: Word): boolean =>
    Math.abs(word.y - last.y) < 0.45 * Math.max(word.size, last.size) &&
    Math.abs(word.left - last.right) < CELL_GAP * word.size;
  const pieces = groupWhile(
    words.toSorted((a, b) => a.order - b.order),
    follows,
  ).map(lineOf);
  const [unwrapped, used] = [[] as Word[], new Set<Word>()];
  for (let from = 0, at = 0; at < pieces.length; at++) {
    const { start, cells } = rowAt(pieces, from, at);
    if (cells.length < 2) continue;
    const [lines, isListItem] = [cells.flat(), cells.length === 2 && isMarker(pieces[at]?.text ?? '')];
    from = start + lines.length;
    at = from - 1;
    if (lines.length === cells.length || isListItem) continue;
    for (const word of lines.flatMap((line) => line.words)) used.add(word);
    for (const cell of cells) {
      const { words, size } = cell[0] as Line;
      const text = cell.map((line) => line.text).reduce(join);
      unwrapped.push({
        ...(words[0] as Word),
        ...extentOf(cell),
        text,
        size,
        y: topOf(lines),
        cellBottom: bottomOf(lines),
      });
    }
  }
  return [...words.filter((word) => !used.has(word)), ...unwrapped];
}
