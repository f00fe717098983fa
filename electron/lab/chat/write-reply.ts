// The one loop that writes a reply, whatever gives it the tokens.
import { parseJson } from '../json.ts';
import {
  hasStopped,
  newTokensOf,
  PromptTooLong,
  THINKING_SAMPLING,
  type Reply,
  type ReplyOptions,
} from './language-model.ts';
import { THINK_CLOSE } from './messages.ts';
import { opensReasoning, ReplyText } from './reply-text.ts';
import type { Vocabulary } from './vocabulary.ts';

export interface Drawing {
  /** The most tokens that will be taken. */
  readonly count: number;
  /** 0 takes the likeliest. */
  readonly temperature: number;
  readonly topP: number;
  /** 0 sets no limit. */
  readonly topK: number;
  readonly seed?: number;
  /** In GBNF, for llama.cpp. */
  readonly grammar?: string;
  readonly schema?: object;
}

export type Watching = Pick<ReplyOptions, 'signal' | 'onRead'>;

export interface TokenSource {
  readonly vocabulary: Vocabulary;
  /** The most tokens of a prompt and its reply. */
  readonly window: number;
  /** Yields the tokens that follow the prompt for as long as they are taken. */
  continuation(prompt: readonly number[], drawing: Drawing, watching: Watching): AsyncIterable<number>;
}

/** A caller that follows the answer through `onText`, and decides from it how the reply goes on. */
export interface Steering {
  /** In GBNF, for the rest of the answer. It may appear at any token, and then stays. Reasoning is never held to it. */
  readonly grammar: string | undefined;
  readonly isOver: boolean;
  /** Whether control tokens are part of the text, as they are to a grammar. */
  readonly readsControls: boolean;
}

export interface WritingOptions extends ReplyOptions {
  readonly steering?: Steering;
  /** All of the text is the answer, with any reasoning in it. */
  readonly verbatim?: boolean;
}

/** A schema's grammar would go on with blank lines. */
const isWholeObject = (text: string): boolean => text.trimEnd().endsWith('}') && parseJson(text) !== undefined;

export async function writeReply(
  source: TokenSource,
  prompt: readonly number[],
  thinks: boolean,
  options: WritingOptions,
): Promise<Reply> {
  const { vocabulary, window } = source;
  if (prompt.length >= window)
    throw new PromptTooLong(
      `The prompt has ${prompt.length} tokens and the model reads at most ${window}; shorten it.`,
    );
  const limit = Math.min(newTokensOf(options, thinks), window - prompt.length);
  const defaults = thinks ? THINKING_SAMPLING : { temperature: 0, topP: 1, topK: 0 };
  const { step, steering, schema, seed, temperature = defaults.temperature, verbatim = step !== undefined } = options;
  const sampling = { ...defaults, temperature, seed, schema };
  const text = new ReplyText(opensReasoning(vocabulary, prompt), options.onText, { verbatim });
  const all = [...prompt];
  let shown = all.length;
  const show = (always: boolean): void => {
    const piece = vocabulary.decodeSpan(all, shown, all.length, { controls: steering?.readsControls });
    if (piece.endsMidCharacter && !always) return;
    shown = all.length;
    text.add(piece.text);
  };
  const count = (): number => all.length - prompt.length;
  const overBudget = (): boolean => text.isReasoning && count() >= (options.thinkingBudget ?? Infinity);
  const grammarNow = (): string | undefined => step?.grammar ?? (text.isReasoning ? undefined : steering?.grammar);

  let ended = false;
  while (!ended && count() < limit) {
    const watching = { signal: options.signal, onRead: count() === 0 ? options.onRead : undefined };
    const drawing = { ...sampling, grammar: grammarNow(), count: limit - count() };
    for await (const token of source.continuation([...all], drawing, watching)) {
      options.signal?.throwIfAborted();
      ended = vocabulary.endsReply(token);
      if (ended) break;
      all.push(token);
      show(false);
      ended = steering?.isOver ?? (hasStopped(text.answer, step) || (!!schema && isWholeObject(text.answer)));
      if (ended || count() >= limit || overBudget() || grammarNow() !== drawing.grammar) break;
    }
    // A model that ends in its reasoning still owes the answer that a grammar asks for.
    if (ended ? text.isReasoning && steering?.grammar !== undefined : overBudget()) {
      const closing = vocabulary.encode(`\n${THINK_CLOSE}\n\n`);
      ended = false;
      if (count() + closing.length > limit) break;
      all.push(...closing);
    }
    show(true);
  }
  show(true);
  text.finish();
  const reply = { text: text.answer, reasoning: text.reasoning, cutOff: !ended, tokens: count() };
  return step ? { ...reply, ids: all.slice(prompt.length) } : reply;
}
