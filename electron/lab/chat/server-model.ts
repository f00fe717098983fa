import { setTimeout } from 'node:timers/promises';
import type { Habits } from './habits.ts';
import {
  hasStopped,
  newTokensOf,
  THINKING_SAMPLING,
  type LanguageModel,
  type Reply,
  type ReplyOptions,
} from './language-model.ts';
import { THINK_CLOSE, THINK_OPEN, type Conversation, type Message } from './messages.ts';
import { ReplyText } from './reply-text.ts';
import type { Server } from './server-address.ts';
import { PassingFault, RefusedPrompt, requestChunks } from './server-stream.ts';

const RETRY_SECONDS = [0.5, 2, 8];
const LONGEST_WAIT_SECONDS = 60;

/** Servers differ in these fields. One that a server names as it refuses a request is left out from then on. */
const DISPENSABLE = ['chat_template_kwargs', 'stream_options', 'seed', 'grammar', 'max_tokens'];

/** The protocol has a call's arguments as JSON text, and no earlier reasoning. */
const onTheWire = ({ tool_calls: calls, ...message }: Message) => ({
  ...message,
  reasoning_content: undefined,
  tool_calls: calls?.map((call) => ({
    ...call,
    function: { ...call.function, arguments: JSON.stringify(call.function.arguments) },
  })),
});

/** A model on a server that speaks OpenAI's protocol. */
export class ServerModel implements LanguageModel {
  /** Left to itself a server's model may think or not, and only its replies tell. */
  readonly thinks: boolean;
  readonly #refused = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly habits: Habits,
    private readonly retrySeconds: readonly number[] = RETRY_SECONDS,
  ) {
    this.thinks = habits.thinking === 'on';
  }

  /** Tries the address, the model's name and the key. */
  async expectAnswer(signal: AbortSignal): Promise<void> {
    const impatient = new ServerModel(this.server, this.habits, this.retrySeconds.slice(0, 1));
    await impatient.reply({ messages: [{ role: 'user', content: 'Hello' }] }, { maxNewTokens: 1, signal });
  }

  async reply(conversation: Conversation, options: ReplyOptions): Promise<Reply> {
    const waits = [...this.retrySeconds];
    // What a reader has seen cannot be taken back.
    const onText: ReplyOptions['onText'] = (part, text) => {
      if (options.onText) waits.length = 0;
      options.onText?.(part, text);
    };
    for (;;) {
      try {
        return await this.#ask(conversation, { ...options, onText });
      } catch (error) {
        const reason = error instanceof RefusedPrompt ? error.reason : '';
        const field = DISPENSABLE.find((name) => reason.includes(name) && !this.#refused.has(name));
        // The limit on tokens is named too when a prompt is too long.
        if (field && (field !== 'max_tokens' || /unsupported/i.test(reason))) {
          this.#refused.add(field);
          continue;
        }
        const wait = waits.shift();
        if (!(error instanceof PassingFault) || wait === undefined) throw error;
        const seconds = Math.min(Math.max(wait, error.waitSeconds), LONGEST_WAIT_SECONDS);
        await setTimeout(1000 * seconds, undefined, { signal: options.signal });
      }
    }
  }

  #body({ messages, tools }: Conversation, { temperature, maxNewTokens, seed, step }: ReplyOptions): object {
    const { system, thinking = 'auto' } = this.habits;
    const needsSystem = system !== undefined && messages[0]?.role !== 'system';
    const limit = newTokensOf({ maxNewTokens }, thinking !== 'off');
    // No server goes on with a reply, so each step is a turn, and so is each result.
    const steps = (step?.soFar ?? []).map(({ text, given }) => ({ role: given ? 'user' : 'assistant', content: text }));
    const body = {
      model: this.server.model,
      messages: [...(needsSystem ? [{ role: 'system', content: system }] : []), ...messages.map(onTheWire), ...steps],
      tools,
      temperature: temperature ?? (this.thinks ? THINKING_SAMPLING.temperature : 0),
      seed,
      grammar: step?.grammar,
      [this.#refused.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: limit,
      stream: true,
      stream_options: { include_usage: true },
      chat_template_kwargs: thinking === 'auto' ? undefined : { enable_thinking: this.thinks },
    };
    return Object.fromEntries(Object.entries(body).filter(([field]) => !this.#refused.has(field)));
  }

  async #ask(conversation: Conversation, options: ReplyOptions): Promise<Reply> {
    const { url } = this.server;
    const { step } = options;
    const text = new ReplyText(false, options.onText, { verbatim: step !== undefined });
    let [reasoning, pieces] = ['', 0];
    let [tokens, finish]: [number?, string?] = [];
    for await (const { choices, usage } of requestChunks(url, this.#body(conversation, options), options.signal)) {
      const [choice] = choices;
      const said = choice?.delta ?? choice?.message;
      const thought = said?.reasoning_content ?? said?.reasoning;
      if (thought) options.onText?.('reasoning', thought);
      reasoning += thought ?? '';
      if (said?.content) text.add(said.content);
      if (thought || said?.content) pieces++;
      finish = choice?.finish_reason ?? finish;
      tokens = usage?.completion_tokens ?? tokens;
      // A server that is given the stops leaves out the one that it met.
      if (!hasStopped(text.answer, step)) continue;
      finish = 'stop';
      break;
    }
    if (!finish) throw new PassingFault(`The server at ${url} broke off its reply; look at its log.`);
    text.finish();
    const size = { cutOff: finish === 'length', tokens: tokens ?? pieces };
    if (!step) return { text: text.answer, reasoning: reasoning.trim() || text.reasoning, ...size };
    const end = Math.min(...step.stops.map((stop) => (text.answer + stop).indexOf(stop) + stop.length));
    const written = text.answer.slice(0, end).trimStart();
    const thought = reasoning.trim() && !written.startsWith(THINK_OPEN) ? reasoning.trim() : '';
    return { text: (thought && `${THINK_OPEN}${thought}${THINK_CLOSE}\n`) + written, ...size };
  }
}
