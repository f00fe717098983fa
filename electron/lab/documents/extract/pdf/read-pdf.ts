import path from 'node:path';
import { progressReporter, type JobContext } from '../../../jobs/events.ts';
import type { ExtractedText } from '../../document.ts';
import { Recogniser } from '../ocr/recogniser.ts';
import { compose } from './layout/compose.ts';
import type { Page } from './layout/page.ts';
import { outlineOf } from './outline.ts';
import { PdfFile } from './pdf-file.ts';
import { readPage } from './read-page.ts';

/**
 * Give the folder of this version of the file (`versionFolder`) as `keepIn`: what OCR finds is kept there, so that a
 * stopped read resumes, and a citation's page is highlighted at once.
 */
export async function readPdf(file: string, context: JobContext, keepIn?: string): Promise<ExtractedText> {
  const { signal, report } = context;
  await using pdf = await PdfFile.open(file, signal);
  await using recogniser = new Recogniser();
  const [name, total] = [path.basename(file), pdf.pageCount];
  const progress = progressReporter(context, `Reading the pages of ${name}`, total);
  const onOcr = (page: number): void =>
    report({ kind: 'progress', label: `Recognising the text of ${name}`, done: page - 1, total });
  const pages: Page[] = [];
  while (pages.length < total) {
    pages.push(await readPage({ pdf, recogniser, signal, keepIn, onOcr }, pages.length + 1));
    progress(pages.length);
  }
  const outline = await pdf.use(outlineOf).catch(() => undefined);
  signal.throwIfAborted();
  const text = compose(pages, outline?.result);
  if (pdf.isCutShort) text.unread.push({ reason: 'The file is cut short, so its end may be missing.' });
  return text;
}
