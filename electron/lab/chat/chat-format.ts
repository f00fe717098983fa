import type { Sequence } from '../../../native/model/token-tree.ts';
import { at, commonPrefixLength } from '../../../native/numbers.ts';
import { describeFailure } from '../errors.ts';
import type { Habits } from './habits.ts';
import { compileTemplate, type Render } from './jinja.ts';
import type { Stretch } from './language-model.ts';
import { splitReasoning, THINK_CLOSE, THINK_OPEN, type Conversation, type Message } from './messages.ts';
import type { Vocabulary } from './vocabulary.ts';

/** A conversation that this model's template cannot write. Other conversations may be fine. */
export class FormatError extends Error {}

export interface Turn {
  readonly prompt: number[];
  /** Up to and including the token that ends it. */
  readonly reply: number[];
}

const startsWith = (tokens: readonly number[], prefix: readonly number[]): boolean =>
  commonPrefixLength(tokens, prefix) === prefix.length;

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) =>
      item === undefined ? [] : [[change(key), mapStrings(item, change)]],
    ),
  );
}

/** A server makes a format for every request, and compiling takes longer than rendering. */
const compiled = new WeakMap<Vocabulary, Render>();

/** Turns conversations into tokens with the model's own template. */
export class ChatFormat {
  /** Whether replies begin with reasoning. Left to itself, a model thinks if its template provides for that. */
  readonly thinks: boolean;
  readonly #template: Render;
  readonly #writesReasoning: boolean;

  constructor(
    readonly vocabulary: Vocabulary,
    private readonly habits: Habits,
  ) {
    const source = vocabulary.template;
    if (!source)
      throw new Error('The model has no chat template; choose an instruct model, or train it with --method cpt.');
    try {
      this.#template = compiled.get(vocabulary) ?? compileTemplate(source);
      compiled.set(vocabulary, this.#template);
    } catch (error) {
      throw new Error(`The model's chat template cannot be read (${describeFailure(error)}); choose another model.`, {
        cause: error,
      });
    }
    this.#writesReasoning = source.includes('reasoning_content');
    const canThink =
      source.includes('enable_thinking') || source.includes(THINK_OPEN, source.lastIndexOf('add_generation_prompt'));
    this.thinks = habits.thinking === 'on' || (habits.thinking !== 'off' && canThink);
  }

  /** What the model reads before it replies, or before it goes on with its reply. */
  prompt(conversation: Conversation, soFar: readonly Stretch[] = []): number[] {
    const start = this.vocabulary.encodeFromStart(this.#render(conversation, true));
    return start.concat(soFar.flatMap((stretch) => this.#tokensOf(stretch)));
  }

  /** A reply in stretches, masked by who wrote each. With `ends`, the token that ends a reply follows. */
  stretched(conversation: Conversation, stretches: readonly Stretch[], ends: boolean): Sequence {
    const ended: Conversation = { messages: [...conversation.messages, { role: 'assistant', content: '.' }] };
    const parts = [
      { tokens: this.prompt(conversation), own: 0 },
      ...stretches.map((stretch) => ({ tokens: this.#tokensOf(stretch), own: Number(!stretch.given) })),
      { tokens: ends ? this.lastTurn(ended).reply.slice(-1) : [], own: 1 },
    ];
    return {
      tokens: Int32Array.from(parts.flatMap(({ tokens }) => tokens)),
      mask: Uint8Array.from(parts.flatMap(({ tokens, own }) => tokens.map(() => own))),
    };
  }

  /** The last message, which is the assistant's, after the prompt that the model would get for it in use. */
  lastTurn(conversation: Conversation): Turn {
    const { vocabulary } = this;
    const last = at(conversation.messages, conversation.messages.length - 1);
    const promptText = this.#render({ ...conversation, messages: conversation.messages.slice(0, -1) }, true);
    const replyText = this.#replyText(promptText, this.#render(conversation, false), last);
    if (last.tool_calls?.some((call) => !vocabulary.unquote(replyText).includes(call.function.name))) {
      throw new FormatError("the model's chat template cannot write tool calls. Use a model that can, such as a Qwen.");
    }
    const prompt = vocabulary.encodeFromStart(promptText);
    const whole = vocabulary.encodeFromStart(promptText + replyText);
    // A reply that begins with white space can merge into the prompt's last token, which it could not do in use.
    const reply = startsWith(whole, prompt) ? whole.slice(prompt.length) : vocabulary.encode(replyText);
    return { prompt, reply: this.#upToEnd(reply) };
  }

  /**
   * Every reply of the conversation, masked. That takes one sequence, and one more wherever the template rewrites
   * what came before, as Qwen3's does when it drops earlier reasoning.
   */
  sequences(conversation: Conversation, maxLength = Infinity): Sequence[] {
    const built: { tokens: number[]; mask: number[] }[] = [];
    for (const [index, { role }] of conversation.messages.entries()) {
      if (role !== 'assistant' || index === 0) continue;
      const { prompt, reply } = this.lastTurn({ ...conversation, messages: conversation.messages.slice(0, index + 1) });
      const previous = built.at(-1);
      const earlier = previous && startsWith(prompt, previous.tokens) ? built.pop()?.mask : undefined;
      const mask = [...prompt.map((_, position) => earlier?.[position] ?? 0), ...reply.map(() => 1)];
      built.push({ tokens: [...prompt, ...reply], mask });
      if (prompt.length >= maxLength) break;
    }
    return built.map(({ tokens, mask }) => ({ tokens: Int32Array.from(tokens), mask: Uint8Array.from(mask) }));
  }

  /** The last message as a reward compares with it: its words, or its tool calls as the model would write them. */
  reference(conversation: Conversation): string {
    const { content, tool_calls: calls } = at(conversation.messages, conversation.messages.length - 1);
    return calls
      ? splitReasoning(this.vocabulary.decode(this.lastTurn(conversation).reply.slice(0, -1))).answer
      : content;
  }

  /** Each is tokenised by itself, and what was sampled is never tokenised again. */
  #tokensOf({ text, ids, given }: Stretch): readonly number[] {
    return ids ?? this.vocabulary.encode(this.vocabulary.quote(text, { keepTags: !given }));
  }

  #replyText(promptText: string, wholeText: string, last: Message): string {
    if (wholeText.startsWith(promptText)) return wholeText.slice(promptText.length);
    // Some templates open the reasoning in a prompt, or close it at once, and leave it out of a finished turn.
    const opening = promptText.lastIndexOf(THINK_OPEN);
    if (opening < 0 || !wholeText.startsWith(promptText.slice(0, opening))) {
      throw new FormatError(
        "the model's chat template writes a reply differently from its prompt. Choose another model.",
      );
    }
    const reasoning = this.thinks ? (last.reasoning_content ?? '') : '';
    const closed = promptText.includes(THINK_CLOSE, opening);
    const rest = wholeText.slice(opening);
    if (closed) return rest;
    return rest.startsWith(THINK_OPEN)
      ? rest.slice(THINK_OPEN.length).replace(/^\n/, '')
      : `${this.vocabulary.quote(reasoning, { keepTags: true })}\n${THINK_CLOSE}\n\n${rest}`;
  }

  #upToEnd(reply: number[]): number[] {
    const { vocabulary } = this;
    const end = reply.findIndex((token) => vocabulary.endsReply(token));
    // A base model has never learnt its template's end of turn, and LoRA cannot teach the frozen head a new token.
    const isBase = vocabulary.endOfSequence === vocabulary.specialId('<|endoftext|>');
    const replaced = end < 0 || (isBase && reply[end] === vocabulary.specialId('<|im_end|>'));
    return [...(end < 0 ? reply : reply.slice(0, end)), replaced ? vocabulary.endOfSequence : at(reply, end)];
  }

  #forTemplate(message: Message, isLast: boolean): unknown {
    const { vocabulary } = this;
    const quoted = mapStrings(message, (text) => vocabulary.quote(text)) as Message;
    if (message.role !== 'assistant') return quoted;
    // A reply may hold the tags that the model is to write, such as a tool call spelled out.
    const content = vocabulary.quote(message.content, { keepTags: true });
    const reasoning = (this.thinks && quoted.reasoning_content) || '';
    const spelledOut = reasoning && isLast && !this.#writesReasoning;
    return {
      ...quoted,
      content: spelledOut ? `${THINK_OPEN}\n${reasoning}\n${THINK_CLOSE}\n\n${content}` : content,
      reasoning_content: reasoning,
    };
  }

  #render({ messages, tools }: Conversation, asPrompt: boolean): string {
    const { vocabulary, habits } = this;
    const needsSystem = habits.system !== undefined && messages[0]?.role !== 'system';
    const all: Message[] = needsSystem ? [{ role: 'system', content: habits.system ?? '' }, ...messages] : messages;
    try {
      return this.#template({
        messages: all.map((message, index) => this.#forTemplate(message, !asPrompt && index === all.length - 1)),
        ...(tools?.length ? { tools: mapStrings(tools, (text) => vocabulary.quote(text)) } : {}),
        add_generation_prompt: asPrompt,
        enable_thinking: this.thinks,
        // An export that was trained not to think obeys only this.
        think: habits.thinking === 'on',
        bos_token: vocabulary.model.tokens.bosString ?? '',
        eos_token: vocabulary.model.tokens.eosString ?? '',
      });
    } catch (error) {
      throw new FormatError(
        `the model's chat template refuses it (${describeFailure(error)}). Change or remove the row.`,
      );
    }
  }
}
