import { listed, quoted } from '../wording.ts';
import { JsonSplitter, REMARK_SIGNS, type JsonItem } from './json-splitter.ts';
import { isRecord, MAX_NESTING, MAX_ROW_BYTES, nestsTooDeeply } from './raw-rows.ts';
import type { DataFile, HeaderTest, RawRow } from './raw-rows.ts';
import { rowTooLarge, type TextFile } from './text-stream.ts';

/** How far into an object its lists are looked for. */
const SEARCHED_LENGTH = 4e6;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const hasContent = (line: string): boolean => !REMARK_SIGNS.includes(line.trimStart().charAt(0));
const isRounded = (value: unknown): boolean => Number.isInteger(value) && !Number.isSafeInteger(value);
const isMessage = (value: unknown): boolean => isRecord(value) && ('role' in value || 'from' in value);

/** Undefined if it is not JSON. Whole numbers that a double would round, such as long ids, come as their digits. */
function parsed(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (!isRecord(value) || !Object.values(value).some(isRounded)) return value;
    const keepDigits = (token: string) => (/^-?\d+$/.test(token) && isRounded(Number(token)) ? `"${token}"` : token);
    return JSON.parse(text.replace(STRING_OR_NUMBER, keepDigits));
  } catch {
    return undefined;
  }
}

function toRow(file: TextFile, line: number, text: string, remedy: string): RawRow {
  const message = file.damageIn(text);
  if (message) return { line, message };
  const value = parsed(text);
  if (value === undefined) return { line, message: `it is not valid JSON. ${remedy}` };
  if (nestsTooDeeply(value))
    return { line, message: `it nests more than ${MAX_NESTING} levels deep. Flatten or remove it.` };
  if (Array.isArray(value) && isMessage(value[0])) return { line, names: ['messages'], values: [value] };
  if (!isRecord(value)) return { line, message: `it is not a JSON object. ${remedy}` };
  return { line, names: Object.keys(value), values: Object.values(value) };
}

async function* readJsonLines(file: TextFile): AsyncGenerator<RawRow> {
  for await (const { line, text } of file.lines()) {
    // Also drops a CR, and the byte order marks of files that were joined together.
    const trimmed = text.trim();
    if (hasContent(trimmed))
      yield toRow(file, line, trimmed.replace(/(?<=\}),$/, ''), 'Each line must hold one whole {...} object.');
  }
}

/** The rows of the list at `path`; without one, of the lists and objects at the top of the file. */
async function* readDocument(file: TextFile, path?: string): AsyncGenerator<RawRow> {
  const splitter = new JsonSplitter(path !== undefined);
  let [count, previousLine] = [0, 0];
  function* rows(items: JsonItem[]): Generator<RawRow> {
    for (const { line, text } of items.filter((item) => item.path === (path ?? ''))) {
      const row = toRow(file, line, text, 'Each row must be one whole {...} object.');
      count++;
      yield line === previousLine ? { ...row, item: count } : row;
      previousLine = line;
    }
  }
  for await (const piece of file.pieces()) {
    yield* rows(splitter.push(piece));
    const { pending } = splitter;
    if (pending && pending.text.length > MAX_ROW_BYTES) throw rowTooLarge(file.file, pending.line);
  }
  yield* rows(splitter.end());
  if (!splitter.isClosed && !splitter.pending)
    yield { line: splitter.line, message: 'the file ends before its list does. Check that it was saved whole.' };
}

/** A line that is an object by itself, where no list has opened, shows that every line is meant as one. */
function isJsonLines(first: string, others: readonly string[]): boolean {
  if (parsed(first.trim()) !== undefined) return others.length > 0;
  return !/^\s*\[|[[{]\s*$/.test(first) && others.slice(0, 5).some((line) => /^\{.*\}\s*$/s.test(line));
}

/** If the file is one object around lists of rows: whether each list's first row is understood, and how much text the list has. */
async function findLists(file: TextFile, knownNames: HeaderTest) {
  const splitter = new JsonSplitter(true);
  const lists = new Map<string, { first: unknown; length: number }>();
  let read = '';
  for await (const piece of file.pieces()) {
    for (const { path, text } of splitter.push(piece)) {
      const list = lists.get(path) ?? { first: undefined, length: 0 };
      lists.set(path, { first: list.first ?? parsed(text), length: list.length + text.length });
    }
    if (splitter.topValues > 1) return [];
    if ((read += piece).length > SEARCHED_LENGTH) break;
  }
  const whole = parsed(read);
  if (isRecord(whole) && isByColumn(whole))
    throw new Error(
      `${file.file} holds columns, not rows; save it as a list of objects (in pandas, orient="records").`,
    );
  const found = [...lists].flatMap(([path, { first, length }]) => {
    const names = isRecord(first) ? Object.keys(first) : [];
    const understood = knownNames(names) > 0;
    return names.length > 0 && (understood || !isMessage(first)) ? [{ path, understood, length }] : [];
  });
  const keys = isRecord(whole) ? Object.keys(whole) : [];
  const isOneRow = knownNames(keys.filter((key) => !found.some(({ path }) => path === key))) > 0;
  return isOneRow && !found.some(({ understood }) => understood) ? [] : found;
}

/** As pandas writes a table unless told otherwise: {"prompt": {"0": ..., "1": ...}, "answer": {"0": ..., "1": ...}}. */
function isByColumn(whole: Record<string, unknown>): boolean {
  const shapes = Object.values(whole).map((column) => {
    const entries = column !== null && typeof column === 'object' ? Object.entries(column) : [];
    return entries.every(([key, cell]) => /^\d+$/.test(key) && !isRecord(cell)) ? entries.length : 0;
  });
  return shapes.length > 1 && shapes.every((length) => length > 1 && length === shapes[0]);
}

export async function openJson(
  file: TextFile,
  start: string,
  knownNames: HeaderTest,
  sheet?: string,
): Promise<DataFile> {
  const encoding = () => file.encoding;
  const [first = '', ...others] = start.split('\n').filter(hasContent);
  if (isJsonLines(first, others)) return { format: 'jsonl', encoding, rows: () => readJsonLines(file) };
  const lists = /^\s*\{/.test(first) ? await findLists(file, knownNames) : [];
  const [best] = lists.toSorted((a, b) => Number(b.understood) - Number(a.understood) || b.length - a.length);
  if (!best) {
    const format = /\.(jsonl|ndjson)$/i.test(file.file) ? 'jsonl' : 'json';
    return { format, encoding, rows: () => readDocument(file) };
  }
  const sheets = lists.map(({ path }) => path);
  const path = sheet === undefined ? best.path : sheets.includes(sheet) ? sheet : (sheets[Number(sheet) - 1] ?? sheet);
  async function* rows(): AsyncGenerator<RawRow> {
    let isFound = false;
    for await (const row of readDocument(file, path)) {
      isFound = true;
      yield row;
    }
    // The list may lie beyond the part that was searched, so only reading shows that it is not there.
    if (!isFound)
      throw new Error(`${file.file} has no list ${quoted(path)}; choose one of ${listed(sheets.map(quoted))}.`);
  }
  return { format: 'json', encoding, sheets, sheet: path, rows };
}
