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
      ];
  return `\uFEFF${lines.map((cells) => `${csvLine(cells.map(asText))}\r\n`).join('')}`;
}
