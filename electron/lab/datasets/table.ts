// What CSV files and sheets share: a header somewhere near the top, and rows under it.
import { asText, fieldKey, isBlank, type HeaderTest } from './raw-rows.ts';

/** Titles may come before the header. Empty rows do not count. */
const HEADER_SEARCH_ROWS = 20;
/** The rows below show how wide the table is. */
export const TABLE_SAMPLE_ROWS = 50;

export interface Cells {
  readonly line: number;
  readonly cells: readonly unknown[];
}

export interface Header extends Cells {
  /** Whether its names say how to read the rows. */
  readonly understood: boolean;
  readonly names: readonly string[];
  /** Where each name's cell is. */
  readonly places: readonly number[];
}

export const filledCount = (cells: readonly unknown[]): number => cells.filter((cell) => !isBlank(cell)).length;

/** The name under which a header's second, third and later uses go. */
export const nthName = (name: string, count: number): string => (count > 1 ? `${name} (${count})` : name);

/** Every column gets a name of its own, on one line. Columns with neither name nor content are left out. */
function nameColumns({ cells }: Cells, below: readonly Cells[]): Pick<Header, 'names' | 'places'> {
  const places = [...cells.keys()].filter(
    (place) => !isBlank(cells[place]) || below.some((row) => !isBlank(row.cells[place])),
  );
  const uses = new Map<string, number>();
  const names = places.map((place) => {
    const name = asText(cells[place]).replace(/\s+/g, ' ').trim() || `Column ${place + 1}`;
    const count = (uses.get(fieldKey(name)) ?? 0) + 1;
    uses.set(fieldKey(name), count);
    return nthName(name, count);
  });
  return { names, places };
}

/** The first row whose names are understood, or else the first that is as full as most and no caption ("Date:", "May"). */
export function findHeader(sample: readonly Cells[], knownNames: HeaderTest): Header | undefined {
  const widths = sample.map(({ cells }) => filledCount(cells));
  const usual = widths.toSorted((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 0;
  // Where most rows have one cell filled, a fuller header is still told from a title by the cells that it has room for.
  const isTable = usual > 1 || sample.every(({ cells }) => cells.length > 1);
  const least = Math.min(Math.max(...widths), isTable ? Math.max(usual, 2) : 1);
  const isCaption = ({ cells }: Cells): boolean =>
    /:\s*$/.test(asText(cells.find((cell) => !isBlank(cell)))) && !/:\s*$/.test(asText(cells.at(-1)));
  const firstFull = sample.findIndex((row) => filledCount(row.cells) >= least && !isCaption(row));
  const candidates = sample.slice(0, HEADER_SEARCH_ROWS).map((row, index) => {
    const columns = nameColumns(row, sample.slice(index + 1));
    // One known word makes no header of a title ("Messages") or of a row of data ("text").
    const needed = index === firstFull || !isTable ? 1 : 2;
    return { ...row, ...columns, understood: knownNames(columns.names) >= needed };
  });
  return candidates.find(({ understood }) => understood) ?? candidates[firstFull] ?? candidates[0];
}

/** Joined exports repeat their header. */
export const isDataRow = (header: Header, { line, cells }: Cells): boolean =>
  line > header.line &&
  !header.places.every((place) => asText(cells[place]).trim() === asText(header.cells[place]).trim());
