import { access, constants } from 'node:fs/promises';
import path from 'node:path';
import { readBytes } from '../../datasets/text-stream.ts';
import { UsageError } from '../../errors.ts';
import { statOf } from '../../workspace/files.ts';
import { csvLine } from '../../wording.ts';
import type { Answer } from './answer.ts';

/** A spreadsheet would run a cell that begins like a formula. */
const asText = (cell: string): string => (/^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(cell) ? `'${cell}` : cell);

/** One line for each file, item or citation. The byte order mark makes Excel read it as UTF-8. */
export function answerCsv({ answer, rows, items, citations }: Answer): string {
  const sources = (places: readonly number[]) => {
    const cited = places.flatMap((place) => citations[place] ?? []);
    return {
      files: [...new Set(cited.map(({ name }) => name))].join('; '),
      cells: [cited.map(({ quote }) => quote).join('\n'), cited.flatMap(({ page }) => page ?? []).join('; ')],
    };
  };
  const lines = rows
    ? [
        ['file', 'status', 'answer', 'quotation', 'page'],
        ...rows.map((row) => [row.name, row.status, row.answer, ...sources(row.citations).cells]),
      ]
    : [
        ['file', 'answer', 'quotation', 'page'],
        ...(items ?? [{ text: answer, citations: [...citations.keys()] }]).map((item) => {
          const { files, cells } = sources(item.citations);
          return [files, item.text, ...cells];
        }),
        // The count or total, and whether the list is partial.
        ...(items ? [['', answer.replace(/:\n- .*?(?:\n\n|$)/s, '. ').trim(), '', '']] : []),
      ];
  return `\uFEFF${lines.map((cells) => `${csvLine(cells.map(asText))}\r\n`).join('')}`;
}

/** For before an hour of reading. Only an earlier answer may be replaced, since any other file could be a document. */
export async function expectRoomForCsv(file: string): Promise<void> {
  if (!/\.csv$/i.test(file)) throw new UsageError('--out must name a .csv file.');
  await access(path.dirname(path.resolve(file)), constants.W_OK);
  if (!(await statOf(file))) return;
  if (!/^\uFEFFfile,(?:status,)?answer,quotation,page\r\n/.test((await readBytes(file, 0, 64)).toString()))
    throw new UsageError(`${file} exists and is not an earlier answer; give --out another name.`);
}
