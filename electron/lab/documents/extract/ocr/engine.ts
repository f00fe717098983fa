// Tesseract, in WebAssembly, with the data that the app carries.
import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import type { Line, Worker } from 'tesseract.js';
import { packageFile } from '../pdf/package-file.ts';
import type { Grey } from './grey.ts';

export const LANGUAGES = ['eng', 'chi_sim'] as const;
export type Language = (typeof LANGUAGES)[number];

const dataFolder = (language: Language): string => packageFile(`@tesseract.js-data/${language}`, '4.0.0_best_int');

async function start(language: Language): Promise<Worker> {
  const { createWorker, OEM, PSM } = (await import('tesseract.js')).default;
  const worker = await new Promise<Worker>((resolve, reject) => {
    // Without a folder it downloads the data, and without a handler it ends the process on a failure.
    const errorHandler = (reason: unknown) => reject(new Error(`OCR could not start (${String(reason)}).`));
    const options = { langPath: dataFolder(language), cacheMethod: 'none', errorHandler };
    createWorker(language, OEM.LSTM_ONLY, options, 'tessedit_load_sublangs ~').then(resolve, errorHandler);
  });
  if (language !== 'eng') {
    // Every script is mixed with English, whose data lies in another folder.
    const english = gunzipSync(await readFile(`${dataFolder('eng')}/eng.traineddata.gz`));
    await worker.FS('writeFile', ['eng.traineddata', english]);
    await worker.reinitialize(language, OEM.LSTM_ONLY, 'tessedit_load_sublangs eng');
  }
  await worker.setParameters({ tessedit_pageseg_mode: PSM.AUTO, debug_file: '/dev/null' });
  return worker;
}

/** Starts a language's thread when it is first asked for. */
export class Engine implements AsyncDisposable {
  readonly #workers = new Map<Language, Worker>();

  async read({ width, height, pixels }: Grey, language: Language, signal: AbortSignal): Promise<Line[]> {
    const worker = this.#workers.get(language) ?? (await start(language));
    this.#workers.set(language, worker);
    signal.throwIfAborted();
    const picture = Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]);
    let stop = (): void => undefined;
    try {
      const { data } = await new Promise<Awaited<ReturnType<Worker['recognize']>>>((resolve, reject) => {
        stop = () => reject(signal.reason as Error);
        signal.addEventListener('abort', stop);
        worker.recognize(picture, {}, { text: false, blocks: true }).then(resolve, reject);
      });
      return (data.blocks ?? []).flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines));
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw error;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const worker of this.#workers.values()) await worker.terminate();
    this.#workers.clear();
  }
}
