import type { ExtractedText } from '../../../document.ts';
import type { Bookmark } from './headings.ts';
import type { Page } from './page.ts';

export function compose(pages: readonly Page[], outline: readonly Bookmark[] = []): ExtractedText {
  const result: ExtractedText = { text: '', pages: [], headings: [], unread: [], scanned: [] };
  for (const { runs, scanned, unread } of pages) {
    const [start, page] = [result.text.length, result.pages.push(result.text.length)];
    result.text += `${runs.map(({ text }) => text.trim()).join(' ')}\n\n`;
    for (const { title, level } of outline.filter((it) => it.page === page))
      result.headings.push({ start, level, title });
    if (scanned) result.scanned.push(page);
    if (unread) result.unread.push({ page, reason: unread });
  }
  return result;
}
