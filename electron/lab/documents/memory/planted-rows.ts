// Questions with known answers, made by code from anybody's documents: a stretch of their text, with facts planted in it.
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { pick, pickByWeight, seededRandom, type Random } from '../../../../native/random.ts';
import { estimateTokens, sentencesOf } from '../passages.ts';
import { between, inventFact, KINDS, nameMaker, type Fact } from './facts.ts';
import { wordsOf } from './overlap.ts';
import { NOT_FOUND } from './protocol.ts';

const share = z.number().min(0).max(1);

export const Planting = z.object({
  rows: z.number().int().min(1).max(100_000).default(40),
  /** The most that a row's context has, as guessed from its characters. */
  tokens: z.number().int().min(64).max(2e6).default(4000),
  /** The share of rows whose context lacks what is asked. */
  absent: share.default(0.25),
  /** The share of rows that ask about the documents' own words. */
  own: share.default(0.1),
  /** Training never sees these names and wordings. */
  wording: z.enum(['held-out', 'training']).default('held-out'),
  seed: z
    .number()
    .int()
    .min(0)
    .max(2 ** 31)
    .default(0),
});
export type Planting = z.infer<typeof Planting>;

export interface PlantedRow {
  readonly question: string;
  readonly answer: string;
  readonly context: string;
  readonly task: 'planted' | 'own' | 'absent';
}

/** With the white space that follows it. */
interface Sentence {
  readonly text: string;
  readonly gap: string;
}

/** Text is cut into sentences this many characters at a time, so that a row costs no more than its length. */
const WINDOW = 4000;
const TOKENS_PER_DECOY = 2000;
const MOST_DECOYS = 8;
/** How often a row also tells of something else about its subject. */
const OTHER_FACT_SHARE = 0.15;
/** How often a row for training has each kind of clutter. */
const CLUTTER_SHARE = 0.6;
const PHRASE_WORDS = 4;
/** In tokens, so that a reader can keep the sentence whole. */
const LONGEST_ASKED_ABOUT = 40;

/** From a random place on, through one text after another and round again. */
export function* sentencesFrom(texts: readonly string[], random: Random): Generator<Sentence, never> {
  let index = pickByWeight(
    texts.map(({ length }) => length),
    random,
  );
  let start = Math.floor(random() * at(texts, index).length);
  let isPartial = true;
  for (;;) {
    const text = at(texts, index);
    const end = Math.min(text.length, start + WINDOW);
    const sentences = sentencesOf(text, { start, end });
    const unfinished = end < text.length && sentences.length > 1 ? sentences.pop() : undefined;
    for (const sentence of sentences.slice(Number(isPartial))) {
      const after = text.slice(sentence.end, sentence.end + 3);
      const gap = /^\r?\n[\r\n]|^$/.test(after) ? '\n\n' : /^\r?\n/.test(after) ? '\n' : ' ';
      yield { text: text.slice(sentence.start, sentence.end).replace(/\s+/g, ' '), gap };
    }
    [start, isPartial] = [unfinished?.start ?? end, false];
    if (start === text.length) [index, start] = [(index + 1) % texts.length, 0];
  }
}

const sizeOf = ({ text, gap }: Sentence): number => estimateTokens(text + gap);

/** Sentences that are too long for what is left are passed over, until little is left. */
function stretchOf(texts: readonly string[], tokens: number, random: Random): Sentence[] {
  const stretch: Sentence[] = [];
  const source = sentencesFrom(texts, random);
  for (let misses = 0; misses < 3;) {
    const sentence = source.next().value;
    if (sizeOf(sentence) > tokens) misses++;
    else {
      stretch.push(sentence);
      tokens -= sizeOf(sentence);
    }
  }
  return stretch;
}

/** A fact must be a sentence of its own, also after a heading and before a small letter. */
function plant(stretch: Sentence[], text: string, random: Random): void {
  const place = between(0, stretch.length, random);
  const [before, after] = [stretch[place - 1], stretch[place]];
  const runsOn = /^\p{Lu}/u.test(after?.text ?? '') && text.endsWith('.');
  if (before && !/\p{L}{4}[.!?]$/u.test(before.text)) stretch[place - 1] = { ...before, gap: '\n\n' };
  stretch.splice(place, 0, { text, gap: runsOn ? (before?.gap ?? ' ') : '\n\n' });
}

const written = (stretch: readonly Sentence[]): string =>
  stretch
    .map(({ text, gap }) => text + gap)
    .join('')
    .trimEnd();

const PHRASE_QUESTIONS = [
  'Which word follows "@"?',
  'Complete with one word: "@ ..."',
  'The text says "@" and then what?',
  'What is the next word after "@"?',
];

/** Asks for a long word by the words before it. Undefined where the sentence has no such run of plain words. */
function askOwnWords(sentence: string, heldOut: boolean, random: Random) {
  const words = sentence.split(' ');
  const runs = words.flatMap((last, index) => {
    const phrase = words.slice(Math.max(0, index - PHRASE_WORDS), index);
    const isPlain = phrase.length === PHRASE_WORDS && phrase.every((word) => /^\p{L}+,?$/u.test(word));
    return isPlain && /^\p{L}{5,}\p{P}?$/u.test(last)
      ? [{ phrase: phrase.join(' '), answer: at(wordsOf(last), 0) }]
      : [];
  });
  if (runs.length === 0) return undefined;
  const { phrase, answer } = pick(runs, random);
  const form = pick(heldOut ? PHRASE_QUESTIONS.slice(-1) : PHRASE_QUESTIONS.slice(0, -1), random);
  return { phrase, answer, question: form.replace('@', phrase) };
}

/** A heading and a numbered line. A model that never met them answers with any name or number that is near the fact. */
function inventClutter(kinds: typeof KINDS, random: Random): string[] {
  const name = nameMaker(false);
  const heading = `${name(random)} ${between(1, 40, random)}`;
  const line = `${between(1, 40, random)} ${inventFact(pick(kinds, random), name(random), false, random).sentence}`;
  return [heading, line].filter(() => random() < CLUTTER_SHARE);
}

/** The fact that is asked for, and near misses: its kind about others, and perhaps another kind about its subject. */
function inventFacts(tokens: number, heldOut: boolean, random: Random): { fact: Fact; decoys: string[] } {
  const [kind, name] = [pick(KINDS, random), nameMaker(heldOut)];
  const subject = name(random);
  const fact = inventFact(kind, subject, heldOut, random);
  const wanted = Math.min(MOST_DECOYS, between(1, 2, random) + Math.floor(tokens / TOKENS_PER_DECOY));
  const decoys: string[] = [];
  while (decoys.length < wanted) {
    const decoy = inventFact(kind, name(random), heldOut, random);
    if (decoy.answer !== fact.answer && !subject.split(' ').some((word) => decoy.sentence.includes(word)))
      decoys.push(decoy.sentence);
  }
  const others = KINDS.filter((other) => other !== kind);
  if (random() < OTHER_FACT_SHARE) decoys.push(inventFact(pick(others, random), subject, heldOut, random).sentence);
  return { fact, decoys: heldOut ? decoys : [...decoys, ...inventClutter(others, random)] };
}

function plantedRow(texts: readonly string[], planting: Planting, isAbsent: boolean, random: Random): PlantedRow {
  const heldOut = planting.wording === 'held-out';
  const { fact, decoys } = inventFacts(planting.tokens, heldOut, random);
  const stretch: Sentence[] = [];
  let room = planting.tokens;
  const planted = [...(isAbsent ? [] : [fact.sentence]), ...decoys].filter(
    (sentence) => (room -= sizeOf({ text: sentence, gap: '\n\n\n\n' })) >= 0,
  );
  for (const sentence of stretchOf(texts, room, random)) stretch.push(sentence);
  const source = random() >= planting.own ? [] : isAbsent ? stretchOf(texts, room, random) : stretch;
  const short = source.filter((sentence) => sizeOf(sentence) <= LONGEST_ASKED_ABOUT);
  const own = short.length > 0 ? askOwnWords(pick(short, random).text, heldOut, random) : undefined;
  for (const sentence of planted) plant(stretch, sentence, random);
  const context = written(stretch);
  const asksOwn = own !== undefined && context.split(own.phrase).length === (isAbsent ? 1 : 2);
  const { question, answer } = asksOwn ? own : fact;
  if (isAbsent) return { question, answer: NOT_FOUND, context, task: 'absent' };
  return { question, answer, context, task: asksOwn ? 'own' : 'planted' };
}

/** A row depends only on the seed and its place, and any first rows have their share of absent facts. */
export function* plantedRows(documents: readonly string[], planting: Planting): Generator<PlantedRow> {
  const texts = documents.filter((text) => text.trim() !== '');
  if (texts.length === 0) throw new Error('The documents hold no text to plant facts in; choose others.');
  const { rows, absent, seed, wording } = planting;
  for (let row = 0; row < rows; row++) {
    const isAbsent = Math.floor((row + 1) * absent) > Math.floor(row * absent);
    yield plantedRow(texts, planting, isAbsent, seededRandom(seed, Number(wording === 'held-out'), row));
  }
}
