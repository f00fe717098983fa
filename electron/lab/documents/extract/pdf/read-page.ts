// Takes a page's text from its text layer, from OCR, or from both, and says what could not be read.
import type { PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { greyOf } from '../ocr/grey.ts';
import { keptPage } from '../ocr/kept-pages.ts';
import type { Recogniser } from '../ocr/recogniser.ts';
import { drawPage, drawsNothing, pictureShare } from './draw-page.ts';
import { agree, isDoubtful, isGarbled } from './garbled.ts';
import { sum } from './layout/numbers.ts';
import { boxOf, type Page, type Run } from './layout/page.ts';
import { MAX_PAGE_TEXT_BYTES, MAX_PIXELS, scaleForOcr } from './limits.ts';
import { OverLimit } from './parser.ts';
import type { PdfFile } from './pdf-file.ts';
import { textLayerOf } from './text-layer.ts';

const OCR_DPI = 250;
/** A stamp, a header or a scanner's credit on a scan has fewer characters. */
const LITTLE_TEXT = 400;
/** Shares of the page. */
const [LARGE_PICTURE, WHOLE_PAGE] = [0.3, 0.7];

const LOST_CONTENT =
  /(getTextContent|getOperatorList) - ignoring (errors|XObject)|ignoring sub-stream|Invalid stream|Unable to decode image/;

function lossIn(warnings: readonly string[]): string | undefined {
  if (warnings.some((warning) => warning.includes('exceeded maximum allowed size')))
    return `It holds a picture over the limit of ${MAX_PIXELS / 1e6} million pixels.`;
  return warnings.some((warning) => LOST_CONTENT.test(warning)) ? 'Some or all of it is damaged.' : undefined;
}

function resized({ runs, ...page }: Page, { width, height }: Page): Page {
  const scale = width / page.width;
  const resize = (run: Run) => ({
    x: run.x * scale,
    y: run.y * scale,
    width: run.width * scale,
    size: run.size * scale,
  });
  return { ...page, width, height, runs: runs.map((run) => ({ ...run, ...resize(run) })) };
}

/** The text layer is exact, so OCR only adds what lies beside it. */
function combine(layer: Page, seen: Page): Page {
  if (isGarbled(layer.runs)) {
    const unread = 'Its fonts do not say which characters they show, and none could be recognised.';
    return seen.runs.length > 0 ? seen : { ...seen, unread };
  }
  if (isDoubtful(layer.runs)) return seen.unread || agree(layer.runs, seen.runs) ? layer : seen;
  const taken = layer.runs.map(boxOf);
  const added = seen.runs.filter((run) => {
    const box = boxOf(run);
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    return !taken.some((it) => x >= it.x && x <= it.x + it.width && y >= it.y && y <= it.y + it.height);
  });
  return { ...seen, runs: [...added, ...layer.runs], scanned: added.length > 0 };
}

export interface PageReading {
  readonly pdf: PdfFile;
  readonly recogniser: Recogniser;
  readonly signal: AbortSignal;
  readonly keepIn: string | undefined;
  /** If they are known. */
  readonly filledPages?: ReadonlySet<number>;
  readonly onOcr?: (page: number) => void;
}

class BrokenPage extends Error {}

async function read(
  { pdf, recogniser, signal, keepIn, filledPages, onOcr }: PageReading,
  number: number,
): Promise<Page> {
  let loss: string | undefined;
  const onPage = async <T>(work: (page: PDFPageProxy) => Promise<T>, maxBytes?: number): Promise<T> => {
    const { result, warnings } = await pdf
      .use(async (document) => {
        const page = await document.getPage(number);
        return work(page).finally(() => page.cleanup());
      }, maxBytes)
      .catch((error: unknown) => {
        signal.throwIfAborted();
        throw new BrokenPage(error instanceof OverLimit ? `It ${error.message}.` : 'It is damaged.');
      });
    loss ??= lossIn(warnings);
    return result;
  };
  const layer = await onPage((page) => textLayerOf(page, filledPages?.has(number) ?? true), MAX_PAGE_TEXT_BYTES);
  const length = sum(layer.runs.map(({ text }) => text.length));
  if (length === 0 && (await onPage(drawsNothing))) return { ...layer, unread: loss };
  const isInDoubt = length === 0 || isGarbled(layer.runs) || isDoubtful(layer.runs);
  const pictured = !isInDoubt && length < LITTLE_TEXT ? await onPage(pictureShare).catch(() => 0) : 0;
  if (!isInDoubt && pictured < LARGE_PICTURE) return { ...layer, unread: loss };
  return keptPage(keepIn, number, async () => {
    onOcr?.(number);
    const canvas = await onPage((page) => drawPage(page, (width, height) => scaleForOcr(width, height, OCR_DPI / 72)));
    const page = combine(layer, resized(await recogniser.read(greyOf(canvas), signal), layer));
    // An illustration beside a page's own text need hold none.
    return { ...page, unread: loss ?? (isInDoubt || pictured >= WHOLE_PAGE ? page.unread : undefined) };
  });
}

/** A page that cannot be read says why, and stops no other. */
export const readPage = (reading: PageReading, number: number): Promise<Page> =>
  read(reading, number).catch((error: unknown) => {
    if (error instanceof BrokenPage) return { width: 1, height: 1, runs: [], unread: error.message };
    throw error;
  });
