// Tells a document's format, by its first bytes before its name, and loads the reader for it.
import { stat } from 'node:fs/promises';
import { NotTextError, readBytes } from '../../datasets/text-stream.ts';
import type { JobContext } from '../../jobs/events.ts';
import { formatBytes } from '../../wording.ts';
import type { ExtractedText } from '../document.ts';
import { extensionOf, MAX_TEXT_BYTES, whyUnsupported } from './formats.ts';

const PICTURE = /^(?:\x89PNG|\xff\xd8\xff)/;

const REFUSED_STARTS: readonly (readonly [RegExp, string])[] = [
  [/^\{\\rtf/, 'is rich text (RTF); save it as DOCX or plain text'],
  [
    /^(?:.{4}ftyp(?:hei|mif1|avif)|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{4}\0{4})/s,
    'is a kind of picture that is not read; export it as PNG, JPEG or PDF',
  ],
  [/^.{60}BOOKMOBI/s, 'is a Kindle book; get it as EPUB or PDF'],
  [/^bplist00.*WebMainResource/s, 'is a Safari web archive; save the page as HTML or PDF'],
  [
    /^(?:From: <Saved by |(?:Date|Message-ID|Subject): .*Exported From Confluence|MIME-Version: 1\.0\s+Content-Type: multipart\/related)/s,
    'is a web archive (MHTML); open it and save it as DOCX, HTML or PDF',
  ],
  [/^version https:\/\/git-lfs\./, 'only points to a file in Git LFS; run "git lfs pull"'],
];

function notText(file: string): string {
  if (/^(pdf|docx|xlsx|epub|png|jpe?g)$/.test(extensionOf(file)))
    return 'is damaged, or is not what its name says; get it again';
  return (
    whyUnsupported(file) ?? 'is not text, nor a kind of document that can be read; save it as PDF, DOCX or plain text'
  );
}

async function readByContent(
  file: string,
  encoding: string | undefined,
  context: JobContext,
  keepIn?: string,
): Promise<ExtractedText> {
  const refusal = (reason: string): Error => new Error(`${file} ${reason}.`);
  const [extension, header] = [extensionOf(file), await readBytes(file, 0, 1024)];
  const start = header.toString('latin1');
  if (!start) throw refusal('is empty; if it is kept in the cloud, download it');
  if (/^g(doc|sheet|slides)$/.test(extension))
    throw refusal('only points to a document in Google Drive; download that as DOCX, XLSX or PDF');
  // A PDF may have something before its mark, but source code may also speak of one.
  if (/^(\xef\xbb\xbf)?\s*%PDF-\d/.test(start) || (extension === 'pdf' && start.includes('%PDF-')))
    return (await import('./pdf/read-pdf.ts')).readPdf(file, context, keepIn);
  if (PICTURE.test(start)) return (await import('./ocr/read-picture.ts')).readPicture(file, context, keepIn);
  if (start.startsWith('PK\x03\x04')) return (await import('./containers.ts')).readZip(file, context);
  if (start.startsWith('\xd0\xcf\x11\xe0'))
    throw refusal(await (await import('./containers.ts')).compoundRefusal(file, header));
  const refused = REFUSED_STARTS.find(([magic]) => magic.test(start));
  if (refused) throw refusal(refused[1]);
  if ((await stat(file)).size > MAX_TEXT_BYTES)
    throw refusal(whyUnsupported(file) ?? `is over the limit of ${formatBytes(MAX_TEXT_BYTES)} for text; split it`);
  return (await import('./text-files.ts')).readTextFile(file, encoding, context).catch((error: unknown) => {
    throw error instanceof NotTextError ? refusal(notText(file)) : error;
  });
}

/** Throws one sentence for a file that gives nothing at all. Pages that took OCR are kept in `keepIn`. */
export async function extractText(
  file: string,
  encoding: string | undefined,
  context: JobContext,
  keepIn?: string,
): Promise<ExtractedText> {
  const read = await readByContent(file, encoding, context, keepIn);
  if (/\S/.test(read.text) || read.unread.length > 0) return read;
  throw new Error(`${file} holds no text; if its words are in pictures or made by scripts, print it to PDF.`);
}
