import type { PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { z } from 'zod';
import type { Bookmark } from './layout/headings.ts';

const Entry = z.object({ title: z.string(), dest: z.unknown(), items: z.array(z.unknown()).default([]) });
const Destination = z.tuple([z.union([z.number().int(), z.object({ num: z.number(), gen: z.number() })])], z.unknown());

async function pageOf(document: PDFDocumentProxy, target: unknown): Promise<number | undefined> {
  const [page] = Destination.parse(typeof target === 'string' ? await document.getDestination(target) : target);
  return 1 + (typeof page === 'number' ? page : await document.getPageIndex(page));
}

/** Those of its entries that lead to a page. */
export async function outlineOf(document: PDFDocumentProxy): Promise<Bookmark[]> {
  const bookmarks: Bookmark[] = [];
  const visit = async (entries: unknown, level: number): Promise<void> => {
    for (const { title, dest, items } of z.array(Entry).catch([]).parse(entries)) {
      const page = await pageOf(document, dest).catch(() => undefined);
      if (page) bookmarks.push({ title, level, page });
      await visit(items, level + 1);
    }
  };
  await visit(await document.getOutline(), 1);
  return bookmarks;
}
