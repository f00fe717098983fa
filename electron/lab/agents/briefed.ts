import type { LanguageModel } from '../chat/language-model.ts';
import type { Conversation } from '../chat/messages.ts';

/** The model, with these words before its instructions. A recorded run does not hold them. */
export function briefed(model: LanguageModel, system: string | undefined): LanguageModel {
  if (!system) return model;
  const brief = ({ messages }: Conversation): Conversation => ({
    messages: messages.map((one) => (one.role === 'system' ? { ...one, content: `${system}\n${one.content}` } : one)),
  });
  const count = model.countTokens?.bind(model);
  return {
    thinks: model.thinks,
    reply: (conversation, options) => model.reply(brief(conversation), options),
    countTokens: count && ((conversation, soFar) => count(brief(conversation), soFar)),
  };
}
