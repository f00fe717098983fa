import { at, sum } from '../../../../native/numbers.ts';
import { postingsOf, type WordIndex } from './word-index.ts';

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

export interface Hit {
  readonly document: number;
  readonly passage: number;
  readonly score: number;
}

export const bestFirst = (a: Hit, b: Hit): number =>
  b.score - a.score || a.document - b.document || a.passage - b.passage;

/** Okapi BM25, with Lucene's weight for rarity, over all the documents at once. A file's name counts in each of its passages. */
export function bm25(
  indexes: readonly WordIndex[],
  names: readonly ReadonlySet<string>[],
  terms: readonly string[],
): Hit[] {
  const passages = sum(indexes.map(({ lengths }) => lengths.length));
  const usualLength = sum(indexes.map(({ lengths }) => lengths.reduce((a, b) => a + b, 0))) / passages || 1;
  const rarity = (holders: number): number => Math.log(1 + (passages - holders + 0.5) / (holders + 0.5));
  const scores = indexes.map(({ lengths }) => new Float64Array(lengths.length));
  for (const term of terms) {
    const lists = indexes.map((index) => postingsOf(index, term));
    const inText = rarity(sum(lists.map(({ length }) => length / 2)));
    const inName = rarity(sum(scores.map(({ length }, document) => (at(names, document).has(term) ? length : 0))));
    lists.forEach((list, document) => {
      const [own, { lengths }] = [at(scores, document), at(indexes, document)];
      for (let place = 0; place < list.length; place += 2) {
        const [passage, count] = [at(list, place), at(list, place + 1)];
        const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * at(lengths, passage)) / usualLength);
        own[passage] = at(own, passage) + (inText * count * (SATURATION + 1)) / (count + damping);
      }
      if (at(names, document).has(term)) own.forEach((score, passage) => (own[passage] = score + inName));
    });
  }
  const hits: Hit[] = [];
  scores.forEach((own, document) =>
    own.forEach((score, passage) => score > 0 && hits.push({ document, passage, score })),
  );
  return hits.sort(bestFirst);
}
