import { z } from 'zod';
import { ColumnOptions, type DataSource } from './example.ts';
import { fieldKey } from './raw-rows.ts';
import { previewData } from './preview.ts';

export const HeldOutOptions = z.object({
  /** A second file, whose prompts should not be in the first. */
  heldOut: z.string().min(1).optional(),
  heldOutSheet: ColumnOptions.shape.sheet,
});

/** It is read as the data is, but by its own sheets, and by its own names where it lacks the data's columns. */
export async function heldOutSource(
  source: DataSource & z.infer<typeof HeldOutOptions>,
): Promise<DataSource | undefined> {
  const { heldOutSheet: sheet, encoding, heldOut: data = sheet && source.data } = source;
  if (!data) return undefined;
  const own = await previewData({ data, sheet, encoding });
  const keys = own.columns.map(fieldKey);
  const ifThere = (column?: string) => (column !== undefined && keys.includes(fieldKey(column)) ? column : undefined);
  const { promptColumn, answerColumn } = source;
  return { ...source, data, sheet, promptColumn: ifThere(promptColumn), answerColumn: ifThere(answerColumn) };
}
