// Every call of a run goes through here, to be counted.
import type { LanguageModel, Reply, ReplyOptions, StepOptions } from '../chat/language-model.ts';
import { estimateTokens } from '../documents/passages.ts';
import type { View } from './strategies/strategy.ts';
import { totalUsage } from './trace.ts';

/** What a template puts around each message. */
const TURN_TOKENS = 6;

/** A server does not tell, so there it is a guess. */
export function countTokens(model: LanguageModel, { conversation, soFar }: View): number {
  const texts = [...conversation.messages.map(({ content }) => content), ...soFar.map(({ text }) => text)];
  return (
    model.countTokens?.(conversation, soFar) ?? Math.ceil(estimateTokens(texts.join('')) + TURN_TOKENS * texts.length)
  );
}

export class Meter {
  readonly usage = totalUsage([]);
  /** The last call, which one that goes on from it need not read again. */
  #held = { stretches: -1, tokens: 0 };

  async call(
    model: LanguageModel,
    view: View,
    step: Omit<StepOptions, 'soFar'>,
    options: ReplyOptions,
  ): Promise<Reply> {
    const { usage } = this;
    const { conversation, soFar } = view;
    const prompt = countTokens(model, view);
    const reply = await model.reply(conversation, { ...options, step: { ...step, soFar } });
    const goesOn = soFar.length === this.#held.stretches + 2 && soFar.length > 1;
    usage.readTokens += Math.max(0, prompt - (goesOn ? this.#held.tokens : 0));
    usage.writtenTokens += reply.tokens;
    usage.longestCall = Math.max(usage.longestCall, prompt + reply.tokens);
    this.#held = { stretches: soFar.length, tokens: prompt + reply.tokens };
    return reply;
  }
}
