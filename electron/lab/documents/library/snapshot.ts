// A corpus in one file, so that work on it can go on whatever becomes of the documents.
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { readLines } from '../../datasets/text-stream.ts';
import { jsonLine } from '../../json.ts';
import { writeAtomically } from '../../workspace/files.ts';
import { ExtractedText, type Corpus, type SourceDocument } from '../document.ts';
import { Version } from './text-cache.ts';

const Kept = ExtractedText.extend({ file: z.string(), name: z.string(), version: Version });

export async function writeSnapshot(file: string, { documents }: Corpus): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for (const document of documents) yield await setImmediate(jsonLine(document));
  }
  await writeAtomically(file, lines());
}

export async function readSnapshot(file: string): Promise<Corpus> {
  const documents: SourceDocument[] = [];
  for await (const { text } of readLines(file, Infinity)) documents.push(Kept.parse(JSON.parse(text)));
  return { documents, unreadFiles: [] };
}
