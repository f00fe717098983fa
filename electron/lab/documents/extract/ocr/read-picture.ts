import path from 'node:path';
import type { JobContext } from '../../../jobs/events.ts';
import type { ExtractedText } from '../../document.ts';
import { compose } from '../pdf/layout/compose.ts';
import type { Page } from '../pdf/layout/page.ts';
import { scaleForOcr } from '../pdf/limits.ts';
import { greyOf } from './grey.ts';
import { keptPage } from './kept-pages.ts';
import { drawPicture, openPicture } from './picture-file.ts';
import { Recogniser } from './recogniser.ts';

export const pictureAsPage = (file: string, { signal, report }: JobContext, keepIn?: string): Promise<Page> =>
  keptPage(keepIn, 1, async () => {
    const image = await openPicture(file);
    report({ kind: 'progress', label: `Recognising the text of ${path.basename(file)}` });
    // A screen's letters are too small for OCR as they are.
    const scale = scaleForOcr(image.width, image.height, Math.max(image.width, image.height) < 2000 ? 2 : 1);
    return new Recogniser().read(greyOf(drawPicture(image, scale)), signal);
  });

/** A PNG or JPEG file, as one page. `keepIn` is the folder of this version of the file, as for `readPdf`. */
export async function readPicture(file: string, context: JobContext, keepIn?: string): Promise<ExtractedText> {
  return compose([await pictureAsPage(file, context, keepIn)]);
}
