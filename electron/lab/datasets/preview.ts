import { z } from 'zod';
import { ColumnOptions } from './example.ts';
import { layoutOf, placesOf, type Layout } from './layout.ts';
import { openData } from './open-data.ts';
import { shortened, type DataFile } from './raw-rows.ts';
import { RowLayouts } from './row-layouts.ts';
import { sampleRows, suggestColumns, textUnder, type Sample } from './suggest-columns.ts';

const SHOWN_ROWS = 20;
const SHOWN_LENGTH = 300;

export const PreviewRequest = z.strictObject({
  data: z.string().min(1),
  ...ColumnOptions.pick({ sheet: true, encoding: true }).shape,
});
export type PreviewRequest = z.infer<typeof PreviewRequest>;

export interface DataPreview {
  readonly format: DataFile['format'];
  readonly bytes: number;
  readonly encoding?: string;
  readonly sheets?: string[];
  readonly sheet?: string;
  readonly columns: string[];
  readonly rows: { readonly line: number; readonly cells: string[] }[];
  readonly shape: Layout['kind'] | 'unknown';
  /** Options that read the file as its names alone would; where they say nothing, a suggestion from its cells. */
  readonly guess: ColumnOptions;
  /** The columns that make up the prompt and the answer, whether or not `guess` names them. */
  readonly promptColumns: string[];
  readonly answerColumn?: string;
}

type Understanding = Pick<DataPreview, 'shape' | 'guess' | 'promptColumns' | 'answerColumn'>;

function suggested(sample: Sample): Understanding {
  const guess = suggestColumns(sample);
  const prompt = guess.promptColumn ?? guess.contentColumn;
  return { shape: 'unknown', guess, promptColumns: prompt ? [prompt] : [], answerColumn: guess.answerColumn };
}

function understand(file: DataFile, sample: Sample): Understanding {
  const layouts = new RowLayouts({});
  const rows = sample.rows.length > 0 ? sample.rows : [{ line: 0, names: sample.columns, values: [] }];
  const readings = rows.flatMap((row) => {
    const layout = layouts.of(row);
    if (typeof layout === 'string') return [];
    const namesAt = (places: number[]): string[] => places.map((place) => row.names[place] ?? '');
    const { prompt, answer } = placesOf(layout);
    const grouping = layout.kind === 'grouped' ? namesAt([layout.conversation, layout.role, layout.content]) : [];
    return [{ shape: layout.kind, prompt: namesAt(prompt), answer: namesAt(answer), grouping }];
  });
  const [fullest] = readings.toSorted((a, b) => b.prompt.length - a.prompt.length);
  if (!fullest) return suggested(sample);

  const { shape, prompt, answer, grouping } = fullest;
  // Naming a column binds every row, so it must be known that no row goes by other names.
  const byColumns = file.columns && layoutOf(file.columns, {});
  const isUniform = byColumns
    ? typeof byColumns !== 'string' && byColumns.kind === shape
    : sample.isWhole && readings.every((reading) => JSON.stringify(reading) === JSON.stringify(fullest));
  const [conversationColumn, roleColumn, contentColumn] = grouping;
  const [answerColumn] = answer;
  const guesses: Partial<Record<Layout['kind'], ColumnOptions>> = {
    grouped: { conversationColumn, roleColumn, contentColumn },
    pair: prompt.length > 1 ? { answerColumn } : { promptColumn: prompt[0], answerColumn },
  };
  return { shape, guess: (isUniform && guesses[shape]) || {}, promptColumns: prompt, answerColumn };
}

/** Reads only the start of the file, and shows it even where no column can be guessed. */
export async function previewData(request: PreviewRequest): Promise<DataPreview> {
  const file = await openData(request);
  const sample = await sampleRows(file);
  const { format, bytes, sheets, sheet } = file;
  const { columns } = sample;
  const rows = sample.rows.slice(0, SHOWN_ROWS).map((row) => ({
    line: row.line,
    cells: columns.map((name) => shortened(textUnder(row, name), SHOWN_LENGTH)),
  }));
  const understanding = understand(file, sample);
  const guess = {
    ...understanding.guess,
    ...((request.sheet !== undefined || (sheets?.length ?? 0) > 1) && sheet !== undefined && { sheet }),
    ...(request.encoding !== undefined && { encoding: request.encoding }),
  };
  return { format, bytes, encoding: file.encoding?.(), sheets, sheet, columns, rows, ...understanding, guess };
}
