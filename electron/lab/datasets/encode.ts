import { targetCount, type Sequence } from '../../../native/model/token-tree.ts';
import { ranges } from '../../../native/numbers.ts';
import { ChatFormat, FormatError } from '../chat/chat-format.ts';
import type { Habits } from '../chat/habits.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import type { Recipe } from '../training/recipe.ts';
import type { Example } from './example.ts';
import type { ProblemList } from './read-examples.ts';

const DEFAULT_TEXT_WINDOW = 1024;

/** What a batch counts: one conversation, or one window of a text. */
export interface Item {
  readonly line: number;
  readonly sequences: readonly Sequence[];
  /** Whether the limit on length cut off the end of its replies. */
  readonly shortened: boolean;
  /** A window of a text, which may be cut into shorter ones. */
  readonly isText?: boolean;
}

export const longestOf = (items: readonly Item[]): number =>
  items.flatMap((item) => item.sequences).reduce((longest, { tokens }) => Math.max(longest, tokens.length), 0);

/** Each window begins with the last token of the one before, so that every token is predicted once. */
export const textWindows = (tokens: Int32Array, length: number): Sequence[] =>
  ranges(tokens.length - 1, length - 1).map((range) => ({
    tokens: tokens.subarray(range.start, range.start + range.length + 1),
    mask: new Uint8Array(range.length + 1).fill(1, 1),
  }));

export interface EncodingSettings extends Habits {
  /** `sft` refuses plain text, `cpt` trains every token of a conversation too, and without either each row is taken as it is. */
  readonly method?: Recipe['method'];
  readonly maxLength?: number;
  /** Where these set `maxLength`. */
  readonly stages?: string;
}

/** Turns examples into masked tokens. */
export class ExampleEncoder {
  /** How many rows the limit on length has cut or left out. */
  tooLong = 0;
  #format: ChatFormat | undefined;
  readonly #maxLength: number;

  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly settings: EncodingSettings,
  ) {
    this.#maxLength = Math.min(settings.maxLength ?? Infinity, vocabulary.contextLength);
  }

  /** A row that cannot be used gives no item, and goes on the list. */
  encode(example: Example, problems: ProblemList): Item[] {
    const { line } = example;
    try {
      if ('text' in example)
        return this.#windows(example.text).map((sequence) => ({
          line,
          sequences: [sequence],
          shortened: false,
          isText: true,
        }));
      this.#format ??= new ChatFormat(this.vocabulary, this.settings);
      return [{ line, ...this.#withinLimit(this.#format.sequences(example, this.#maxLength)) }];
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      problems.add({ line, message: error.message });
      return [];
    }
  }

  #windows(text: string): Sequence[] {
    const { vocabulary, settings } = this;
    if (settings.method === 'sft')
      throw new FormatError('it is plain text, with no reply. Train on it with --method cpt.');
    const end = vocabulary.specialId('<|endoftext|>') ?? vocabulary.endOfSequence;
    const tokens = Int32Array.from(vocabulary.encodeFromStart(vocabulary.quote(text)).concat(end));
    return textWindows(tokens, Math.min(settings.maxLength ?? DEFAULT_TEXT_WINDOW, this.#maxLength));
  }

  #withinLimit(whole: Sequence[]): Omit<Item, 'line'> {
    const limit = this.#maxLength;
    const marked =
      this.settings.method === 'cpt' ? whole.slice(-1).map((last) => ({ ...last, mask: last.mask.fill(1, 1) })) : whole;
    const sequences = marked
      .map(({ tokens, mask }) => ({ tokens: tokens.slice(0, limit), mask: mask.slice(0, limit) }))
      .filter((sequence) => targetCount(sequence) > 0);
    const shortened = whole.some(({ tokens }) => tokens.length > limit);
    this.tooLong += Number(shortened);
    if (sequences.length === 0) {
      const start = (whole[0]?.mask.indexOf(1) ?? 0) + 1;
      const unstaged =
        limit < this.vocabulary.contextLength ? 'raise --max-length' : 'choose a model with a longer context';
      const remedy = this.settings.stages ? 'add a longer stage' : unstaged;
      throw new FormatError(
        `its reply begins at token ${start}, past the limit of ${limit}. Shorten the prompt or ${remedy}.`,
      );
    }
    return { sequences, shortened };
  }
}
