// Finds lines that are cut into cells, and writes them as rows.
import { isMarker, wordCount, type Join } from './characters.ts';
import { extentOf, isFull, lineOf, overlapOf, stripsOf, widthOf, type Extent, type Line } from './lines.ts';
import { groupWhile, most } from './numbers.ts';

/** In ems. A narrow gap parts cells only if another line has it too: a justified line has such gaps by chance. */
const [NARROW_GAP, WIDE_GAP, ROW_DISTANCE, WRAP_DISTANCE] = [0.75, 2.5, 3.6, 1.45];
const TALLEST_ROW = 12;

export interface CutLine extends Line {
  readonly cells: readonly Line[];
}

const gapsOf = (cells: readonly Extent[]): Extent[] =>
  cells.slice(1).map(({ left }, index) => ({ left: cells[index]?.right ?? left, right: left }));

export const isCode = ({ words }: Line): boolean => words.every(({ run }) => run.monospace);

const isUnwrapped = ({ words }: Line): boolean => words.some(({ cellBottom }) => cellBottom !== undefined);

export function cutIntoCells(lines: readonly Line[]): CutLine[] {
  const pieces = lines.map((line) => stripsOf(line.words, isUnwrapped(line) ? 0 : NARROW_GAP * line.size).map(lineOf));
  const gaps = pieces.map(gapsOf);
  const isSharedBy = (gap: Extent, index: number, step: number): boolean => {
    for (let at = index + step; Math.abs(at - index) <= TALLEST_ROW; at += step) {
      const line = lines[at];
      if (!line) break;
      if (gaps[at]?.some((other) => widthOf(overlapOf(gap, other)) >= 0.9 * NARROW_GAP * line.size)) return true;
      if (line.left < gap.left && line.right > gap.right) break;
    }
    return false;
  };
  return lines.map((line, index) => {
    const parts = pieces[index] ?? [];
    const isOneCell = (part: Line, last: Line): boolean => {
      const gap = { left: last.right, right: part.left };
      if (parts.length === 2 && isMarker(last.text)) return true;
      if (widthOf(gap) >= WIDE_GAP * line.size || isUnwrapped(line)) return false;
      return isCode(line) || !(isSharedBy(gap, index, -1) || isSharedBy(gap, index, 1));
    };
    const cells = groupWhile(parts, isOneCell);
    return {
      ...line,
      cells: cells.length > 1 ? cells.map((cell) => lineOf(cell.flatMap(({ words }) => words))) : [line],
    };
  });
}

const isWithin = (ems: number, line: Line, above: Line): boolean =>
  line.y - most(above.words, ({ cellBottom }) => cellBottom ?? above.y) < ems * line.size;

/** How many lines from `start` on make a table: rows, and the wrapped lines of their cells. */
export function tableLength(lines: readonly CutLine[], start: number): number {
  let [row, end] = [lines[start], start];
  if (!row || row.cells.length < 2) return 0;
  for (let at = start, above = row; at < lines.length; at++) {
    const line = lines[at] as CutLine;
    const isRow = line.cells.length > 1;
    const crosses = gapsOf(row.cells).some((gap) => line.left < gap.left && line.right > gap.right);
    if (!isWithin(ROW_DISTANCE, line, above) || (!isRow && (crosses || line.size > 1.1 * row.size))) break;
    if (isRow || (at === end && isWithin(WRAP_DISTANCE, line, above))) end = at + 1;
    [row, above] = [isRow ? line : row, line];
  }
  return end - start;
}

export function tableText(lines: readonly CutLine[], join: Join): string {
  const count = most(lines, ({ cells }) => cells.length);
  const complete = lines.filter(({ cells }) => cells.length === count);
  const columns = Array.from({ length: count }, (_, at) => extentOf(complete.flatMap(({ cells }) => cells[at] ?? [])));
  const columnOf = (cell: Line, at: number, cells: readonly Line[]): number => {
    const overlaps = columns.map((column) => widthOf(overlapOf(column, cell)));
    return cells.length === count ? at : overlaps.indexOf(Math.max(...overlaps));
  };
  const inColumn = (column: number, row: readonly CutLine[]): Line[] =>
    row.flatMap(({ cells }) => cells.filter((cell, at) => columnOf(cell, at, cells) === column));
  const edges = columns.map((_, column) => extentOf(inColumn(column, lines)).right);

  // What is left of wrapped cells, where a table was drawn or recognised line by line.
  const continuesRow = (line: CutLine, above: CutLine, row: CutLine[]): boolean => {
    if (!isWithin(WRAP_DISTANCE, line, above) || row.length > TALLEST_ROW || inColumn(0, [line]).length > 0)
      return false;
    return line.cells.every((cell, at) => {
      const column = columnOf(cell, at, line.cells);
      const before = inColumn(column, row).at(-1);
      return before && wordCount(before.text) > 1 && isFull(before, cell, edges[column] ?? 0);
    });
  };
  const cellText = (parts: readonly Line[]): string =>
    groupWhile(parts, (part, last) => part.left >= last.right && Math.abs(part.y - last.y) < part.size / 2)
      .map((side) => side.map(({ text }) => text).join(' | '))
      .reduce((before, after) => (before ? join(before, after) : after), '');
  return groupWhile(lines, continuesRow)
    .map((row) => columns.map((_, column) => cellText(inColumn(column, row))).join(' | '))
    .map((row) => row.replace(/( \| )+$/, '').trim())
    .join('\n');
}
