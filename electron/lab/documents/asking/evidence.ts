// Which scores count as evidence. The bounds were set on SmolLM2's three sizes.
import { at, sum } from '../../../../native/numbers.ts';
import type { Span } from '../document.ts';
import type { Trial } from './profile.ts';

/** A sentence, and how it bears on the question. */
export interface Evidence extends Span {
  /** The share of the question's surprise that goes once the model has read the sentence. */
  readonly explains: number;
  /** With its neighbours. */
  readonly context: Span;
}

/** Sentences on other subjects seldom explain as much. */
export const TELLING = 0.2;

/** The least that a sentence must explain: to be checked by a model that discerns, or to count without a check. */
export const floorFor = ({ discerns }: Trial): number => (discerns ? TELLING / 2 : TELLING);

/** In nats: that of a question of about ten words. */
const USUAL_SURPRISE = 60;

/** No one sentence explains much of a long question, so its further words count for less. */
export const shareExplained = (unaided: number, aided: number): number =>
  (unaided - aided) / Math.sqrt(unaided * Math.min(unaided, USUAL_SURPRISE));

export const MOST_CITED = 5;

const median = (values: readonly number[]): number => {
  const sorted = values.toSorted((a, b) => a - b);
  return (at(sorted, (sorted.length - 1) >> 1) + at(sorted, sorted.length >> 1)) / 2;
};

/** How many robust standard deviations each value lies above the rest. */
export function standings(values: readonly number[]): number[] {
  if (values.length === 0) return [];
  const middle = median(values);
  const spread = 1.4826 * median(values.map((value) => Math.abs(value - middle)));
  return values.map((value) => (value === middle ? 0 : (value - middle) / spread));
}

export const STANDS_OUT = 3;

/** Those that explain at least this share of what the best does, the best first. */
export function nearBest<Item extends Pick<Evidence, 'explains'>>(items: readonly Item[], share: number): Item[] {
  const sorted = items.toSorted((a, b) => b.explains - a.explains);
  return sorted.filter(({ explains }) => explains >= share * at(sorted, 0).explains);
}

/** Otsu's method: the cut that best parts the values into two groups. */
export function widestCut(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const total = sum(sorted);
  let [best, below] = [{ cut: at(sorted, 0), apart: 0 }, 0];
  for (let count = 1; count < sorted.length; count++) {
    below += at(sorted, count - 1);
    const rest = sorted.length - count;
    const apart = count * rest * ((total - below) / rest - below / count) ** 2;
    if (apart > best.apart) best = { cut: (at(sorted, count - 1) + at(sorted, count)) / 2, apart };
  }
  return best.cut;
}

/** In log-odds, between a sentence that answers and its near miss: for all pairs but one, and on average. */
const CLEAR_GAP = { each: 1, mean: 2 };

/** From the checks of right and wrong sentences by turns. Each question has its own level, so only pairs are compared. */
export function judgeTrial(checks: readonly number[]): Trial {
  const gaps = checks.flatMap((check, index) => (index % 2 === 0 ? check - at(checks, index + 1) : []));
  const unclear = gaps.filter((gap) => gap < CLEAR_GAP.each).length;
  return { discerns: unclear <= 1 && sum(gaps) / gaps.length > CLEAR_GAP.mean, threshold: sum(checks) / checks.length };
}

const ENOUGH_TO_CUT = 8;
const LEEWAY = 1.5;

/** A question's wording shifts all its checks, so with enough of them the trial's threshold moves towards their gap. */
export function passMark(checks: readonly number[], { threshold }: Trial): number {
  if (checks.length < ENOUGH_TO_CUT || !checks.some((check) => check > threshold)) return threshold;
  return Math.min(threshold + LEEWAY, Math.max(threshold - LEEWAY, widestCut(checks)));
}

/** The same for a clause whatever its number, names and amounts. */
export const wordingOf = (sentence: string): string =>
  sentence
    .replace(/\p{Lu}\S*|\S*\p{N}\S*/gu, '')
    .replace(/[^\p{L}]+/gu, ' ')
    .trim() || sentence;

/**
 * For a model that cannot check. Among similar files, one that lacks a clause offers the next best sentence, which the
 * others have too but rank lower. So a wording that is beaten in more files than one is no answer.
 */
export function bestUnbeaten<Item extends Pick<Evidence, 'explains'>>(
  files: readonly (readonly Item[])[],
  textOf: (item: Item) => string,
): (Item | undefined)[] {
  const ranked = files.map((items) => nearBest(items, 0));
  const beaten = new Map<string, number>();
  for (const items of ranked) {
    const wordings = items.map((item) => wordingOf(textOf(item)));
    for (const wording of new Set(wordings))
      if (wording !== wordings[0]) beaten.set(wording, (beaten.get(wording) ?? 0) + 1);
  }
  const typical = median([0, ...ranked.flatMap((items) => items[0]?.explains ?? [])]);
  return ranked.map(([best]) =>
    best && best.explains >= typical / 2 && (beaten.get(wordingOf(textOf(best))) ?? 0) < 2 ? best : undefined,
  );
}
