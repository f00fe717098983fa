// The tables of web pages and Word documents, whose cells may be merged or may only serve to lay a page out.
import { hasText, NEW_PAGE, oneLine, rowText, type Block } from './blocks.ts';

const MAX_COLUMNS = 1000;

export interface GridCell {
  readonly blocks: Block[];
  readonly columns: number;
  readonly rows: number;
  /** It goes on from the cell above it. */
  readonly continues?: boolean;
  readonly isHeader: boolean;
}

/** A count of rows or columns, from an attribute. */
export const spanOf = (text: string | undefined): number =>
  Math.min(MAX_COLUMNS, Math.max(1, parseInt(text ?? '') || 1));

const textIn = ({ blocks }: GridCell): string => blocks.map(({ text }) => text).join(' ');
const isFilled = ({ blocks }: GridCell): boolean => blocks.some(({ text }) => hasText(text));
const isLayout = ({ blocks }: GridCell): boolean =>
  blocks.some(({ level, line }) => level !== undefined || line === 'row');

interface Slot {
  readonly text: string;
  readonly lastRow: number;
  /** The second or a later column of a merged cell. */
  readonly spills: boolean;
}

/** A cell merged downwards stands in each of its rows. */
function slotsOf(cells: readonly GridCell[], row: number, above: readonly (Slot | undefined)[]): (Slot | undefined)[] {
  const slots = above.map((slot) => (slot && slot.lastRow >= row ? slot : undefined));
  let column = 0;
  for (const cell of cells) {
    while (slots[column]) column++;
    const text = cell.continues ? (above[column]?.text ?? '') : oneLine(textIn(cell).replaceAll(NEW_PAGE, ''));
    for (let within = 0; within < (column < MAX_COLUMNS ? cell.columns : 1); within++)
      slots[column++] = { text, lastRow: row + cell.rows - 1, spills: within > 0 };
  }
  return slots;
}

export function gridBlocks(rows: readonly (readonly GridCell[])[], guard: (text: string) => string): Block[] {
  const isHeaderRow = (cells: readonly GridCell[]): boolean => cells.every((cell) => cell.isHeader || !isFilled(cell));
  const firstOfBody = rows.findIndex((cells) => !isHeaderRow(cells));
  let [slots, names]: [(Slot | undefined)[], string[]] = [[], []];
  return rows.flatMap((cells, row): Block[] => {
    slots = slotsOf(cells, row, slots);
    const texts = slots.map((slot) => (slot && !slot.spills ? slot.text : ''));
    const isAlone = texts.filter(Boolean).length < 2;
    const isBanner = isAlone && (names.length === 0 || cells.length === 1);
    if (isBanner || cells.some(isLayout)) return cells.flatMap(({ blocks }) => blocks);
    // Word marks the break in every cell of a row that runs over two pages.
    const breaks = cells.reduce((most, cell) => Math.max(most, textIn(cell).split(NEW_PAGE).length - 1), 0);
    const beginsPage = cells.some((cell) => /^\s*\f/.test(textIn(cell).slice(0, 20)));
    const text = guard(rowText(texts, row < firstOfBody ? [] : names));
    if (row < firstOfBody)
      names = slots.map((slot, column) => [...new Set([names[column], slot?.text])].filter(Boolean).join(' '));
    const links = cells.flatMap(({ blocks }) => blocks.flatMap((block) => block.links ?? []));
    return [{ text: beginsPage ? NEW_PAGE.repeat(breaks) + text : text + NEW_PAGE.repeat(breaks), line: 'row', links }];
  });
}
