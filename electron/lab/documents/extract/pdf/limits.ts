export const MAX_PDF_BYTES = 500e6;
export const MAX_PDF_PAGES = 10_000;
/** Of a picture, in a PDF or on its own. A3 at 600 dpi has 70 million. */
export const MAX_PIXELS = 100e6;
export const MAX_PICTURE_BYTES = 200e6;

/** By how much memory may grow while a page's text is unpacked, and during any other step, such as drawing it. */
export const MAX_PAGE_TEXT_BYTES = 300e6;
export const MAX_STEP_BYTES = 1.5e9;
export const MAX_STEP_SECONDS = 120;

/** OCR sees no more pixels than A4 has at 300 dpi, and no side longer than Tesseract allows. */
export const scaleForOcr = (width: number, height: number, wanted: number): number =>
  Math.min(wanted, Math.sqrt(9e6 / (width * height)), 30_000 / Math.max(width, height));
