// Search by meaning: embeds passages, and ranks them by their likeness to a question.
import { at, dot, sum } from '../../../../native/numbers.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { shortHash, stampOf } from '../../models/inspect.ts';
import type { StoredModel } from '../../models/store.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus } from '../document.ts';
import { bestFirst, type Hit } from './bm25.ts';
import type { Embedder } from './embedder.ts';
import { Vectors } from './vectors.ts';
import { titledPassages, type WordIndex } from './word-index.ts';

const SAVE_INTERVAL = 15e3;

/** Models differ widely in how alike they find texts that share nothing. These show it. */
const UNRELATED = [
  'Fold the egg whites gently into the batter.',
  'The referee stopped the match at half past four.',
  'Basalt forms when lava cools quickly.',
];
/** A passage matches if it lies this far along the way from those to the question itself. */
const LEAST_LIKENESS = 0.25;

export class Embeddings {
  private constructor(
    private readonly corpus: Corpus,
    private readonly passages: readonly number[],
    private readonly vectors: readonly Vectors[],
  ) {}

  static async open(
    workspace: Workspace,
    corpus: Corpus,
    indexes: readonly WordIndex[],
    model: StoredModel,
  ): Promise<Embeddings> {
    const key = shortHash(`${model.name} ${await stampOf(model.path)}`);
    const passages = indexes.map(({ starts }) => starts.length);
    // Copies of one text share their vectors.
    const opened = new Map<string, Vectors>();
    const vectors: Vectors[] = [];
    for (const [place, document] of corpus.documents.entries()) {
      const own = opened.get(document.version) ?? (await Vectors.open(workspace, document, key, at(passages, place)));
      opened.set(document.version, own);
      vectors.push(own);
    }
    return new Embeddings(corpus, passages, vectors);
  }

  get total(): number {
    return sum(this.passages);
  }

  get done(): number {
    return sum(this.vectors.map(({ count }) => count));
  }

  get share(): number {
    return this.done / this.total;
  }

  has({ document, passage }: Hit): boolean {
    return passage < at(this.vectors, document).count;
  }

  /** Goes on from where it was left, and keeps what it has done however it ends. */
  async extend(embedder: Pick<Embedder, 'embed'>, milliseconds: number, context: JobContext): Promise<void> {
    const [deadline, progress] = [
      performance.now() + milliseconds,
      progressReporter(context, 'Embedding passages', this.total),
    ];
    let [done, saved] = [this.done, performance.now()];
    for (const [place, document] of this.corpus.documents.entries()) {
      const vectors = at(this.vectors, place);
      if (vectors.count === this.passages[place]) continue;
      try {
        for (const { start, end, titles } of [...titledPassages(document)].slice(vectors.count)) {
          context.signal.throwIfAborted();
          if (performance.now() > deadline) return;
          vectors.add(await embedder.embed('passage', [...titles, document.text.slice(start, end)].join('\n')));
          progress(++done);
          if (performance.now() - saved < SAVE_INTERVAL) continue;
          await vectors.save();
          saved = performance.now();
        }
      } finally {
        await vectors.save();
      }
    }
  }

  /** The embedded passages that match at all, the best first. */
  async rank(embedder: Pick<Embedder, 'embed'>, query: string): Promise<Hit[]> {
    const wanted = await embedder.embed('query', query);
    const chance: number[] = [];
    for (const text of UNRELATED) chance.push(dot(wanted, await embedder.embed('passage', text)));
    // The middle one, since a question may well be about eggs.
    const floor = at(
      chance.sort((a, b) => a - b),
      1,
    );
    const least = floor + LEAST_LIKENESS * (1 - floor);
    const hits: Hit[] = [];
    this.vectors.forEach((vectors, document) =>
      vectors.cosines(wanted).forEach((score, passage) => score >= least && hits.push({ document, passage, score })),
    );
    return hits.sort(bestFirst);
  }
}
