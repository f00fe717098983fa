// What is open in one run, and how a model is shown it: a label, the text, and the ways on from there.
import { pageAt, type Range, type Span } from '../../../documents/document.ts';
import { shortened } from '../../../datasets/raw-rows.ts';
import { estimateTokens } from '../../../documents/passages.ts';
import type { ToolName } from '../../settings.ts';
import { clipped } from '../room.ts';
import type { Observation } from '../tool.ts';
import { destinationOf, linksOf, type Destination, type Lead } from './links.ts';
import { headingLinked, type Parts } from './parts.ts';
import type { Shelf } from './shelf.ts';
import type { Source, View } from './source.ts';

export type PageReader = (url: URL, signal: AbortSignal) => Promise<Source>;

export interface Surroundings {
  /** Made when first needed, since most runs only search. */
  readonly shelf: () => Shelf;
  readonly parts: Parts;
  readonly tools: readonly ToolName[];
  readonly tokens: number;
  /** Only where `crawl_page` is allowed. */
  readonly readPage?: PageReader;
}

const FRAME_TOKENS = { least: 12, most: 100 };
const MOST_OFFERS = 20;
const LONGEST_OFFER = 50;

/** What is left for the text itself, beside its label and the ways on. */
export const textTokens = (tokens: number): number =>
  tokens - Math.min(FRAME_TOKENS.most, Math.max(FRAME_TOKENS.least, Math.ceil(tokens / 3)));

export const isIn = ({ start, end }: Range, { start: position }: { start: number }): boolean =>
  position >= start && position < end;

export class Browser {
  /** Of the latest search. */
  results: readonly Span[] = [];
  readonly #trail: View[] = [];

  constructor(readonly around: Surroundings) {}

  get current(): View | undefined {
    return this.#trail.at(-1);
  }

  go(view: View): Observation {
    if (view.source !== this.current?.source || view.start !== this.current.start) this.#trail.push(view);
    return this.#show(view);
  }

  back(): Observation | undefined {
    const previous = this.#trail.at(-2);
    if (!previous) return undefined;
    this.#trail.pop();
    return this.#show(previous);
  }

  /** Undefined if it is out of reach. */
  destination(source: Source, link: Lead): Destination | undefined {
    const destination = destinationOf(source, link, this.around.shelf());
    return destination?.to instanceof URL && !this.around.readPage ? undefined : destination;
  }

  /** The links in sight and the headings out of sight, by turns, so that a short list has some of each. */
  offers(view: View): string[] {
    const { source } = view;
    const { headings } = source.content;
    const followable = this.around.tools.includes('follow') ? linksOf(source).filter((link) => isIn(view, link)) : [];
    const links = followable.filter((link) => this.#leadsOn(source, link)).map(({ text }) => text);
    const [later, earlier] = [
      headings.filter((h) => h.start >= view.end),
      headings.filter((h) => h.start < view.start),
    ];
    const titles = [...later, ...earlier].slice(0, MOST_OFFERS).map(({ title }) => `# ${title}`);
    const byTurns = Array.from({ length: MOST_OFFERS }, (_, index) => [links[index] ?? [], titles[index] ?? []]).flat(
      2,
    );
    return [...new Set(byTurns)].map((words) => `"${shortened(words, LONGEST_OFFER)}"`);
  }

  /** Not so a footnote's mark, whose place in the text is not known. */
  #leadsOn(source: Source, link: Lead): boolean {
    const { to, fragment = '' } = this.destination(source, link) ?? {};
    return to === source ? headingLinked(source, fragment, link.text) !== undefined : to !== undefined;
  }

  #label({ source, start }: View, tokens: number): string {
    const { parts } = this.around;
    const [page, { length }] = [pageAt(source.content, start), parts.of(source)];
    const place = [page && `page ${page}`, length > 1 && `part ${parts.numberAt(source, start)} of ${length}`];
    const ending = ` ${place.filter(Boolean).join(', ')}`.trimEnd();
    const name = clipped(source.name, tokens - estimateTokens(`(${ending})\n`));
    return name && `(${name}${ending})\n`;
  }

  #more({ source, end }: View): string {
    const { parts, tools } = this.around;
    const next = parts.from(source, end);
    if (!next) return '';
    const tool = source.kind === 'web' ? 'crawl_page' : 'open';
    const part = parts.numberAt(source, next.start);
    // After a heading, the next part begins with some of what was just shown.
    const overlaps = parts.of(source)[part - 1]?.start !== next.start;
    const isByFollow = tools.includes('follow') && (overlaps || !tools.includes(tool));
    return isByFollow ? '\nMore: follow next' : `\nMore: ${tool} part ${part}`;
  }

  #waysOn(view: View, tokens: number): string {
    const canFollow = this.around.tools.includes('follow');
    const { source } = view;
    const hasFolder = source.kind !== 'web' && source.path !== '/';
    const moves = canFollow ? [this.#trail.length > 1 ? 'back' : [], hasFolder ? 'up' : []].flat() : [];
    let line = '';
    for (const offer of [...moves, ...this.offers(view)]) {
      const longer = line ? `${line}, ${offer}` : `\n${canFollow ? 'Follow' : 'Headings'}: ${offer}`;
      if (estimateTokens(longer) <= tokens) line = longer;
    }
    return line;
  }

  #show(view: View): Observation {
    const { source, start, end } = view;
    const body = source.content.text.slice(start, end);
    const left = (text: string): number => Math.floor(this.around.tokens - estimateTokens(text));
    let text = body + clipped(this.#more(view), left(body));
    text = this.#label(view, Math.min(left(text), FRAME_TOKENS.most / 2)) + text;
    text += this.#waysOn(view, Math.min(left(text), FRAME_TOKENS.most));
    if (source.kind === 'file') return { text, sources: [{ document: source.document, start, end }] };
    if (source.kind === 'folder') return { text };
    return { text, pages: [{ url: source.url.href, title: source.content.headings[0]?.title ?? '', text: body }] };
  }
}
