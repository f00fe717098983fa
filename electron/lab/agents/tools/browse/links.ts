// The links of a text, and where they lead.
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { ExtractedText, Link } from '../../../documents/document.ts';
import { titleOf } from '../../../documents/extract/blocks.ts';
import type { Entry, Shelf } from './shelf.ts';
import type { Source } from './source.ts';

export interface Lead extends Link {
  /** A wiki's link names a file wherever it lies. */
  readonly isByName?: boolean;
}

export interface Destination {
  readonly to: Source | URL;
  readonly fragment: string;
}

// Marked gives no offsets and knows no wiki links. Every repetition is bounded, so that time is linear.
const WIKI = String.raw`\[\[(?<page>[^[\]|\n]{1,200})(?:\|(?<alias>[^[\]\n]{1,200}))?\]\]`;
const ADDRESS = String.raw`<[^<>\n]{1,500}>|(?:[^\s()[\]]|\([^\s()]{0,50}\)){1,500}`;
const MARKDOWN = String.raw`(?<!!)\[(?<words>[^[\]]{1,200})\](?:\( ?(?<address>${ADDRESS})(?: ["'][^\n)]{0,200})?\)|\[(?<label>[^[\]]{0,200})\]|(?!:))`;
const HTML = String.raw`<a\s[^<>]{0,200}?href=["'](?<href>[^"'<>]{1,500})["'][^<>]{0,200}>(?<inner>[^<]{1,200})`;
const WRITTEN = new RegExp([WIKI, MARKDOWN, HTML].join('|'), 'g');
const DEFINITION = new RegExp(String.raw`^ {0,3}\[([^[\]\n]{1,200})\]: {0,9}(${ADDRESS})`, 'gm');
const HAS_SCHEME = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;

export function writtenLinks(text: string): Lead[] {
  const defined = new Map([...text.matchAll(DEFINITION)].map(([, label = '', to]) => [label.toLowerCase(), to]));
  const links: Lead[] = [];
  for (const { index: start, groups } of text.matchAll(WRITTEN)) {
    const { page, alias, words = '', address, label, href, inner }: Partial<Record<string, string>> = groups ?? {};
    const target = href ?? address ?? defined.get((label || words).toLowerCase());
    // In a table, the bar of an alias is written "\|".
    if (page) links.push({ start, text: titleOf(alias ?? page), target: page.replace(/\\$/, ''), isByName: true });
    else if (target) links.push({ start, text: titleOf(inner ?? words), target: target.replace(/^<(.*)>$/, '$1') });
  }
  return links;
}

const known = new WeakMap<ExtractedText, readonly Lead[]>();

export function linksOf({ content }: Source): readonly Lead[] {
  const links = content.links ?? known.get(content) ?? writtenLinks(content.text);
  known.set(content, links);
  return links;
}

function entryAt(from: Entry, path: string, { isByName }: Lead, shelf: Shelf): Entry | undefined {
  const folder = from.kind === 'folder' ? from.path : posix.dirname(from.path);
  // Joined to "/", a path that leaves the corpus would come to rest at its top.
  const isOutside = posix.join('.', folder, path).split('/')[0] === '..';
  const whole = path.startsWith('/') ? [path, path.slice(1)] : isOutside ? [] : [posix.join(folder, path)];
  const [entry] = [...whole, ...(isByName ? [path] : [])].flatMap((name) => shelf.find(name));
  if (entry?.kind !== 'folder' || from.kind === 'folder') return entry;
  // As a web server would answer.
  return shelf.find(posix.join(entry.path, 'index')).find(({ kind }) => kind === 'file') ?? entry;
}

/** Undefined if it leads neither into the corpus nor to the web. A web page never leads into the corpus. */
export function destinationOf(from: Source, link: Lead, shelf: Shelf): Destination | undefined {
  const [address = '', ...marks] = link.target.split('#');
  const fragment = unescape(marks.at(-1) ?? '').trim();
  if (!address.trim()) return { to: from, fragment };
  if (from.kind === 'web' || (!link.isByName && HAS_SCHEME.test(address))) {
    const base = from.kind === 'web' ? from.url.href : undefined;
    const url = URL.canParse(address, base) ? new URL(address, base) : undefined;
    return url && /^https?:$/.test(url.protocol) ? { to: url, fragment } : undefined;
  }
  const to = entryAt(from, link.isByName ? address.trim() : unescape(address.replace(/\?.*/s, '')), link, shelf);
  return to && { to, fragment };
}
