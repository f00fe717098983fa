// Files that are text as they stand: prose, Markdown, source code, web pages and CSV.
import path from 'node:path';
import { NotTextError, readBytes, TextFile } from '../../datasets/text-stream.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { ExtractedText } from '../document.ts';
import { plainText, tidied, titleOf } from './blocks.ts';
import { extensionOf } from './formats.ts';

const HTML_NAMES = /^(html?|xhtml|shtml)$/;
/** Names under which a web page is often saved. Under others, such as .php, it is source code. */
const LOOSE_NAMES = /^(|txt|pdf|docx?|xlsx?|xml|epub|aspx?)$/;
const HTML_START =
  /^\s*(?:<\?xml[^>]*>\s*|<!--[^]{0,500}?-->\s*){0,4}<(?:!doctype\s+html|html|head|body|table|meta)[\s>]/i;
const FRONT_MATTER = /^---\n[\w-]+:[^]*?\n(?:---|\.\.\.)\n/;

/** Bytes of any kind decode in some encoding, but not to so few control characters. Logs hold escapes and backspaces. */
const looksBinary = (start: string): boolean =>
  start.replace(/[^\p{Cc}]|[\s\b]/gu, '').replaceAll('\x1b', '').length > Math.max(1, start.length / 100);

async function wholeText(source: TextFile): Promise<string> {
  let text = '';
  for await (const piece of source.pieces()) text += piece;
  return tidied(text.replace(/\r{1,2}\n|\r/g, '\n'));
}

async function readMarkdown(markdown: string): Promise<ExtractedText> {
  const { Lexer } = await import('marked');
  // Exports carry their pictures within them.
  const text = markdown.replace(/(data:image\/[\w.+-]+;base64,)[\w+/=]+/g, '$1…');
  const headings: ExtractedText['headings'] = [];
  let position = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  for (const token of new Lexer().blockTokens(text.slice(position))) {
    const [firstLine = ''] = token.raw.split('\n', 1);
    const start = text.indexOf(firstLine, position);
    if (start < 0) continue;
    if (token.type === 'heading')
      headings.push({ start, level: Number(token.depth), title: titleOf(String(token.text)) });
    position = start + (text.startsWith(token.raw, start) ? token.raw : firstLine).length;
  }
  return { ...plainText(text), headings };
}

/** Form feeds part the pages of text that was printed to a file. */
function readProse(text: string): ExtractedText {
  const turns = [...text.trimEnd().matchAll(/\f/g)].map(({ index }) => index + 1);
  return { ...plainText(text.replaceAll('\f', '\n')), pages: turns.length > 0 ? [0, ...turns] : [] };
}

async function readHtml(source: TextFile): Promise<ExtractedText> {
  const { htmlText } = await import('./html.ts');
  return htmlText(source.file, await wholeText(source));
}

async function readByKind(source: TextFile, start: string): Promise<ExtractedText> {
  const extension = extensionOf(source.file);
  if (/^(md|markdown|mdx|mdown)$/.test(extension)) return readMarkdown(await wholeText(source));
  if (/^(csv|tsv|tab|txt|xlsx?)$/.test(extension)) {
    const table = await (await import('./tables.ts')).readCsv(source, start, { onlyIfPlain: extension === 'txt' });
    if (table) return table;
  }
  return (extension === 'txt' ? readProse : plainText)(await wholeText(source));
}

export async function readTextFile(
  file: string,
  encoding: string | undefined,
  context: JobContext,
): Promise<ExtractedText> {
  const [extension, firstBytes] = [extensionOf(file), await readBytes(file, 0, 8192)];
  const isPage = (start: string): boolean =>
    HTML_NAMES.test(extension) || (LOOSE_NAMES.test(extension) && HTML_START.test(start));
  const mayDeclare = isPage(firstBytes.toString()) || firstBytes.subarray(0, 5).toString() === '<?xml';
  const stated = encoding ?? (mayDeclare ? (await import('./html.ts')).declaredEncoding(firstBytes) : undefined);
  const source = new TextFile(file, stated);
  const start = await source.start();
  if (looksBinary(start)) throw new NotTextError();
  const read = await (isPage(start) ? readHtml(source) : readByKind(source, start));
  if (!stated && !source.encoding.startsWith('utf')) {
    const message = `${path.basename(file)} was read as ${source.encoding}; if its letters look wrong, save it as UTF-8 or use --encoding.`;
    context.report({ kind: 'notice', message });
  }
  if (!source.damageIn(read.text)) return read;
  const line = read.text.slice(0, read.text.indexOf('\uFFFD')).split('\n').length;
  const reason = `Some bytes, first on line ${line} of the text, are not ${source.encoding}; save the file as UTF-8, or name its encoding with --encoding.`;
  return { ...read, unread: [...read.unread, { reason }] };
}
