// What llama.cpp and our own engine have in common: one long sequence, and replies written a token at a time.
import type { Route } from '../context/route.ts';
import { ChatFormat, type Turn } from './chat-format.ts';
import type { Habits } from './habits.ts';
import type { LanguageModel } from './language-model.ts';
import type { Vocabulary } from './vocabulary.ts';
import { writeReply, type Drawing, type TokenSource, type Watching } from './write-reply.ts';

export type { Drawing, Watching };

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
        writeReply(this.#source(), format.prompt(conversation, options.step?.soFar), format.thinks, options),
      countTokens: (conversation, soFar) => format.prompt(conversation, soFar).length,
    };
  }

  #source(): TokenSource {
    const { vocabulary, route } = this;
    const window = route?.capacity ?? vocabulary.contextLength;
    return { vocabulary, window, continuation: this.continuation.bind(this) };
  }
}
