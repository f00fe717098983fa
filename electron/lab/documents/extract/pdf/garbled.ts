// A font that does not say which characters its shapes stand for gives text that only looks right on the page.
import type { Run } from './layout/page.ts';

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
const textOf = (runs: readonly Run[]): string => runs.map(({ text }) => text).join(' ');

/** Whether much of it is no characters at all. */
export function isGarbled(runs: readonly Run[]): boolean {
  const text = textOf(runs);
  return count(text, /[\p{Cc}\p{Co}\p{Cn}\ufffd]/gu) > Math.max(8, 0.12 * count(text, /\S/gu));
}

/** Whether it is unlike any language. So is a page of formulas, which only OCR can tell from garbage. */
export function isDoubtful(runs: readonly Run[]): boolean {
  const text = textOf(runs).replace(/([^\p{L}\p{N}])(?: ?\1){2,}/gu, ' ');
  const [all, letters, latin] = [count(text, /\S/gu), count(text, /\p{L}/gu), count(text, /[a-z]/gi)];
  const hasFewVowels = latin > 0.5 * all && count(text, /[aeiouy]/gi) < 0.22 * latin;
  const isMostlySigns = letters + count(text, /[\p{N}\p{M}.,]/gu) < 0.55 * all;
  return all >= 40 && (hasFewVowels || isMostlySigns || count(text, /[¡-ÿ]/g) > 0.4 * all);
}

/** Whether a fair part of what OCR saw is also in the text layer. */
export function agree(layer: readonly Run[], seen: readonly Run[]): boolean {
  const squeezed = textOf(layer).replace(/\s/g, '');
  const words = textOf(seen).match(/[a-z\d]{3,}|\p{sc=Han}+/giu) ?? [];
  return words.filter((word) => squeezed.includes(word)).length >= 0.3 * words.length;
}
