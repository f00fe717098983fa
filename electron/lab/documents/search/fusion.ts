import { bestFirst, type Hit } from './bm25.ts';

const DAMPING = 60;

/**
 * Reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009). While only a share of the passages is embedded, a rank
 * among those stands for a lower one among all, and for the others the rank by words counts twice. So the embedded
 * part gains nothing by having come first.
 */
export function fuse(
  byWords: readonly Hit[],
  byMeaning: readonly Hit[],
  embedded: { share: number; has(hit: Hit): boolean },
): Hit[] {
  const { share } = embedded;
  const fused = new Map<string, Hit>();
  const credit = (hit: Hit, rank: number, votes: number): void => {
    const key = `${hit.document} ${hit.passage}`;
    fused.set(key, { ...hit, score: (fused.get(key)?.score ?? 0) + votes / (DAMPING + rank) });
  };
  byWords.forEach((hit, place) => credit(hit, place + 1, embedded.has(hit) ? 1 : 2));
  byMeaning.forEach((hit, place) => credit(hit, (place + 1) / share, 1));
  return [...fused.values()].sort(bestFirst);
}
