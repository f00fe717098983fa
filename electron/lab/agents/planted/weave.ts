// Copies of documents, with sentences put in between their own.
import path from 'node:path';
import { at, sum } from '../../../../native/numbers.ts';
import { shuffled, type Random } from '../../../../native/random.ts';
import { keyOf } from '../../documents/asking/reading-cache.ts';
import type { Corpus, SourceDocument } from '../../documents/document.ts';
import { plainText } from '../../documents/extract/blocks.ts';
import { sentencesOf } from '../../documents/passages.ts';

/** As plain text files of this folder. The sentences are shuffled, and spread evenly over all the text. */
export function weave({ documents }: Corpus, sentences: readonly string[], folder: string, random: Random): Corpus {
  const planted = shuffled(sentences, random);
  const total = sum(documents.map(({ text }) => text.length));
  let [before, done] = [0, 0];
  const copies = documents.map(({ text, name: original }, index): SourceDocument => {
    const parts: string[] = [];
    let from = 0;
    for (const end of [...sentencesOf(text).map((sentence) => sentence.end), text.length]) {
      const due = Math.floor((planted.length * (before + end)) / total);
      if (due === done) continue;
      // A paragraph of its own, since it would run together with a heading or a table's row.
      parts.push(text.slice(from, end).trim());
      while (done < due) parts.push(at(planted, done++));
      from = end;
    }
    before += text.length;
    const woven = [...parts, text.slice(from).trim()].filter(Boolean).join('\n\n');
    const stem = path.parse(original).name.replace(/[^\p{L}\p{N}._-]+/gu, '-');
    const name = `${index + 1}-${stem.slice(0, 60)}.txt`;
    return { ...plainText(woven), file: path.join(folder, name), name, version: keyOf(woven) };
  });
  return { documents: copies, unreadFiles: [] };
}
