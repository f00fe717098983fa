// The synthetic tasks of Qwen2.5-1M (arXiv 2501.15383). Each gives nothing where it cannot be sure of its answer.
import { at } from '../../../../native/numbers.ts';
import { pick, shuffled, type Random } from '../../../../native/random.ts';
import { between } from '../../documents/memory/facts.ts';
import { sentencesOf } from '../../documents/passages.ts';
import type { LongTask } from './request.ts';

export interface Paragraph {
  /** It has no blank line. */
  readonly text: string;
  readonly document: number;
}

export interface Exercise {
  readonly context: string;
  readonly question: string;
  readonly answer: string;
}

type Generator = (paragraphs: readonly Paragraph[], random: Random) => Exercise | undefined;

const GAP = '[MISSING]';
const PART = '[Part ';
const PARTS = { least: 3, most: 8 };
const ANCHOR_WORDS = 8;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
const wordsIn = (text: string) => [...segmenter.segment(text)].filter(({ isWordLike }) => isWordLike);

const joined = (paragraphs: readonly Pick<Paragraph, 'text'>[]): string =>
  paragraphs.map(({ text }) => text).join('\n\n');

/** As a reader compares, to whom neither case nor the breaking of lines makes a difference. */
const folded = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ');

const anyPlace = ({ length }: readonly unknown[], random: Random): number => between(0, length - 1, random);

function isOnlyIn(paragraphs: readonly Paragraph[], place: number): (text: string) => boolean {
  const others = folded(joined(paragraphs.toSpliced(place, 1)));
  return (text) => !others.includes(folded(text));
}

const fill: Generator = (paragraphs, random) => {
  if (paragraphs.length < 3 || joined(paragraphs).includes(GAP)) return undefined;
  const place = between(1, paragraphs.length - 2, random);
  const { text } = at(paragraphs, place);
  const sentences = sentencesOf(text);
  const first = anyPlace(sentences, random);
  const [{ start }, { end }] = [at(sentences, first), at(sentences, between(first, sentences.length - 1, random))];
  const answer = text.slice(start, end);
  if (wordsIn(answer).length < 3) return undefined;
  const shown = paragraphs.map((paragraph, index) =>
    index === place ? { text: text.slice(0, start) + GAP + text.slice(end) } : paragraph,
  );
  return { context: joined(shown), question: `Write the text that belongs in place of ${GAP}.`, answer };
};

const keyword: Generator = (paragraphs, random) => {
  const place = anyPlace(paragraphs, random);
  const { text: answer } = at(paragraphs, place);
  const words = wordsIn(answer).flatMap(({ segment }) => (/^\p{L}{4,}$|^\p{Lo}{2,}$/u.test(segment) ? [segment] : []));
  const word = paragraphs.length > 1 && shuffled(words, random).find(isOnlyIn(paragraphs, place));
  if (!word) return undefined;
  return { context: joined(paragraphs), question: `Copy the paragraph that has the word "${word}".`, answer };
};

const position: Generator = (paragraphs, random) => {
  const place = anyPlace(paragraphs, random);
  const side = pick(['before', 'after'], random);
  const neighbour = paragraphs[side === 'before' ? place - 1 : place + 1];
  const { text } = at(paragraphs, place);
  const last = wordsIn(text).slice(0, ANCHOR_WORDS).at(-1);
  if (!neighbour || !last) return undefined;
  const anchor = text.slice(0, last.index + last.segment.length).replace(/\s+/g, ' ');
  if (!isOnlyIn(paragraphs, place)(anchor)) return undefined;
  const question = `Copy the paragraph just ${side} the one that begins "${anchor}".`;
  return { context: joined(paragraphs), question, answer: neighbour.text };
};

/** Only one document has an order of its own. What the row holds of others goes before it, without labels. */
const reorder: Generator = (paragraphs, random) => {
  const { document } = pick(paragraphs, random);
  const own = paragraphs.filter((paragraph) => paragraph.document === document);
  if (own.length < PARTS.least || joined(paragraphs).includes(PART)) return undefined;
  const length = between(PARTS.least, Math.min(PARTS.most, own.length), random);
  const edge = (part: number): number => Math.round((part * own.length) / length);
  const parts = Array.from({ length }, (_, part) => joined(own.slice(edge(part), edge(part + 1))));
  if (new Set(parts.map(folded)).size < length) return undefined;
  const shown = shuffled(parts, random);
  const labelled = shown.map((text, index) => ({ text: `${PART}${index + 1}]\n${text}` }));
  return {
    context: joined([...paragraphs.filter((paragraph) => paragraph.document !== document), ...labelled]),
    question: `The ${length} numbered parts are shuffled. List their numbers in the original order, with commas.`,
    answer: parts.map((part) => shown.indexOf(part) + 1).join(', '),
  };
};

export const GENERATORS: Readonly<Record<LongTask, Generator>> = { fill, keyword, position, reorder };
