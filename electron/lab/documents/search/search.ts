import { at, sum } from '../../../../native/numbers.ts';
import type { Compute } from '../../devices/compute.ts';
import { describeFailure } from '../../errors.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { embeddingModelOf, type StoredModel } from '../../models/store.ts';
import { counted } from '../../wording.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus, Span } from '../document.ts';
import { loadCorpus, type CorpusRef } from '../library/corpus.ts';
import { bm25, type Hit } from './bm25.ts';
import { fuse } from './fusion.ts';
import { Embeddings } from './meaning.ts';
import { queryTerms, termReader } from './terms.ts';
import { buildIndex, indexOf, type WordIndex } from './word-index.ts';

/** A question embeds what is missing only if that is little, such as a file that was just added, and not for long. */
const MOST_EMBEDDED_FOR_A_QUESTION = 500;
const LONGEST_WAIT = 5000;

const openEmbedder = async (model: StoredModel, compute: Compute, context: JobContext) =>
  (await import('./embedder.ts')).Embedder.open(model, compute, context);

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

async function withMeaning(
  byWords: Hit[],
  embeddings: Embeddings,
  model: StoredModel,
  query: string,
  compute: Compute,
  context: JobContext,
): Promise<Hit[]> {
  const isNearlyDone = embeddings.total - embeddings.done <= MOST_EMBEDDED_FOR_A_QUESTION;
  let hits = byWords;
  if (isNearlyDone || embeddings.done > 0) {
    await using embedder = await openEmbedder(model, compute, context);
    if (isNearlyDone) await embeddings.extend(embedder, LONGEST_WAIT, context);
    hits = fuse(byWords, await embeddings.rank(embedder, query), embeddings);
  }
  if (embeddings.done < embeddings.total) {
    const missing = `${(embeddings.total - embeddings.done).toLocaleString('en')} of ${counted(embeddings.total, 'passage')}`;
    const message = `${missing} are not embedded yet, and were searched by their words alone; in a library, "Ready for offline" (whetstone docs ready) finishes them.`;
    context.report({ kind: 'notice', message });
  }
  return hits;
}

type Found = Span & { score: number };

function wordsOf({ documents }: Corpus, indexes: readonly WordIndex[]) {
  const termsOf = termReader();
  const names = documents.map(({ name }) => new Set(termsOf(name.replace(/\.\w+$/, ''))));
  return {
    indexes,
    rank: (query: string): Hit[] => bm25(indexes, names, queryTerms(query)),
    spans: (hits: readonly Hit[], limit: number): Found[] =>
      hits.slice(0, limit).map(({ document, passage, score }) => {
        const { starts, ends } = at(indexes, document);
        return { document, start: at(starts, passage), end: at(ends, passage), score };
      }),
  };
}

/** Gives the passages that match at all, the best first. Scores compare only within one search. */
export type Searcher = (query: string, limit: number) => Promise<Found[]>;

/** It needs no workspace and loads no model, so it can run beside training. */
export function searcherByWords(corpus: Corpus): Searcher {
  const termsOf = termReader();
  const { rank, spans } = wordsOf(
    corpus,
    corpus.documents.map((document) => buildIndex(document, termsOf)),
  );
  return (query, limit) => Promise.resolve(spans(rank(query), limit));
}

/** By words, and by meaning too where there is a model for that. The indexes are read at its first search. */
export function searcherOf(workspace: Workspace, corpus: Corpus, compute: Compute, outer: JobContext): Searcher {
  let words: ReturnType<typeof wordsOf> | undefined;
  let searches = 0;
  const context: JobContext = {
    signal: outer.signal,
    report: (event) => (event.kind === 'notice' && searches > 1 ? undefined : outer.report(event)),
  };
  return async (query, limit) => {
    searches++;
    const { indexes, rank, spans } = (words ??= wordsOf(corpus, await wordIndexes(workspace, corpus, context)));
    let hits = rank(query);
    const model = await embeddingModelOf(workspace);
    try {
      const embeddings = model && (await Embeddings.open(workspace, corpus, indexes, model));
      if (model && embeddings) hits = await withMeaning(hits, embeddings, model, query, compute, context);
    } catch (error) {
      context.signal.throwIfAborted();
      context.report({ kind: 'notice', message: `The search went by words alone. ${describeFailure(error)}` });
    }
    return spans(hits, limit);
  };
}

/** Builds all that a search can use, however long that takes. */
export async function indexCorpus(
  { workspace, ref, compute }: { workspace: Workspace; ref: CorpusRef; compute: Compute },
  context: JobContext,
): Promise<{ passages: number; embeddedWith?: string }> {
  const corpus = await loadCorpus(workspace, ref);
  const [indexes, model] = [await wordIndexes(workspace, corpus, context), await embeddingModelOf(workspace)];
  const embeddings = model && (await Embeddings.open(workspace, corpus, indexes, model));
  if (model && embeddings && embeddings.done < embeddings.total) {
    await using embedder = await openEmbedder(model, compute, context);
    await embeddings.extend(embedder, Infinity, context);
  }
  return { passages: sum(indexes.map(({ starts }) => starts.length)), embeddedWith: model?.name };
}
