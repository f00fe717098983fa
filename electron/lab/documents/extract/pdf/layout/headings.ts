import type { ExtractedText } from '../../../document.ts';
import { isLarge, type Block } from './blocks.ts';
import { tidied } from './characters.ts';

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

function fromSizes(blocks: readonly PlacedBlock[], bodySize: number) {
  const large = blocks.filter(
    ({ text, size, isTable }) =>
      isLarge(size, bodySize) && !isTable && text.length <= LONGEST_HEADING && /\p{L}{2}/u.test(text),
  );
  const sizes = [...new Set(large.map(({ size }) => Math.round(size)))].sort((a, b) => b - a);
  return large.map(({ start, size, text }) => ({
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
  return listed.length > 1 ? listed : fromSizes(pages.flat(), bodySize);
}
