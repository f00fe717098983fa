// The body of a request, in words that llama-server, vLLM and stricter servers all take.
import type { Habits } from './habits.ts';
import { newTokensOf, THINKING_SAMPLING, type ReplyOptions } from './language-model.ts';
import type { Conversation, Message } from './messages.ts';

/** Servers differ in these fields. One that a server names as it refuses a request is left out from then on. */
const DISPENSABLE: Readonly<Record<string, RegExp>> = {
  chat_template_kwargs: /chat_template_kwargs/,
  stream_options: /stream_options/,
  seed: /seed/,
  grammar: /grammar/i,
  structured_outputs: /structured_outputs|grammar/i,
  response_format: /response_format|json_schema/,
  // It is named too when a prompt is too long.
  max_tokens: /^(?=.*unsupported).*max_tokens/i,
};

/** What a user would notice of a field that is left out. */
export const LOSSES: Partial<Record<string, string>> = {
  chat_template_kwargs: 'its model thinks or not as it likes',
  seed: 'its replies will not repeat',
  response_format: 'its replies are not held to a schema',
};

/** A server may read what spells a control token as that token. */
export const asControlFree = (text: string): string => text.replace(/<(?=[|｜])/g, '‹');

export type Body = Readonly<Record<string, unknown>>;

export const fieldAtFault = (body: Body, reason: string): string | undefined =>
  Object.entries(DISPENSABLE).find(([field, named]) => body[field] !== undefined && named.test(reason))?.[0];

/** The protocol has a call's arguments as JSON text, an id that ties it to its result, and no earlier reasoning. */
function onTheWire(messages: readonly Message[]): object[] {
  let unanswered: string[] = [];
  return messages.map(({ tool_calls: made, ...message }, turn) => {
    const calls = made?.map((call, index) => ({
      ...call,
      id: call.id ?? `call_${turn}_${index}`,
      function: { ...call.function, arguments: JSON.stringify(call.function.arguments) },
    }));
    unanswered = calls?.map(({ id }) => id) ?? unanswered;
    const answered = message.role === 'tool' ? unanswered.shift() : undefined;
    return { tool_call_id: answered, ...message, reasoning_content: undefined, tool_calls: calls };
  });
}

export function bodyOf(
  { model, system, thinking = 'auto' }: Habits & { readonly model?: string },
  { messages, tools }: Conversation,
  { temperature, maxNewTokens, seed, step, schema }: ReplyOptions,
  refused: ReadonlySet<string>,
): Body {
  const needsSystem = system !== undefined && messages[0]?.role !== 'system';
  const limit = newTokensOf({ maxNewTokens }, thinking !== 'off');
  // No server goes on with a reply, so each step is a turn, and so is each result.
  const steps = (step?.soFar ?? []).map(({ text, given }) => ({ role: given ? 'user' : 'assistant', content: text }));
  const body = {
    model,
    messages: [...(needsSystem ? [{ role: 'system', content: system }] : []), ...onTheWire(messages), ...steps],
    tools,
    temperature: temperature ?? (thinking === 'on' ? THINKING_SAMPLING.temperature : 0),
    seed,
    // llama-server reads the first and vLLM the second.
    grammar: step?.grammar,
    structured_outputs: step?.grammar && { grammar: step.grammar },
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', schema } },
    [refused.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: limit,
    stream: true,
    stream_options: { include_usage: true },
    chat_template_kwargs: thinking === 'auto' ? undefined : { enable_thinking: thinking === 'on' },
  };
  return Object.fromEntries(Object.entries(body).filter(([field]) => !refused.has(field)));
}
