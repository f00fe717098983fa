import type { DataFile, RawRow } from './raw-rows.ts';
import type { TextFile } from './text-stream.ts';

const PART_LENGTH = 1_000_000;
const COLUMNS = ['text'];

/** After a paragraph if one ends in the second half, else after a line or a word, and never inside a character. */
function partEnd(text: string): number {
  const ends = ['\n\n', '\n\r\n', '\n', ' '].map((gap) => text.lastIndexOf(gap, PART_LENGTH - gap.length) + gap.length);
  const splitsPair = (text.codePointAt(PART_LENGTH - 1) ?? 0) > 0xffff;
  return ends.find((end) => end > PART_LENGTH / 2) ?? PART_LENGTH - Number(splitsPair);
}

async function* readParts(file: TextFile): AsyncGenerator<RawRow> {
  let [line, pending] = [1, ''];
  function* take(length: number): Generator<RawRow> {
    const text = pending.slice(0, length).replace(/\r\n?/g, '\n');
    pending = pending.slice(length);
    const message = file.damageIn(text);
    if (message) yield { line: line + text.slice(0, text.indexOf('\uFFFD')).split('\n').length - 1, message };
    else if (text.trim()) yield { line, names: COLUMNS, values: [text] };
    line += text.split('\n').length - 1;
  }
  for await (const piece of file.pieces()) {
    pending += piece;
    if (pending.length > PART_LENGTH) yield* take(partEnd(pending));
  }
  yield* take(pending.length);
}

/** A document is one row, with its white space as it is. A long one is several. */
export const openProse = (text: TextFile): DataFile => ({
  format: 'text',
  encoding: () => text.encoding,
  columns: COLUMNS,
  rows: () => readParts(text),
});
