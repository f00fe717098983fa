// Tesseract, in WebAssembly, with the data that the app carries.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { Worker as Thread } from 'node:worker_threads';
import { gunzipSync } from 'node:zlib';
import type { Line, Worker } from 'tesseract.js';
import { either } from '../../../jobs/signals.ts';
import { packageFile } from '../pdf/package-file.ts';
import type { Grey } from './grey.ts';

export const LANGUAGES = ['eng', 'chi_sim'] as const;
export type Language = (typeof LANGUAGES)[number];

/** A threshold for each part of the picture, which keeps pale print and what lies in a shadow. */
const SAUVOLA = '2';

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
  await worker.setParameters({
    tessedit_pageseg_mode: PSM.AUTO,
    thresholding_method: SAUVOLA,
    debug_file: '/dev/null',
  });
  return worker;
}

/** They outlive a file, since starting one takes seconds, and do not keep the process alive. */
const workers = new Map<Language, Worker>();

/** One picture at a time. */
export async function recognise(
  { width, height, pixels }: Grey,
  language: Language,
  signal: AbortSignal,
): Promise<Line[]> {
  const worker = workers.get(language) ?? (await start(language));
  workers.set(language, worker);
  const thread = (worker as Worker & { worker: Thread }).worker;
  const finished = new AbortController();
  thread.ref();
  try {
    // Rejects when the thread fails or the job is stopped, of which tesseract.js learns nothing.
    const ended = once(thread, 'exit', { signal: either(signal, finished.signal) });
    const picture = Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]);
    const result = await Promise.race([worker.recognize(picture, {}, { text: false, blocks: true }), ended]);
    if (!('data' in result)) throw new Error('OCR ended before its time; try again.');
    return (result.data.blocks ?? []).flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines));
  } catch (error) {
    workers.delete(language);
    await worker.terminate();
    throw error;
  } finally {
    finished.abort();
    thread.unref();
  }
}
