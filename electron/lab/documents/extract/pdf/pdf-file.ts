import { readFile, stat } from 'node:fs/promises';
import { getDocument, VerbosityLevel, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { describeFailure } from '../../../errors.ts';
import { counted, formatBytes } from '../../../wording.ts';
import { MAX_PDF_BYTES, MAX_PDF_PAGES, MAX_PIXELS } from './limits.ts';
import { packageFile } from './package-file.ts';
import { OverLimit, Parser } from './parser.ts';

const dataFolder = (name: string): string => `${packageFile('pdfjs-dist', name)}/`;

const SETTINGS = {
  cMapUrl: dataFolder('cmaps'),
  standardFontDataUrl: dataFolder('standard_fonts'),
  wasmUrl: dataFolder('wasm'),
  isEvalSupported: false,
  maxImageSize: MAX_PIXELS,
  verbosity: VerbosityLevel.ERRORS,
};

function inspect(bytes: Buffer) {
  const end = bytes.lastIndexOf('%%EOF');
  return {
    isEmpty: bytes.length === 0,
    isPdf: bytes.subarray(0, 1024).includes('%PDF-'),
    isCutShort: end < 0 || bytes.includes(' obj', end),
  };
}

function whyUnopened(error: unknown, { isEmpty, isPdf, isCutShort }: ReturnType<typeof inspect>): string {
  if (error instanceof OverLimit) return `${error.message}; split it, or print it to a new PDF`;
  if (error instanceof Error && error.name === 'PasswordException')
    return 'is locked with a password; open it in a PDF viewer and save a copy without one';
  if (/encryption|crypto/i.test(describeFailure(error)))
    return 'is locked by a certificate or by rights management; save a copy without that';
  if (isEmpty) return 'is empty; download or export it again';
  if (!isPdf) return 'is not a PDF, though it is named as one; check what it holds';
  return `is ${isCutShort ? 'cut short' : 'damaged'}, and cannot be opened; download or export it again`;
}

async function load(file: string, signal: AbortSignal) {
  const { size } = await stat(file);
  if (size > MAX_PDF_BYTES)
    throw new Error(`${file} has ${formatBytes(size)}, over a PDF's limit of ${formatBytes(MAX_PDF_BYTES)}; split it.`);
  const bytes = await readFile(file, { signal });
  const [signs, parser] = [inspect(bytes), Parser.take()];
  try {
    // Copied, since pdf.js takes the buffer away and Node may share a small one.
    const task = getDocument({ ...SETTINGS, data: new Uint8Array(bytes), worker: parser.worker });
    return { parser, document: await parser.step(() => task.promise, signal), isCutShort: signs.isCutShort };
  } catch (error) {
    parser.end();
    signal.throwIfAborted();
    throw new Error(`${file} ${whyUnopened(error, signs)}.`, { cause: error });
  }
}

/** An open PDF, which opens itself again after a page that ended its parser. */
export class PdfFile implements AsyncDisposable {
  readonly #file: string;
  readonly #signal: AbortSignal;
  #loaded: Awaited<ReturnType<typeof load>>;

  static async open(file: string, signal: AbortSignal): Promise<PdfFile> {
    const pdf = new PdfFile(file, signal, await load(file, signal));
    if (pdf.pageCount <= MAX_PDF_PAGES) return pdf;
    await pdf[Symbol.asyncDispose]();
    const limit = MAX_PDF_PAGES.toLocaleString('en');
    throw new Error(`${file} has ${counted(pdf.pageCount, 'page')}, over the limit of ${limit}; split it.`);
  }

  private constructor(file: string, signal: AbortSignal, loaded: Awaited<ReturnType<typeof load>>) {
    [this.#file, this.#signal, this.#loaded] = [file, signal, loaded];
  }

  get pageCount(): number {
    return this.#loaded.document.numPages;
  }

  get isCutShort(): boolean {
    return this.#loaded.isCutShort;
  }

  /** Works on the document within the parser's limits, and gives what pdf.js complained of meanwhile. */
  async use<T>(
    work: (document: PDFDocumentProxy) => Promise<T>,
    maxBytes?: number,
  ): Promise<{ result: T; warnings: string[] }> {
    if (!this.#loaded.parser.isAlive) this.#loaded = await load(this.#file, this.#signal);
    const { parser, document } = this.#loaded;
    parser.takeWarnings();
    return { result: await parser.step(() => work(document), this.#signal, maxBytes), warnings: parser.takeWarnings() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { parser, document } = this.#loaded;
    if (!parser.isAlive) return;
    await parser
      .step(() => document.destroy(), this.#signal)
      .then(
        () => Parser.giveBack(parser),
        () => parser.end(),
      );
  }
}
