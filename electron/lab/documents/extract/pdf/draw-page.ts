import { createCanvas, type Canvas } from '@napi-rs/canvas';
import { OPS, type PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';

/** `scaleFor` gives the picture's pixels for each of the page's points. */
export async function drawPage(
  page: PDFPageProxy,
  scaleFor: (width: number, height: number) => number,
): Promise<Canvas> {
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: scaleFor(width, height) });
  const canvas = createCanvas(Math.ceil(viewport.width), Math.ceil(viewport.height));
  // pdf.js names the browser's type, although this is the canvas that it uses under Node.
  await page.render({ canvas: canvas as never, viewport }).promise;
  return canvas;
}

const PAINTS_NOTHING = [OPS.save, OPS.restore, OPS.transform, OPS.dependency];

export const drawsNothing = async (page: PDFPageProxy): Promise<boolean> =>
  (await page.getOperatorList()).fnArray.every((operation) => PAINTS_NOTHING.includes(operation));

const PAINTS_PICTURE = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];

/** How much of a page its pictures cover, counting those that overlap twice. */
export async function pictureShare(page: PDFPageProxy): Promise<number> {
  const { fnArray, argsArray } = await page.getOperatorList();
  const magnification = (matrix: unknown): number => {
    const [a = 1, b = 0, c = 0, d = 1] = (matrix ?? []) as number[];
    return Math.abs(a * d - b * c);
  };
  const saved: number[] = [];
  // A picture fills the unit square of the space in which it is painted.
  let [unit, area] = [page.userUnit ** 2, 0];
  for (const [index, operation] of fnArray.entries()) {
    const operands = argsArray[index] as unknown[];
    if (operation === OPS.save || operation === OPS.paintFormXObjectBegin) saved.push(unit);
    if (operation === OPS.restore || operation === OPS.paintFormXObjectEnd) unit = saved.pop() ?? unit;
    if (operation === OPS.transform) unit *= magnification(operands);
    if (operation === OPS.paintFormXObjectBegin) unit *= magnification(operands[0]);
    if (PAINTS_PICTURE.includes(operation)) area += unit;
  }
  const { width, height } = page.getViewport({ scale: 1 });
  return area / (width * height);
}
