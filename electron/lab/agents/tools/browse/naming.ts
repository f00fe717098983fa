// What a model may mean by the name and the place that it wrote.
import type { Place } from './source.ts';

export interface Reading extends Place {
  /** Empty for what is open. */
  readonly name: string;
}

const LONGEST_NAME = 500;
const MOST_HASHES = 4;
const MOST_NEAREST = 5;
const LAST_NUMBER = /(?:^|[\s,:("'“`])(page|p\.|part) ?[=:]? ?(\d{1,9})(?: ?(?:of|\/) ?\d+)?[)"'”`.]{0,3}$/i;
const QUOTES = /^[\s"'“‘`«,]{1,9}|[\s"'”’`»“,]{1,9}$/g;

export const unquoted = (text: string): string => text.replace(QUOTES, '');

/** What is left of a name or a title without its case, accents, spaces and punctuation. */
export const looseKey = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}/]|[\u0300-\u036F]/gu, '');

/** Takes "page 3" and "part 2" off the end. */
export function numbersIn(text: string): Reading {
  const place: { page?: number; part?: number } = {};
  for (let match; (match = LAST_NUMBER.exec(text));) {
    place[match[1]?.toLowerCase() === 'part' ? 'part' : 'page'] = Number(match[2]);
    text = text.slice(0, match.index).replace(/[\s,]{1,9}$/, '');
  }
  return { name: unquoted(text), ...place };
}

/** The input, and without its brackets if it begins with a label, as results do. Other words after one were only copied. */
export function wordingsOf(input: string): string[] {
  const text = unquoted(input.replace(/\s+/g, ' '));
  if (!text.startsWith('(')) return [text];
  let depth = 0;
  const closing = [...text.matchAll(/[()]/g)].find(([bracket]) => (depth += bracket === '(' ? 1 : -1) === 0);
  if (!closing) return [text];
  const [label, rest] = [text.slice(1, closing.index), text.slice(closing.index + 1)];
  return [numbersIn(rest).name ? label : label + rest, text];
}

/** The likeliest first. A name may itself hold a # or end in "part 2", so only the files can tell which is right. */
export const readingsOf = (input: string): Reading[] =>
  wordingsOf(input.slice(0, LONGEST_NAME)).flatMap((text) => [
    { name: text },
    ...[...text.matchAll(/#+/g)].slice(0, MOST_HASHES).map(({ 0: marks, index }) => ({
      name: unquoted(text.slice(0, index)),
      heading: unquoted(text.slice(index + marks.length)),
    })),
    numbersIn(text),
  ]);

export const hasPlace = ({ page, part, heading }: Place): boolean => (page ?? part ?? heading) !== undefined;

/** By the pairs of letters that they share. */
export function nearest(wanted: string, names: readonly string[]): string[] {
  const pairsOf = (text: string): Set<string> => {
    const key = ` ${looseKey(text)} `;
    return new Set(Array.from({ length: key.length - 1 }, (_, index) => key.slice(index, index + 2)));
  };
  const own = pairsOf(wanted);
  return names
    .map((name) => {
      const pairs = [...pairsOf(name)];
      return { name, likeness: pairs.filter((pair) => own.has(pair)).length / (own.size + pairs.length) };
    })
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, MOST_NEAREST)
    .map(({ name }) => name);
}

export const titleKey = (text: string): string => looseKey(text).replaceAll('/', '') || text;

/** Those that go by these words. With `inPart`, those that hold them. */
export function titled<Item>(items: readonly Item[], titleOf: (item: Item) => string, words: string, inPart = false) {
  // A long title is shown cut short.
  const [key, isCut] = [titleKey(words), words.endsWith('…')];
  if (!key) return [];
  return items.filter((item) =>
    inPart || isCut ? titleKey(titleOf(item)).includes(key) : titleKey(titleOf(item)) === key,
  );
}
