// From an address to the text of its page, by the readers that files have.
import { MIMEType } from 'node:util';
import iconv from 'iconv-lite';
import { shortened } from '../../../datasets/raw-rows.ts';
import type { ExtractedText } from '../../../documents/document.ts';
import { hasText, plainText, tidied } from '../../../documents/extract/blocks.ts';
import { declaredEncoding, htmlText } from '../../../documents/extract/html.ts';
import type { PageReader } from '../browse/browser.ts';
import type { Source } from '../browse/source.ts';
import { download, WebError, type Download, type Web } from './download.ts';

const LONGEST_ADDRESS = 100;

function typeOf({ contentType, body }: Download): MIMEType {
  try {
    return new MIMEType(contentType);
  } catch {
    return new MIMEType(body.subarray(0, 1024).includes(0) ? 'application/octet-stream' : 'text/html');
  }
}

function contentOf(page: Download): ExtractedText {
  const { url, status, body } = page;
  if (status >= 300) throw new WebError(`answered with status ${status}`);
  const { essence, params } = typeOf(page);
  if (!/^text\/|[/+](?:json|xml)$/.test(essence)) throw new WebError(`is ${essence}, and only web pages are read`);
  const encodings = [params.get('charset'), declaredEncoding(body.subarray(0, 8192))];
  const encoding = encodings.find((name) => name && iconv.encodingExists(name)) ?? 'utf-8';
  const text = tidied(iconv.decode(body, encoding).replace(/\r\n?/g, '\n'));
  const content = essence.includes('html') ? htmlText(url.href, text) : plainText(text);
  if (!hasText(content.text)) throw new WebError('holds no text, or makes it with scripts, which are not run');
  return content;
}

/** Fetches each page once, so that its parts stay the same. */
export function pageReader(web: Web): PageReader {
  const read = new Map<string, Source>();
  return async (asked, signal) => {
    const address = asked.href.replace(/#.*/s, '');
    const known = read.get(address);
    if (known) return known;
    try {
      const page = await download(new URL(address), web, signal);
      const source: Source = { kind: 'web', name: page.url.href, url: page.url, content: contentOf(page) };
      read.set(address, source).set(source.name, source);
      return source;
    } catch (error) {
      if (!(error instanceof WebError)) throw error;
      const where = shortened(asked.host + asked.pathname, LONGEST_ADDRESS);
      throw new Error(`${where} ${error.message}. Try another page.`, { cause: error });
    }
  };
}
