import type { ExtractedText } from '../../../document.ts';
import { isLarge, type Block } from './blocks.ts';
import { tidied } from './characters.ts';
import { groupWhile } from './numbers.ts';

export interface Bookmark {
  readonly title: string;
  readonly level: number;
  readonly page: number;
}

export interface PlacedBlock extends Block {
  readonly start: number;
}

const [LONGEST_HEADING, DEEPEST_LEVEL] = [160, 4];

/** For comparing the same words as two places write them. */
export const gist = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Each lies at the block that bears its title, with or without a number; else where its page begins. */
function fromOutline(outline: readonly Bookmark[], pages: readonly PlacedBlock[][], starts: readonly number[]) {
  let last = -1;
  return outline.flatMap(({ title, level, page }) => {
    const [wanted, pageStart] = [gist(title), starts[page - 1]];
    if (pageStart === undefined || !wanted) return [];
    const blocks = (pages[page - 1] ?? []).map(({ text, start }) => ({
      start,
      opening: gist(text.slice(0, 2 * title.length + 40)),
    }));
    const later = blocks.filter(({ start }) => start > last);
    const isTitle = ({ opening }: { opening: string }) =>
      opening.endsWith(wanted) && opening.length <= wanted.length + 12;
    const runsIn = ({ opening }: { opening: string }) => opening.slice(0, wanted.length + 5).includes(wanted);
    const found = later.find(isTitle) ?? later.find(runsIn) ?? blocks.find(isTitle);
    last = found?.start ?? (later.length < blocks.length && later.length > 0 ? last : pageStart - 1);
    return [{ start: Math.max(last, pageStart), level, title: tidied(title) }];
  });
}

/** Short blocks that are large or in a font of their own, and have text after them, as a chart's labels have not. */
function fromType(blocks: readonly PlacedBlock[], bodySize: number) {
  const looksLikeOne = ({ text, size, isTable, standsOut }: Block): boolean => {
    if (isTable || text.length > LONGEST_HEADING || !/\p{L}{2}/u.test(text)) return false;
    return (
      isLarge(size, bodySize) ||
      (standsOut === true && size > 0.93 * bodySize && /^[\p{Lu}\p{Lo}\d][^=|]*[^.,;:。：]$/u.test(text))
    );
  };
  const isText = ({ text }: Block): boolean => /(\p{L}{2}.*?){5}/su.test(text.slice(0, 200));
  const found = groupWhile(blocks, (_, last) => looksLikeOne(last)).flatMap((group) =>
    isText(group.at(-1) as Block) ? group.filter(looksLikeOne) : [],
  );
  const sizes = [...new Set(found.map(({ size }) => Math.round(size)))].sort((a, b) => b - a);
  return found.map(({ start, size, text }) => ({
    start,
    level: Math.min(DEEPEST_LEVEL, 1 + sizes.indexOf(Math.round(size))),
    title: text.replaceAll(' | ', ' '),
  }));
}

export function headingsOf(
  outline: readonly Bookmark[],
  pages: readonly PlacedBlock[][],
  starts: readonly number[],
  bodySize: number,
): ExtractedText['headings'] {
  const listed = fromOutline(outline, pages, starts).sort((a, b) => a.start - b.start);
  return listed.length > 1 ? listed : fromType(pages.flat(), bodySize);
}
