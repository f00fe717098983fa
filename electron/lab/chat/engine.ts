// What llama.cpp and our own engine have in common: one long sequence, and replies written a token at a time.
import type { Route } from '../context/route.ts';
import { ChatFormat, type Turn } from './chat-format.ts';
import type { Habits } from './habits.ts';
import {
  hasStopped,
  newTokensOf,
  THINKING_SAMPLING,
  type LanguageModel,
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
}

export type Watching = Pick<ReplyOptions, 'signal' | 'onRead'>;

export abstract class Engine implements AsyncDisposable {
  /** Without a route, the model is used as its file declares it. */
  protected constructor(
    readonly vocabulary: Vocabulary,
    protected route: Route | undefined,
  ) {}

  /** Goes on by this route if it can without being opened again, and says whether it does. */
  abstract adopt(route: Route | undefined): boolean;

  /** 0 is the base, and 1 the adapter as it was trained. A change forgets what was read. */
  abstract setAdapterStrength(strength: number): Promise<void>;

  /** Of each token of the reply. */
  abstract logProbabilities(turn: Turn): Promise<number[]>;

  /** Makes room for this length, with as many of the tokens as a saved state holds, and says how many that is. */
  abstract restore(tokens: readonly number[], length: number, stateFile?: string): Promise<number>;

  /** Reads one more batch of the tokens given to `restore`, and says how many it then holds. */
  abstract readOn(tokens: readonly number[], watching?: Watching): Promise<number>;

  /** A crash on the way leaves a file that holds less, and none that is wrong. */
  abstract save(stateFile: string): Promise<void>;

  abstract [Symbol.asyncDispose](): Promise<void>;

  /** Reads what it does not hold of the prompt, and yields the tokens that follow for as long as they are taken. */
  protected abstract continuation(
    prompt: readonly number[],
    drawing: Drawing,
    watching: Watching,
  ): AsyncIterable<number>;

  speaking(habits: Habits): LanguageModel {
    const format = new ChatFormat(this.vocabulary, habits);
    return {
      thinks: format.thinks,
      reply: (conversation, options) =>
        this.#generate(format.prompt(conversation, options.step?.soFar), format.thinks, options),
      countTokens: (conversation, soFar) => format.prompt(conversation, soFar).length,
    };
  }

  async #generate(prompt: number[], thinks: boolean, options: ReplyOptions): Promise<Reply> {
    const { vocabulary } = this;
    const window = this.route?.capacity ?? vocabulary.contextLength;
    if (prompt.length >= window) {
      throw new Error(`The prompt has ${prompt.length} tokens and the model reads at most ${window}; shorten it.`);
    }
    const limit = Math.min(newTokensOf(options, thinks), window - prompt.length);
    const defaults = thinks ? THINKING_SAMPLING : { temperature: 0, topP: 1, topK: 0 };
    const { step, seed, temperature = defaults.temperature } = options;
    const sampling = { ...defaults, temperature, seed, grammar: step?.grammar };
    const text = new ReplyText(opensReasoning(vocabulary, prompt), options.onText, { verbatim: step !== undefined });
    const all = [...prompt];
    let shown = all.length;
    const show = (always: boolean): void => {
      const piece = vocabulary.decodeSpan(all, shown, all.length);
      if (piece.endsMidCharacter && !always) return;
      shown = all.length;
      text.add(piece.text);
    };
    const count = (): number => all.length - prompt.length;
    const overBudget = (): boolean => text.isReasoning && count() >= (options.thinkingBudget ?? Infinity);

    let ended = false;
    while (!ended && count() < limit) {
      const watching = { signal: options.signal, onRead: count() === 0 ? options.onRead : undefined };
      for await (const token of this.continuation([...all], { ...sampling, count: limit - count() }, watching)) {
        options.signal?.throwIfAborted();
        ended = vocabulary.endsReply(token);
        if (ended) break;
        all.push(token);
        show(false);
        ended = hasStopped(text.answer, step);
        if (ended || count() >= limit || overBudget()) break;
      }
      if (!ended && overBudget()) all.push(...vocabulary.encode(`\n${THINK_CLOSE}\n\n`));
      show(true);
    }
    text.finish();
    const reply = { text: text.answer, reasoning: text.reasoning, cutOff: !ended, tokens: count() };
    return step ? { ...reply, ids: all.slice(prompt.length) } : reply;
  }
}
