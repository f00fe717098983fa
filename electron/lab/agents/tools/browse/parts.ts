// Cuts a source into numbered parts that fit one call, and finds a place in it.
import { at } from '../../../../../native/numbers.ts';
import { lastStartedBy, pageAt, type ExtractedText, type Range } from '../../../documents/document.ts';
import { counted, quoted } from '../../../wording.ts';
import { endWithin } from '../room.ts';
import { hasPlace, nearest, numbersIn, titled, titleKey } from './naming.ts';
import type { Place, Source, View } from './source.ts';

export type Heading = ExtractedText['headings'][number];

/** Of several alike, the next one from `from` on. */
export function headingNamed({ content }: Source, words: string, from = 0, inPart = false): Heading | undefined {
  const alike = titled(content.headings, ({ title }) => title, words, inPart);
  return alike.find(({ start }) => start >= from) ?? alike[0];
}

/** Asked once for every link in sight. */
const headingsByKey = new WeakMap<ExtractedText, Map<string, Heading>>();

/** A page's own ids are not kept, so a link's fragment, or else its words, are matched to a heading's. */
export function headingLinked({ content }: Source, fragment: string, words: string): Heading | undefined {
  if (!fragment) return undefined;
  const byKey =
    headingsByKey.get(content) ?? new Map(content.headings.toReversed().map((one) => [titleKey(one.title), one]));
  headingsByKey.set(content, byKey);
  return byKey.get(titleKey(fragment)) ?? byKey.get(titleKey(words));
}

export class Parts {
  readonly #known = new WeakMap<ExtractedText, readonly Range[]>();

  constructor(private readonly tokens: number) {}

  /** What fits from here on. It ends with its page, so that one label is true of all of it. */
  from(source: Source, position: number): View | undefined {
    const { text, pages } = source.content;
    const visible = /\S/g;
    visible.lastIndex = position;
    const start = visible.exec(text)?.index;
    if (start === undefined) return undefined;
    const limit = pages[pageAt(source.content, start) ?? 0] ?? text.length;
    const end = endWithin(text, { start, end: limit }, this.tokens);
    return { source, start, end: start + text.slice(start, end).trimEnd().length };
  }

  of(source: Source): readonly Range[] {
    const known = this.#known.get(source.content);
    if (known) return known;
    const parts: Range[] = [];
    for (let view = this.from(source, 0); view; view = this.from(source, view.end))
      parts.push({ start: view.start, end: view.end });
    this.#known.set(source.content, parts);
    return parts;
  }

  /** Of the part in which this offset lies. */
  numberAt(source: Source, position: number): number {
    return lastStartedBy(this.of(source), ({ start }) => start, position) + 1;
  }

  atHeading(source: Source, { start }: Heading): View {
    return this.from(source, start) ?? this.#atPart(source, 1);
  }

  /** One that fits nothing gives the top, as in a browser. */
  atFragment(source: Source, fragment: string, words = ''): View {
    const heading = headingLinked(source, fragment, words);
    if (heading) return this.atHeading(source, heading);
    return this.locate(source, /^page=\d+$/.test(fragment) ? numbersIn(fragment) : {});
  }

  locate(source: Source, { page, part, heading }: Place): View {
    if (heading) return this.#atTitle(source, heading);
    // A model that asks for page 2 of a text without pages wants what comes second.
    if (page === undefined || source.content.pages.length === 0) return this.#atPart(source, part ?? page ?? 1);
    const first = this.numberAt(source, this.#atPage(source, page).start);
    // "page 3, part 9" is a label that was shown, and "page 3 part 2" is the second part of that page.
    const labelled = part === undefined ? undefined : this.of(source)[part - 1];
    if (labelled && pageAt(source.content, labelled.start) === page) return { source, ...labelled };
    return this.#atPart(source, first + Math.max(1, part ?? 1) - 1);
  }

  #atPart(source: Source, part: number): View {
    const parts = this.of(source);
    const range = parts[part - 1];
    if (range) return { source, ...range };
    if (parts.length === 0) throw new Error(`${source.name} has no text. ${source.content.unread[0]?.reason ?? ''}`);
    throw new Error(`There is no part ${part}: ${source.name} has ${counted(parts.length, 'part')}.`);
  }

  #atPage(source: Source, page: number): View {
    const { pages, unread } = source.content;
    if (page < 1 || page > pages.length)
      throw new Error(`There is no page ${page}: ${source.name} has ${counted(pages.length, 'page')}.`);
    const view = this.from(source, at(pages, page - 1));
    if (view && pageAt(source.content, view.start) === page) return view;
    const reason = unread.find((part) => part.page === page)?.reason;
    throw new Error(`Page ${page} of ${source.name} has no text. ${reason ?? 'Try another page.'}`);
  }

  #atTitle(source: Source, title: string): View {
    const numbers = numbersIn(title);
    const heading = headingNamed(source, title) ?? headingNamed(source, title, 0, true);
    if (heading) return this.atHeading(source, heading);
    if (hasPlace(numbers)) {
      if (!numbers.name) return this.locate(source, numbers);
      const first = this.numberAt(source, this.#atTitle(source, numbers.name).start);
      return this.#atPart(source, first + Math.max(1, numbers.part ?? 1) - 1);
    }
    const titles = source.content.headings.map((known) => known.title);
    const advice =
      titles.length > 0 ? `Nearest: # ${nearest(title, titles).join(', # ')}` : 'It has none; try "part 1".';
    throw new Error(`No heading ${quoted(title)} in ${source.name}. ${advice}`);
  }
}
