// An e-book: web pages, in the order of its spine.
import path from 'node:path';
import { unescape } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import iconv from 'iconv-lite';
import { ArchiveError, MAX_SMALL_PART_BYTES, type Archive, type Attributes } from '../../archive.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { quoted } from '../../wording.ts';
import type { ExtractedText } from '../document.ts';
import { joinBlocks, lengthGuard, type Block } from './blocks.ts';
import { MAX_TEXT_BYTES } from './formats.ts';
import { declaredEncoding, htmlBlocks } from './html.ts';

export const CONTAINER = 'META-INF/container.xml';
const ENCRYPTION = 'META-INF/encryption.xml';

async function elementsIn(archive: Archive, part: string): Promise<(name: string) => Attributes[]> {
  archive.checkSize(part, MAX_SMALL_PART_BYTES, 'contents');
  const elements: { name: string; attributes: Attributes }[] = [];
  await archive.read(part, { open: (name, attributes) => elements.push({ name, attributes }) });
  return (wanted) => elements.filter(({ name }) => name === wanted).map(({ attributes }) => attributes);
}

const partAt = (folder: string, address = ''): string =>
  path.posix.join(folder, unescape(address.replace(/#.*/s, ''))).replace(/^\//, '');

async function chaptersOf(archive: Archive): Promise<string[]> {
  const contents = partAt('.', (await elementsIn(archive, CONTAINER))('rootfile')[0]?.['full-path']);
  const named = await elementsIn(archive, contents);
  const items = new Map(named('item').map((item) => [item.id, item]));
  const parts = named('itemref').flatMap(({ idref }) => {
    const item = items.get(idref);
    return item && /html|xml/.test(item['media-type'] ?? 'html') ? partAt(path.posix.dirname(contents), item.href) : [];
  });
  return [...new Set(parts)];
}

export async function readEpub(archive: Archive, context: JobContext): Promise<ExtractedText> {
  const { file } = archive;
  const chapters = await chaptersOf(archive);
  // Books without DRM list their scrambled fonts here too.
  const encrypted = archive.has(ENCRYPTION) ? (await elementsIn(archive, ENCRYPTION))('CipherReference') : [];
  const locked = new Set(encrypted.map(({ URI }) => partAt('.', URI)));
  if (chapters.some((part) => locked.has(part)))
    throw new Error(`${file} is locked with DRM, which only its shop's own reader opens; get a copy without it.`);
  archive.checkSize(chapters, MAX_TEXT_BYTES, 'text');

  const [blocks, unread]: [Block[][], ExtractedText['unread']] = [[], []];
  const [guard, progress] = [
    lengthGuard(file),
    progressReporter(context, `Reading ${path.basename(file)}`, chapters.length),
  ];
  for (const [done, part] of chapters.entries()) {
    context.signal.throwIfAborted();
    if (done > 0) progress(done);
    const bytes = await buffer(archive.bytes(part)).catch((error: unknown) => {
      if (!(error instanceof ArchiveError)) throw error;
      unread.push({
        reason: `The chapter ${quoted(path.posix.basename(part))} is missing or damaged; get the book again.`,
      });
    });
    if (bytes)
      blocks.push(
        htmlBlocks(file, iconv.decode(bytes, declaredEncoding(bytes.subarray(0, 1024)) ?? 'utf-8'), guard).blocks,
      );
  }
  if (blocks.length === 0) throw archive.damaged();
  // Its links name its own chapters, which are no files once they are joined.
  return { ...joinBlocks(blocks.flat()), unread, links: undefined };
}
