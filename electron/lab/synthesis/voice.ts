// A model as synthesis speaks to it: by example, under a schema, and never twice about the same thing.
import { z } from 'zod';
import { at } from '../../../native/numbers.ts';
import { PromptTooLong, type LanguageModel, type ReplyOptions } from '../chat/language-model.ts';
import type { Message } from '../chat/messages.ts';
import { RefusedPrompt } from '../chat/server-faults.ts';
import { asControlFree } from '../chat/server-request.ts';
import { disarming } from '../chat/tags.ts';
import type { Notebook } from '../documents/asking/notebook.ts';
import { keyOf } from '../documents/asking/reading-cache.ts';
import type { Turns } from '../jobs/turns.ts';
import { parseJson, spacedJson } from '../json.ts';
import type { Budget } from './budget.ts';

/** SPELL's. */
const TEMPERATURE = 0.7;
/** Kept in place of a reply. No model writes it. */
const TOO_LONG = '\0too long';

/** One kind of call. A small model follows the examples, and a large one the instruction. */
export interface Task<Output> {
  readonly name: string;
  readonly instruction: string;
  readonly examples: readonly (readonly [input: string, output: Output])[];
  /** Of an object. Without one, the reply is plain text. */
  readonly schema?: z.ZodType<Output>;
  readonly tokens: number;
}

export const words = (longest: number) => z.string().min(1).max(longest);

const asText = disarming(['text']);

/** Someone's text inside a prompt, which it cannot close. */
export const fenced = (text: string): string => `<text>\n${asText(text)}\n</text>`;

/** As the grammar spaces it. */
const spelled = (output: unknown): string => (typeof output === 'string' ? output : spacedJson(output));

export interface Line {
  /** Loads the model. */
  readonly open: () => Promise<LanguageModel>;
  readonly identity: unknown;
  readonly turns: Turns;
  readonly budget: Budget;
  readonly notebook: Notebook;
  readonly signal: AbortSignal;
  /** The user's advice, which goes before each instruction. */
  readonly system?: string;
}

export class Voice {
  readonly #underWay = new Map<string, Promise<string[]>>();

  constructor(private readonly line: Line) {}

  /** The same model, with some of its line changed. */
  with(changes: Partial<Line>): Voice {
    return new Voice({ ...this.line, ...changes });
  }

  /** Nothing if the reply is not in the task's form. Without a seed it is the likeliest one. */
  async perform<Output>(task: Task<Output>, input: string, seed?: number): Promise<Output | undefined> {
    const { name, instruction, examples, schema, tokens } = task;
    const messages: Message[] = [
      { role: 'system', content: [this.line.system, instruction].filter(Boolean).join('\n\n') },
      ...examples.flatMap(([given, output]): Message[] => [
        { role: 'user', content: given },
        { role: 'assistant', content: spelled(output) },
      ]),
      { role: 'user', content: asControlFree(input) },
    ];
    const reply = await this.#reply(messages, {
      maxNewTokens: tokens,
      temperature: seed === undefined ? 0 : TEMPERATURE,
      seed,
      schema: schema && { ...z.toJSONSchema(schema), $schema: undefined, title: name },
    });
    if (!schema) return reply.trim() as Output;
    // A server that knows no schemas may put words or a fence around the object.
    return schema.safeParse(parseJson(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1))).data;
  }

  async #reply(messages: Message[], options: ReplyOptions): Promise<string> {
    const { open, identity, turns, budget, notebook, signal: stop } = this.line;
    const ask = async (signal: AbortSignal): Promise<string> => {
      signal.throwIfAborted();
      const model = await open();
      return model.reply({ messages }, { ...options, signal }).then(({ text }) => text, unlessTooLong);
    };
    const [key, prompt] = [keyOf(identity, messages, options), messages.map(({ content }) => content)];
    const work =
      this.#underWay.get(key) ??
      notebook.recall([key], async () => [await turns.take(prompt, () => budget.spend(ask, stop))]);
    this.#underWay.set(key, work);
    const reply = at(await work.finally(() => this.#underWay.delete(key)), 0);
    if (reply === TOO_LONG)
      throw new PromptTooLong(
        'A passage and its instructions do not fit the model; choose one that reads 2,048 tokens or more.',
      );
    return reply;
  }
}

function unlessTooLong(error: unknown): string {
  if (error instanceof PromptTooLong || (error instanceof RefusedPrompt && error.isTooLong)) return TOO_LONG;
  throw error;
}
