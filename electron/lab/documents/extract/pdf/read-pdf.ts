import path from 'node:path';
import type { PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { z } from 'zod';
import { progressReporter, type JobContext } from '../../../jobs/events.ts';
import type { ExtractedText } from '../../document.ts';
import { Recogniser } from '../ocr/recogniser.ts';
import { compose } from './layout/compose.ts';
import type { Page } from './layout/page.ts';
import { outlineOf } from './outline.ts';
import { PdfFile } from './pdf-file.ts';
import { readPage } from './read-page.ts';
import { pagesWithFields } from './text-layer.ts';

const XfaOnly = z.object({ IsXFAPresent: z.literal(true), IsAcroFormPresent: z.literal(false) });

/** Its one page only asks for another viewer. */
const isXfaForm = async (document: PDFDocumentProxy): Promise<boolean> =>
  document.numPages === 1 && XfaOnly.safeParse((await document.getMetadata()).info).success;

/**
 * Give the folder of this version of the file (`versionFolder`) as `keepIn`: what OCR finds is kept there, so that a
 * stopped read resumes, and a citation's page is highlighted at once.
 */
export async function readPdf(file: string, context: JobContext, keepIn?: string): Promise<ExtractedText> {
  const { signal, report } = context;
  await using pdf = await PdfFile.open(file, signal);
  const recogniser = new Recogniser();
  const optional = <T>(part: (document: PDFDocumentProxy) => Promise<T>): Promise<T | undefined> =>
    pdf.use(part).then(
      ({ result }) => result,
      () => {
        signal.throwIfAborted();
        return undefined;
      },
    );
  if (await optional(isXfaForm))
    throw new Error(`${file} is an XFA form, which only Adobe Reader shows; print it from there to a new PDF.`);
  const [name, total] = [path.basename(file), pdf.pageCount];
  const progress = progressReporter(context, `Reading the pages of ${name}`, total);
  const onOcr = (page: number): void =>
    report({ kind: 'progress', label: `Recognising the text of ${name}`, done: page - 1, total });
  const filledPages = await optional(pagesWithFields);
  const pages: Page[] = [];
  while (pages.length < total) {
    pages.push(await readPage({ pdf, recogniser, signal, keepIn, filledPages, onOcr }, pages.length + 1));
    progress(pages.length);
  }
  const text = compose(pages, await optional(outlineOf));
  if (pdf.isCutShort) text.unread.push({ reason: 'The file is cut short, so its end may be missing.' });
  return text;
}
