// Finding words and names in text.
import type { Range } from '../documents/document.ts';
import { queryTerms, termReader } from '../documents/search/terms.ts';

export const termsOf = termReader();

const SPACED = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]`;
const isSpaced = (character = ''): boolean => new RegExp(SPACED, 'u').test(character);

/** Without the marks that a model puts around it. */
export const bare = (phrase: string): string =>
  phrase.replace(/\s+/g, ' ').replace(/^[ "'“‘*_`#]+|[ "'”’*_`.,;:!。]+$/g, '');

/** Whatever its case and spacing, but never as a part of a word or of a number. */
export function finderOf(phrase: string): (text: string) => Range | undefined {
  const wanted = bare(phrase);
  if (!wanted) return () => undefined;
  const body = wanted
    .replace(/[$()*+./?[\\\]^{|}]/g, '\\$&')
    .replace(/['’]/g, "['’]")
    .replaceAll(' ', String.raw`\s+`);
  const before = isSpaced(wanted[0]) ? String.raw`(?<!${SPACED})(?!(?<=\d[.,])\d)` : '';
  const after = isSpaced(wanted.at(-1)) ? String.raw`(?!${SPACED})(?!(?<=\d)[.,]\d)` : '';
  const pattern = new RegExp(before + body + after, 'iu');
  return (text) => {
    const found = pattern.exec(text);
    return found ? { start: found.index, end: found.index + found[0].length } : undefined;
  };
}

export const holds = (text: string, phrase: string): boolean => finderOf(phrase)(text) !== undefined;

/** Those of a phrase that say something. "Is in" has none. */
export function tellingTerms(phrase: string): string[] {
  const marker = 'zzz';
  return queryTerms(`${marker} ${phrase}`).filter((term) => term !== marker);
}

export const heldTerms = (text: string, terms: readonly string[]): string[] => {
  const held = new Set(termsOf(text));
  return terms.filter((term) => held.has(term));
};

export const holdsAll = (text: string, terms: readonly string[]): boolean =>
  heldTerms(text, terms).length === terms.length;

const CAPITALS = /(?<![\p{L}\p{N}])\p{Lu}[\p{L}\p{N}-]+(?: \p{Lu}[\p{L}\p{N}-]+){0,4}/gu;

/** Runs of capitalised words, less a first one such as "The" or "Which". */
export function namesIn(text: string): string[] {
  const names = (text.match(CAPITALS) ?? []).map((run) => {
    const [first = '', ...others] = run.split(' ');
    return tellingTerms(first).length > 0 ? run : others.join(' ');
  });
  return [...new Set(names)].filter((name) => tellingTerms(name).length > 0);
}

export const NUMBER = /\d+(?:[.,]\d+)*/g;

/** The numbers and names that `text` has and `source` lacks. A first word has its capital anyway. */
export function inventedIn(text: string, source: string): string[] {
  const claims = [...namesIn(text.replace(/(?<=^|[.?] )\S+/g, '')), ...(text.match(NUMBER) ?? [])];
  return claims.filter((claim) => !holdsAll(source, tellingTerms(claim)));
}

export const inList = (items: readonly string[]): string =>
  new Intl.ListFormat('en-GB', { type: 'conjunction' }).format(items);
