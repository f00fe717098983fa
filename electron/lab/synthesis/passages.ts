// The documents in passages, each on one side of the split, and an index of their words.
import { at, sum } from '../../../native/numbers.ts';
import { seededRandom } from '../../../native/random.ts';
import { keyOf } from '../documents/asking/reading-cache.ts';
import { pageAt, textOf, type Corpus, type Span } from '../documents/document.ts';
import { sentencesOf } from '../documents/passages.ts';
import { titledPassages } from '../documents/search/word-index.ts';
import { holds, tellingTerms, termsOf } from './phrases.ts';
import type { SynthSettings } from './request.ts';
import type { Evidence, Split } from './set-store.ts';

/** A document with more of the passages than this is split in parts, of a tenth of them each. */
const LARGEST_SOURCE = 0.25;
const PARTS = 10;
const SPLIT_STREAM = 1;

export interface Passage extends Span {
  readonly index: number;
  /** The headings that it stands under. */
  readonly titles: readonly string[];
  readonly source: string;
  readonly split: Split;
}

type Unsplit = Omit<Passage, 'index' | 'split'>;

function sourcesOf({ documents }: Corpus): Unsplit[][] {
  // A copy of a passage could fall on the other side of the split, so only the first counts.
  const seen = new Set<string>();
  const cut = documents.map((content) =>
    [...titledPassages(content)].filter(
      ({ start, end, titles }) => seen.size < seen.add(keyOf(titles, content.text.slice(start, end))).size,
    ),
  );
  const total = sum(cut.map(({ length }) => length));
  return cut.flatMap((passages, document) => {
    const size = passages.length > LARGEST_SOURCE * total ? Math.ceil(total / PARTS) : passages.length;
    const [{ name }, parts] = [at(documents, document), Math.ceil(passages.length / size) || 0];
    return Array.from({ length: parts }, (_, part) => {
      const source = parts > 1 ? `${name}, part ${part + 1}` : name;
      return passages.slice(part * size, (part + 1) * size).map((passage) => ({ ...passage, document, source }));
    });
  });
}

/** Neighbours are held out together, since a question across documents needs several that speak of the same things. */
function heldOutOf(sources: readonly Unsplit[][], { holdOut, seed }: Pick<SynthSettings, 'holdOut' | 'seed'>) {
  const held = new Set<number>();
  let wanted = holdOut * sum(sources.map(({ length }) => length));
  let next = Math.floor(seededRandom(seed, SPLIT_STREAM)() * sources.length);
  for (; wanted > 0 && held.size < sources.length - 1; next = (next + 1) % sources.length) {
    const { length } = at(sources, next);
    if (held.size > 0 && length > 2 * wanted) break;
    held.add(next);
    wanted -= length;
  }
  return held;
}

export class Passages {
  readonly all: readonly Passage[];
  readonly sides: Readonly<Record<Split, readonly Passage[]>>;
  readonly #byTerm = new Map<string, Passage[]>();

  constructor(
    readonly corpus: Corpus,
    settings: Pick<SynthSettings, 'holdOut' | 'seed'>,
  ) {
    const sources = sourcesOf(corpus);
    const held = heldOutOf(sources, settings);
    this.all = sources
      .flatMap((passages, source) => passages.map((passage) => ({ passage, isHeld: held.has(source) })))
      .map(({ passage, isHeld }, index): Passage => ({ ...passage, index, split: isHeld ? 'held-out' : 'train' }));
    const side = (wanted: Split): Passage[] => this.all.filter(({ split }) => split === wanted);
    this.sides = { train: side('train'), 'held-out': side('held-out') };
    for (const passage of this.all)
      for (const term of new Set(termsOf(this.shown(passage))))
        if (!this.#byTerm.get(term)?.push(passage)) this.#byTerm.set(term, [passage]);
  }

  text(span: Span): string {
    return textOf(this.corpus, span);
  }

  /** The nearest two headings, which often say whom "it" stands for. */
  title({ titles }: Passage): string {
    return titles.slice(-2).join(' > ');
  }

  /** As a model reads it. */
  shown(passage: Passage): string {
    const text = this.text(passage);
    const isHeaded = passage.titles.slice(-2).every((title) => text.slice(0, 2 * title.length + 80).includes(title));
    return isHeaded ? text : `${this.title(passage)}\n${text}`;
  }

  sentences({ document, start, end }: Passage): Span[] {
    return sentencesOf(at(this.corpus.documents, document).text, { start, end }).map((one) => ({ document, ...one }));
  }

  /** In order. No terms find nothing. */
  withTerms(terms: readonly string[]): readonly Passage[] {
    const [rarest = [], ...others] = terms
      .map((term) => this.#byTerm.get(term) ?? [])
      .sort((a, b) => a.length - b.length);
    return others.reduce((left, list) => {
      const held = new Set(left);
      return list.filter((passage) => held.has(passage));
    }, rarest);
  }

  /** Also those that use only its first or last word, in a document that has it in full. */
  mentioning(name: string): readonly Passage[] {
    const terms = tellingTerms(name);
    const inFull = this.withTerms(terms);
    if (terms.length < 2 || !/^\p{Lu}\S* .*\p{L}$/u.test(name)) return inFull;
    const documents = new Set(inFull.filter((one) => holds(this.shown(one), name)).map(({ document }) => document));
    const inShort = [terms.slice(0, 1), terms.slice(-1)]
      .flatMap((term) => this.withTerms(term))
      .filter(({ document }) => documents.has(document));
    return [...new Set([...inFull, ...inShort])].sort((a, b) => a.index - b.index);
  }

  evidence({ source }: Passage, quote: Span): Evidence {
    const [content, { start, end }] = [at(this.corpus.documents, quote.document), quote];
    const { file, name, version } = content;
    return { file, name, version, page: pageAt(content, start), start, end, quote: this.text(quote), source };
  }
}
