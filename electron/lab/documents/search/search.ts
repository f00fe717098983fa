import { at } from '../../../../native/numbers.ts';
import type { Compute } from '../../devices/compute.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus, Span } from '../document.ts';
import { loadCorpus, type CorpusRef } from '../library/corpus.ts';
import { bm25 } from './bm25.ts';
import { queryTerms, termReader } from './terms.ts';
import { buildIndex, indexOf, type WordIndex } from './word-index.ts';

async function wordIndexes(workspace: Workspace, { documents }: Corpus, context: JobContext): Promise<WordIndex[]> {
  const [termsOf, progress] = [termReader(), progressReporter(context, 'Indexing', documents.length)];
  const indexes: WordIndex[] = [];
  for (const document of documents) {
    context.signal.throwIfAborted();
    indexes.push(
      await indexOf(workspace, document, () => {
        progress(indexes.length);
        return buildIndex(document, termsOf);
      }),
    );
  }
  return indexes;
}

/** The passages that match at all, the best first. */
export async function searchCorpus(
  workspace: Workspace,
  corpus: Corpus,
  query: string,
  { limit }: { limit: number; compute: Compute },
  context: JobContext,
): Promise<(Span & { score: number })[]> {
  const [indexes, termsOf] = [await wordIndexes(workspace, corpus, context), termReader()];
  const names = corpus.documents.map(({ name }) => new Set(termsOf(name.replace(/\.\w+$/, ''))));
  return bm25(indexes, names, queryTerms(query))
    .slice(0, limit)
    .map(({ document, passage, score }) => {
      const { starts, ends } = at(indexes, document);
      return { document, start: at(starts, passage), end: at(ends, passage), score };
    });
}

export async function indexCorpus({ workspace, ref }: { workspace: Workspace; ref: CorpusRef }, context: JobContext) {
  const indexes = await wordIndexes(workspace, await loadCorpus(workspace, ref), context);
  return { passages: indexes.reduce((count, { starts }) => count + starts.length, 0) };
}
