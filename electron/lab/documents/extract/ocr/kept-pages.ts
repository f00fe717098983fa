import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from '../../../errors.ts';
import { parseJson } from '../../../json.ts';
import { writeAtomically } from '../../../workspace/files.ts';
import { Page } from '../pdf/layout/page.ts';

/** Keeps what OCR found, so that a stopped read goes on where it was and a highlight needs no second one. */
export async function keptPage(folder: string | undefined, number: number, read: () => Promise<Page>): Promise<Page> {
  if (folder === undefined) return read();
  const file = path.join(folder, `page-${number}.json`);
  const kept = Page.safeParse(parseJson(await unlessMissing(readFile(file, 'utf8'), ''))).data;
  if (kept) return kept;
  const page = await read();
  const rounded = (_: string, value: unknown) => (typeof value === 'number' ? Number(value.toPrecision(6)) : value);
  await writeAtomically(file, JSON.stringify(page, rounded));
  return page;
}
