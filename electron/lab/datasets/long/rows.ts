// Fills rows to a length in the model's own tokens, from stretches of the user's documents.
import { createHash } from 'node:crypto';
import { at, sum } from '../../../../native/numbers.ts';
import { seededRandom, type Random } from '../../../../native/random.ts';
import { between } from '../../documents/memory/facts.ts';
import { estimateTokens, passagesOf } from '../../documents/passages.ts';
import { counted } from '../../wording.ts';
import { SHORT_EVERY, type LongRows, type LongTask } from './request.ts';
import { GENERATORS, type Exercise, type Paragraph } from './tasks.ts';

/** Paragraphs are taken whole, so a row may fall short of its length by this share. */
const SLACK = 0.1;
const PARAGRAPH = { mostTokens: 96, leastPerRow: 24 };
const CALIBRATION_CHARACTERS = 20_000;
/** Stretches that are tried for one row, and places in each that a task is tried at. */
const ATTEMPTS = { stretches: 40, places: 12 };

export interface Ruler {
  text(text: string): number;
  /** As it is trained on. */
  row(exercise: Exercise): number;
}

export interface LongRow extends Exercise {
  readonly task: LongTask;
  readonly tokens: number;
}

class Shelf {
  readonly #paragraphs: Paragraph[];
  /** Counted when they are first needed, since the documents may be far larger than all rows. */
  readonly #sizes = new Map<Paragraph, number>();

  constructor(
    texts: readonly string[],
    length: number,
    private readonly ruler: Ruler,
  ) {
    const sample = texts.reduce((a, b) => (b.length > a.length ? b : a), '').slice(0, CALIBRATION_CHARACTERS);
    const guessedPerToken = estimateTokens(sample) / Math.max(1, ruler.text(sample));
    const size = guessedPerToken * Math.min(PARAGRAPH.mostTokens, length / PARAGRAPH.leastPerRow);
    this.#paragraphs = texts.flatMap((text, document) =>
      passagesOf(text, size).map(({ start, end }) => ({
        document,
        text: text.slice(start, end).replace(/\n\s*\n/g, '\n'),
      })),
    );
    const tokens = this.sizeOf(this.stretch(length, () => 0));
    if (tokens < length)
      throw new Error(
        `The documents have about ${counted(tokens, 'token')}, too few for a row of ${length.toLocaleString('en')}; add documents, or lower --tokens.`,
      );
  }

  sizeOf(paragraphs: readonly Paragraph[]): number {
    return sum(
      paragraphs.map((paragraph) => {
        const size = this.#sizes.get(paragraph) ?? this.ruler.text(`${paragraph.text}\n\n`);
        this.#sizes.set(paragraph, size);
        return size;
      }),
    );
  }

  /** Neighbours that have at least so many tokens together, or else all. */
  stretch(tokens: number, random: Random): Paragraph[] {
    const all = this.#paragraphs;
    let start = Math.floor(random() * all.length);
    let end = start;
    for (let taken = 0; taken < tokens && end - start < all.length;)
      taken += this.sizeOf([at(all, end < all.length ? end++ : --start)]);
    return all.slice(start, end);
  }
}

function firstOf<Result>(attempts: number, attempt: () => Result | undefined): Result | undefined {
  for (let left = attempts; left > 0; left--) {
    const result = attempt();
    if (result) return result;
  }
  return undefined;
}

/** The answer's length is known only once it is chosen, so paragraphs are given up until all fits. */
function fitted(task: LongTask, length: number, shelf: Shelf, ruler: Ruler, random: Random): LongRow | undefined {
  const paragraphs = shelf.stretch(length, random);
  while (paragraphs.length > 0) {
    const exercise = firstOf(ATTEMPTS.places, () => GENERATORS[task](paragraphs, random));
    if (!exercise) return undefined;
    const tokens = ruler.row(exercise);
    if (tokens <= length) return tokens >= (1 - SLACK) * length ? { ...exercise, task, tokens } : undefined;
    for (let excess = tokens - length; excess > 0 && paragraphs.length > 0;)
      excess -= shelf.sizeOf(paragraphs.splice(-1));
  }
  return undefined;
}

const NEEDS: Readonly<Record<LongTask, string>> = {
  fill: 'sentences of several words',
  keyword: 'a word that only one paragraph has',
  position: 'a paragraph that begins like no other',
  reorder: 'a document of three different paragraphs or more',
};

/** The tasks take turns. Of each, three rows in four have the full length, and one has a quarter to a half of it. */
export function* longRows(texts: readonly string[], wanted: LongRows, ruler: Ruler): Generator<LongRow> {
  const tasks = [...new Set(wanted.tasks)];
  const made = new Set<string>();
  const isNew = ({ context, question }: Exercise): boolean =>
    made.size < made.add(createHash('sha1').update(context).update(question).digest('base64')).size;

  // The longest first, since that is the one that the documents may be too small for.
  for (const length of [...new Set(wanted.tokens)].sort((a, b) => b - a)) {
    const shelf = new Shelf(texts, length, ruler);
    for (let index = 0; index < wanted.rows; index++) {
      const [round, turn] = [Math.floor(index / tasks.length), index % tasks.length];
      const [task, isShort] = [at(tasks, turn), (round + turn) % SHORT_EVERY === SHORT_EVERY - 1];
      const random = seededRandom(wanted.seed, length, index);
      const row = firstOf(ATTEMPTS.stretches, () => {
        const aim = isShort ? between(Math.ceil(length / 4), Math.floor(length / 2), random) : length;
        const candidate = fitted(task, aim, shelf, ruler, random);
        return candidate && isNew(candidate) ? candidate : undefined;
      });
      if (!row)
        throw new Error(
          `The documents yield no more ${task} rows for --tokens ${length}, after ${counted(round, 'row')}: each must be new, and needs ${NEEDS[task]}. Add more varied documents, lower --rows, or leave ${task} out of --tasks.`,
        );
      yield row;
    }
  }
}
