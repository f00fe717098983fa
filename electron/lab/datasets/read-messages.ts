// Conversations as other tools write them: OpenAI's, Hugging Face's and ShareGPT's.
import { splitReasoning, type Message, type ToolCall } from '../chat/messages.ts';
import { quoted } from '../wording.ts';
import { RowError } from './example.ts';
import { asText, fieldKey, isRecord, nestsTooDeeply } from './raw-rows.ts';

export const MAX_MESSAGES = 500;

const ROLE_ALIASES: Readonly<Record<Message['role'], readonly string[]>> = {
  system: ['system', 'developer'],
  user: ['user', 'human', 'customer', 'client', 'visitor', 'caller', 'end user', 'prompter'],
  assistant: ['assistant', 'gpt', 'model', 'bot', 'ai', 'agent', 'support', 'operator', 'staff', 'function call'],
  tool: ['tool', 'function', 'observation', 'ipython', 'function response'],
};

const ROLES = new Map(
  Object.entries(ROLE_ALIASES).flatMap(([role, names]) => names.map((name) => [name, role as Message['role']])),
);

export const roleNamed = (alias: string): Message['role'] | undefined =>
  ROLES.get(fieldKey(alias).replace(/[.:]$/, ''));

/** A value that may be held as JSON inside a string, as it must be in a CSV cell. */
export function unpacked(value: unknown, what: string): unknown {
  if (typeof value !== 'string') return value;
  try {
    const parsed: unknown = JSON.parse(value);
    if (!nestsTooDeeply(parsed)) return parsed;
  } catch {
    // Reported below, like nesting.
  }
  throw new RowError(`${what} is not valid JSON. Correct it or remove the row.`);
}

function contentOf(role: Message['role'], content: unknown): string {
  const isPart = (part: unknown): boolean =>
    typeof part === 'string' || (isRecord(part) && typeof part.type === 'string');
  const isTextPart = (part: unknown): boolean =>
    isRecord(part) && typeof part.text === 'string' && /text$/.test(asText(part.type));
  // A tool may well return a list that is not a list of parts.
  const isParts =
    Array.isArray(content) &&
    (role === 'tool' ? content.length > 0 && content.every(isTextPart) : content.every(isPart));
  if (!isParts) return asText(content);
  const texts = content.map((part: unknown) => {
    if (!isRecord(part)) return asText(part);
    if (isTextPart(part)) return asText(part.text);
    throw new RowError(
      `a message has a part of type ${quoted(asText(part.type))}, and only text is trained. Remove that part.`,
    );
  });
  return texts.join('');
}

function toolCall(call: unknown): ToolCall {
  const inner = isRecord(call) && isRecord(call.function) ? call.function : call;
  if (!isRecord(call) || !isRecord(inner) || typeof inner.name !== 'string' || !inner.name) {
    throw new RowError('a tool call has no "name". Add it or remove the row.');
  }
  const values = unpacked((inner.arguments ?? inner.parameters) || {}, `"arguments" of ${quoted(inner.name)}`);
  return {
    ...(typeof call.id === 'string' && { id: call.id }),
    type: 'function',
    function: { name: inner.name, arguments: values },
  };
}

export function assistantMessage(text: string, givenReasoning = '', calls: unknown[] = []): Message {
  const { reasoning = givenReasoning, answer } = givenReasoning ? { answer: text } : splitReasoning(text);
  if (!answer.trim() && calls.length === 0) throw new RowError('a reply is empty. Fill it in or remove the row.');
  return {
    role: 'assistant',
    content: answer,
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls.map(toolCall) }),
  };
}

function readMessage(raw: unknown, index: number): Message {
  if (!isRecord(raw)) throw new RowError(`message ${index + 1} is not an object. Give each a "role" and a "content".`);
  const alias = asText(raw.role ?? raw.from)
    .trim()
    .toLowerCase();
  const role = roleNamed(alias);
  if (!role)
    throw new RowError(`message ${index + 1} has the role ${quoted(alias)}. Use system, user, assistant or tool.`);
  const given = raw.content ?? raw.value;
  if (alias === 'function_call') return assistantMessage('', '', [unpacked(given, 'a function call')].flat());
  const content = contentOf(role, given);
  if (role === 'assistant') {
    const calls = unpacked((raw.tool_calls ?? raw.function_call) || [], '"tool_calls"');
    return assistantMessage(
      content,
      asText(raw.reasoning_content ?? raw.reasoning ?? raw.thinking).trim(),
      [calls].flat(),
    );
  }
  if (role === 'user' && !content.trim())
    throw new RowError(`message ${index + 1} is empty. Fill it in or remove the row.`);
  if (role !== 'tool') return { role, content };
  const { name, tool_call_id: id } = raw;
  return {
    role,
    content,
    ...(typeof name === 'string' && { name }),
    ...(typeof id === 'string' && { tool_call_id: id }),
  };
}

/** Messages after the last reply teach nothing, and are dropped. */
export function upToLastReply(said: readonly Message[]): Message[] {
  const messages = said.slice(0, said.findLastIndex(({ role }) => role === 'assistant') + 1);
  if (messages.length === 0) throw new RowError('it has no reply from the assistant. Add one or remove the row.');
  if (!messages.some(({ role }) => role === 'user'))
    throw new RowError('it has no message from the user before the reply. Add one or remove the row.');
  return messages;
}

export function readMessages(value: unknown, field: string): Message[] {
  const list = unpacked(value, quoted(field));
  if (!Array.isArray(list))
    throw new RowError(`${quoted(field)} is not a list of messages. Correct it or remove the row.`);
  if (list.length > MAX_MESSAGES)
    throw new RowError(`it has more than ${MAX_MESSAGES} messages. Split the conversation.`);
  return list.map(readMessage);
}
