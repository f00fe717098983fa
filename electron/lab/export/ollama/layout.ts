// Ollama cannot run Jinja. This learns how a template lays a conversation out, by rendering samples and cutting them up.
import { commonPrefixLength } from '../../../../native/numbers.ts';
import type { Message } from '../../chat/messages.ts';

export interface Sample {
  readonly messages: Message[];
  readonly tools?: unknown[];
  readonly add_generation_prompt?: boolean;
  readonly enable_thinking?: boolean;
}

type Render = (sample: Sample) => string;

export interface Turn {
  readonly open: string;
  readonly close: string;
}

/** The text before, between and after the definitions of tools, up to the first turn. */
interface ToolList {
  readonly afterSystem: string;
  readonly withoutSystem: string;
  readonly between: string;
  readonly after: string;
}

export interface Layout {
  /** Up to the first turn, around a system prompt. */
  readonly system: Turn;
  /** Up to the first turn, when there is none. */
  readonly noSystem: string;
  /** Whether the system prompt is written inside the user's first turn, which it then opens. */
  readonly systemOpensTurn: boolean;
  /** A system message later in the conversation. */
  readonly laterSystem: Turn;
  readonly user: Turn;
  readonly assistant: Turn;
  /** What a reply follows. */
  readonly reply: { readonly thinking: string; readonly plain: string };
  /** Only where tools are called as Qwen calls them. */
  readonly tools?: ToolList;
}

const MARK = '\uE000';
const TOOL = { type: 'function', function: { name: MARK } };
const TOOL_JSON = `{"type": "function", "function": {"name": "${MARK}"}}`;

const saying = (...roles: Message['role'][]): Message[] => roles.map((role) => ({ role, content: MARK }));

const after = (prefix: string, text: string): string => (text.startsWith(prefix) ? text.slice(prefix.length) : text);
const before = (suffix: string, text: string): string =>
  text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;

/** What ends a turn whether or not another follows: some templates add more after the last. */
const closing = (atEnd: string, beforeNext: string): string =>
  atEnd.slice(0, commonPrefixLength(atEnd, beforeNext)).replace(/<[^>]*$/, '');

/** A template may refuse a sample, such as a system message that does not come first. */
function attempt(render: Render, sample: Sample): string {
  try {
    return render(sample);
  } catch {
    return '';
  }
}

function learnTools(render: Render, { system, user, assistant }: Layout): ToolList | undefined {
  const call = { type: 'function', function: { name: 'f', arguments: {} } } as const;
  const messages = [...saying('user'), { role: 'assistant', content: '', tool_calls: [call] } satisfies Message];
  const used = attempt(render, { messages: [...messages, ...saying('tool')], tools: [TOOL] });
  const ending = `<tool_call>\n{"name": "f", "arguments": {}}\n</tool_call>${assistant.close}${user.open}<tool_response>\n${MARK}\n</tool_response>${user.close}`;
  if (!used.endsWith(ending)) return undefined;
  const listing = (...roles: Message['role'][]): string[] =>
    attempt(render, { messages: saying(...roles), tools: [TOOL, TOOL] })
      .replaceAll(TOOL_JSON, MARK)
      .split(MARK);
  const [withSystem, [withoutSystem = '']] = [listing('system', 'user'), listing('user')];
  const [open, afterSystem = '', between = '', last = ''] = withSystem;
  if (withSystem.length !== 5 || open !== system.open) return undefined;
  return { afterSystem, withoutSystem, between, after: before(user.open, last) };
}

/** Undefined for a template that does more than wrap each turn in the same text. */
export function learnLayout(render: Render): Layout | undefined {
  const cut = (messages: Message[], more: Omit<Sample, 'messages'> = {}): string[] =>
    attempt(render, { messages, ...more }).split(MARK);
  const [first = '', userAtEnd = ''] = cut(saying('user'));
  const [, toAssistant = '', toUser = ''] = cut(saying('user', 'assistant', 'user'));
  const userClose = closing(userAtEnd, toAssistant);
  const assistantClose = closing(cut(saying('user', 'assistant'))[2] ?? '', toUser);
  const user = { open: after(assistantClose, toUser), close: userClose };
  const assistant = { open: after(userClose, toAssistant), close: assistantClose };
  const [systemOpen = '', toFirst = ''] = cut(saying('system', 'user'));
  const [, , toLater, fromLater] = cut(saying('user', 'assistant', 'system', 'user'));
  const replyAfter = (enable_thinking: boolean): string =>
    after(userClose, cut(saying('user'), { add_generation_prompt: true, enable_thinking })[1] ?? '');
  const layout: Layout = {
    system: { open: systemOpen, close: before(user.open, toFirst) },
    noSystem: before(user.open, first),
    systemOpensTurn: !toFirst.endsWith(user.open),
    laterSystem:
      toLater && fromLater?.endsWith(user.open)
        ? { open: after(assistantClose, toLater), close: before(user.open, fromLater) }
        : user,
    user,
    assistant,
    reply: { thinking: replyAfter(true), plain: replyAfter(false) },
  };
  return reproduces(render, layout) ? { ...layout, tools: learnTools(render, layout) } : undefined;
}

/** Tries the layout on conversations longer than those that it was learnt from. */
function reproduces(render: Render, layout: Layout): boolean {
  const roles = ['user', 'assistant', 'user', 'assistant', 'user'] as const;
  const turns = roles.map((role, index) => ({ role, content: `Turn ${index}` }));
  const body = turns.map(({ role, content }) => layout[role].open + content + layout[role].close).join('');
  const { system, noSystem, systemOpensTurn, user, reply } = layout;
  const withSystem = `${system.open}Rules${system.close}${systemOpensTurn ? after(user.open, body) : body}`;
  return [true, false].every((enable_thinking) => {
    const prompt = (messages: Message[]) => attempt(render, { messages, add_generation_prompt: true, enable_thinking });
    const ending = enable_thinking ? reply.thinking : reply.plain;
    return (
      prompt(turns) === noSystem + body + ending &&
      prompt([{ role: 'system', content: 'Rules' }, ...turns]) === withSystem + ending
    );
  });
}
