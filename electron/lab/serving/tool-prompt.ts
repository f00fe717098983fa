// Tools reach a model through its own template where that writes calls as `CallReader` reads them, and else in words.
import { ChatFormat, FormatError } from '../chat/chat-format.ts';
import type { Conversation, Message, ToolCall } from '../chat/messages.ts';
import { disarming } from '../chat/tags.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import { AFTER_NAME, BEFORE_NAME, CALL_CLOSE, CALL_OPEN } from './call-reader.ts';

const disarm = disarming(['tools', 'tool_call', 'tool_response']);

/** An escape keeps the JSON's meaning, and spells no tag. */
const asJson = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

const spelled = ({ function: { name, arguments: given } }: ToolCall): string =>
  `${CALL_OPEN}\n${BEFORE_NAME}${name}${AFTER_NAME}${asJson(given)}}\n${CALL_CLOSE}`;

export function templateWritesCalls(vocabulary: Vocabulary): boolean {
  const call: ToolCall = { type: 'function', function: { name: 'probe', arguments: {} } };
  const messages: Message[] = [
    { role: 'user', content: '?' },
    { role: 'assistant', content: '', tool_calls: [call] },
  ];
  try {
    return new ChatFormat(vocabulary, { thinking: 'off' }).reference({ messages }).includes(spelled(call));
  } catch (error) {
    if (error instanceof FormatError) return false;
    throw error;
  }
}

const instruction = (tools: readonly unknown[]): string =>
  [
    'You can call these functions:',
    '<tools>',
    ...tools.map(asJson),
    '</tools>',
    'To call one, write its name and its arguments like this, and wait for the result:',
    `${CALL_OPEN}\n${BEFORE_NAME}NAME${AFTER_NAME}{...}}\n${CALL_CLOSE}`,
  ].join('\n');

function inWords({ tool_calls: calls = [], ...message }: Message): Message {
  const { role, content } = message;
  if (role === 'tool') return { role: 'user', content: `<tool_response>\n${disarm(content)}\n</tool_response>` };
  if (role === 'user') return { ...message, content: disarm(content) };
  return { ...message, content: [content, ...calls.map(spelled)].filter(Boolean).join('\n') };
}

export const involvesTools = ({ messages, tools = [] }: Conversation): boolean =>
  tools.length > 0 || messages.some(({ role, tool_calls: calls }) => role === 'tool' || calls);

/** The same conversation for a template that knows no tools. `system` is the model's own prompt. */
export function withToolsInWords({ messages, tools = [] }: Conversation, system: string | undefined): Conversation {
  const turns: Message[] = [];
  for (const [index, message] of messages.entries()) {
    const turn = inWords(message);
    // Some templates insist that the user and the model take turns.
    const earlier = message.role === 'tool' && messages[index - 1]?.role === 'tool' ? turns.pop() : undefined;
    turns.push(earlier ? { ...turn, content: `${earlier.content}\n${turn.content}` } : turn);
  }
  if (tools.length === 0) return { messages: turns };
  const own = turns[0]?.role === 'system' ? turns.shift()?.content : system;
  return { messages: [{ role: 'system', content: [own, instruction(tools)].filter(Boolean).join('\n\n') }, ...turns] };
}
