import { quoted } from '../wording.ts';
import { CheckFailure } from './check-failure.ts';

const LABEL = /[\p{L}\p{N}]+/gu;

const labelsIn = (text: string): string[] => text.normalize('NFKC').toLowerCase().match(LABEL) ?? [];

/**
 * The share of all pairs of the reference's labels that the answer has in the same order. Only a label's first mention
 * counts, and a pair with a missing label is wrong, so neither repeating nor leaving out can gain.
 */
export function pairOrder(answer: string, reference: string): number {
  const wanted = labelsIn(reference);
  const isList = reference.split(',').every((item) => labelsIn(item).length === 1);
  if (!isList || wanted.length < 2 || new Set(wanted).size < wanted.length)
    throw new CheckFailure(
      `needs different labels between commas as the reference, not ${quoted(reference)}; correct the row`,
    );
  const given = labelsIn(answer);
  const places = wanted.map((label) => given.indexOf(label)).filter((place) => place >= 0);
  const right = places.reduce(
    (count, place, index) => count + places.slice(index + 1).filter((later) => later > place).length,
    0,
  );
  return right / ((wanted.length * (wanted.length - 1)) / 2);
}
