import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { Canvas } from '@napi-rs/canvas';
import { UsageError } from '../../../errors.ts';
import type { JobContext } from '../../../jobs/events.ts';
import { readBytes } from '../../../datasets/text-stream.ts';
import { counted } from '../../../wording.ts';
import { statOf } from '../../../workspace/files.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { keptText, textFile, versionFolder, versionOf } from '../../library/text-cache.ts';

import { drawPicture, openPicture } from '../ocr/picture-file.ts';
import { pictureAsPage } from '../ocr/read-picture.ts';
import { Recogniser } from '../ocr/recogniser.ts';
import { drawPage } from './draw-page.ts';
import { highlight } from './layout/highlight.ts';
import type { Page } from './layout/page.ts';
import type { PagePicture, PictureRequest } from './page-picture.ts';
import { PdfFile } from './pdf-file.ts';
import { readPage } from './read-page.ts';

/** Sharp at a reading width on a dense screen. */
const LONGER_SIDE = 2000;
const scaleFor = (width: number, height: number): number => LONGER_SIDE / Math.max(width, height);

type Shown = <T>(
  request: { file: string; page: number; keepIn: string },
  context: JobContext,
  use: (canvas: Canvas, read: () => Promise<Page>) => Promise<T>,
) => Promise<T>;

function expectPage(file: string, page: number, count: number): void {
  if (page > count) throw new UsageError(`${file} has ${counted(count, 'page')}, so there is no page ${page}.`);
}

const withPdfPage: Shown = async ({ file, page, keepIn }, { signal }, use) => {
  await using pdf = await PdfFile.open(file, signal);

  expectPage(file, page, pdf.pageCount);
  const { result } = await pdf
    .use(async (document) => drawPage(await document.getPage(page), scaleFor))
    .catch((error: unknown) => {
      throw new Error(`Page ${page} of ${file} is damaged or too large, and cannot be shown.`, { cause: error });
    });
  return await use(result, () => readPage({ pdf, recogniser: new Recogniser(), signal, keepIn }, page));
};

const withPicture: Shown = async ({ file, page, keepIn }, context, use) => {
  expectPage(file, page, 1);
  const image = await openPicture(file);
  const canvas = drawPicture(image, Math.min(1, scaleFor(image.width, image.height)));
  return use(canvas, () => pictureAsPage(file, context, keepIn));
};

export async function drawCitedPage(
  { workspace, version, page, start, end, ...request }: PictureRequest & { workspace: Workspace },
  context: JobContext,
): Promise<PagePicture> {
  const file = path.resolve(request.file);
  const kept = await keptText(workspace, version);
  if (kept?.pages.length === 0)
    throw new UsageError(`${file} is neither a PDF nor a picture, so it has no pages to show.`);
  // A version also depends on the encoding that a library names, so the dates come first.
  const isOlderThanText = (await stat(file)).ctimeMs < ((await statOf(textFile(workspace, version)))?.mtimeMs ?? 0);
  if (!isOlderThanText && (await versionOf(file, undefined, context.signal)) !== version)
    throw new Error(`${file} has changed since it was read, so its pages may differ; ask again to see them.`);
  const show = (await readBytes(file, 0, 1024)).includes('%PDF-') ? withPdfPage : withPicture;
  return show({ file, page, keepIn: versionFolder(workspace, version) }, context, async (canvas, read) => {
    const from = kept?.pages[page - 1] ?? 0;
    const text = kept?.text.slice(from, kept.pages[page]) ?? '';
    const passage = { start: Math.max(0, (start ?? Infinity) - from), end: Math.min(text.length, (end ?? 0) - from) };
    const boxes = passage.start < passage.end ? highlight(await read(), text, passage) : [];
    const image = `data:image/jpeg;base64,${(await canvas.encode('jpeg', 88)).toString('base64')}`;
    return { image, width: canvas.width, height: canvas.height, boxes };
  });
}
