// Where names say nothing, the cells suggest which column is the prompt and which the answer.
import type { ColumnOptions } from './example.ts';
import { NAMES } from './layout.ts';
import { asText, BadCell, fieldKey, type DataFile, type Row } from './raw-rows.ts';
import { roleNamed } from './read-messages.ts';

const SAMPLE_ROWS = 200;
const SAMPLE_LENGTH = 8e6;
const MOST_COLUMNS = 1000;

export interface Sample {
  readonly columns: string[];
  readonly rows: Row[];
  /** Whether these are all the rows of the file. */
  readonly isWhole: boolean;
}

export async function sampleRows(file: DataFile): Promise<Sample> {
  const rows: Row[] = [];
  let [count, length] = [0, 0];
  const isFull = (): boolean => count >= SAMPLE_ROWS || length >= SAMPLE_LENGTH;
  for await (const row of file.rows()) {
    count++;
    if ('names' in row) {
      rows.push(row);
      length += row.values.map(asText).join('').length;
    }
    if (isFull()) break;
  }
  const columns = file.columns ?? [...new Set(rows.flatMap(({ names }) => names))].slice(0, MOST_COLUMNS);
  return { columns: [...columns], rows, isWhole: !isFull() };
}

export const textUnder = ({ names, values }: Row, name: string): string => asText(values[names.indexOf(name)]);

function profile(name: string, rows: readonly Row[]) {
  const isBad = ({ names, values }: Row): boolean => values[names.indexOf(name)] instanceof BadCell;
  const cells = rows.map((row) => (isBad(row) ? '' : textUnder(row, name).trim())).filter(Boolean);
  const distinct = new Set(cells).size;
  const share = (test: (cell: string) => boolean): number => cells.filter(test).length / (cells.length || 1);
  // Ids, addresses and dates are long and varied too, but are not words.
  const wordy = cells.filter((cell) => /\p{L}[^]*\s|[^\0-\u2E7F]/u.test(cell.slice(0, 200)));
  return {
    name,
    distinct,
    prose: (wordy.reduce((sum, cell) => sum + cell.length, 0) / (rows.length || 1)) * (distinct / (cells.length || 1)),
    isCategory: distinct > 1 && distinct <= cells.length / 2 && cells.length > rows.length / 2,
    isWords: share((cell) => /\p{L}/u.test(cell)) > 0.5,
    isRole: distinct > 1 && share((cell) => roleNamed(cell) !== undefined) > 0.9,
  };
}

/** Long varied text is the prompt. A few repeated values are the answer, or else a second text is. */
export function suggestColumns({ columns, rows }: Sample): ColumnOptions {
  const all = columns.map((name) => profile(name, rows)).filter(({ distinct }) => distinct > 0);
  const named = (keys: readonly string[]) => all.find(({ name }) => keys.includes(fieldKey(name)));
  const namedAnswer = named(NAMES.answer);
  const [longest, second] = all.filter((column) => column !== namedAnswer).toSorted((a, b) => b.prose - a.prose);
  if (!longest) return {};
  const others = all.filter((column) => column !== longest);

  const role = others.find(({ isRole }) => isRole);
  const id = others.find((column) => column !== role && column.isCategory);
  if (role && id) return { conversationColumn: id.name, roleColumn: role.name, contentColumn: longest.name };

  const categories = others.filter(({ isCategory }) => isCategory);
  const answer = namedAnswer ?? categories.findLast(({ isWords }) => isWords) ?? categories.at(-1);
  if (answer) return { promptColumn: longest.name, answerColumn: answer.name };
  if (!second) return { promptColumn: longest.name };
  if (second.prose === 0) return { promptColumn: longest.name, answerColumn: others.at(-1)?.name };
  // Of two texts the question comes first, however short it is.
  const [prompt, reply] = all.filter((column) => column === longest || column === second);
  return { promptColumn: prompt?.name, answerColumn: reply?.name };
}
