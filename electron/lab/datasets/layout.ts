// Decides, from a row's names and the user's options, which column plays which part.
import { UsageError } from '../errors.ts';
import { quoted } from '../wording.ts';
import type { ColumnOptions } from './example.ts';
import { parseTemplate } from './prompt-template.ts';
import { fieldKey, indexOfName } from './raw-rows.ts';

const words = (list: string): string[] => list.split(', ');

const idNames = (list: string): string[] => words(list).flatMap((name) => [`${name} id`, `${name}id`, name]);

/** Unlike "ticket" and "sender", these are seldom in a table of anything but messages. */
const PLAIN_CONVERSATION = idNames('conversation, chat, dialogue, dialog, conv');
const PLAIN_ROLE = words('role, speaker, sender type, author type');

/** In order of preference. */
export const NAMES = {
  messages: words('messages, conversations, conversation'),
  prompt: words('prompt, question, instruction, query, problem, input, text, message, user'),
  answer: words('completion, answer, output, response, reply, assistant, target, label, category, solution'),
  system: words('system, system prompt'),
  reasoning: words('reasoning content, reasoning, thinking'),
  conversation: [...PLAIN_CONVERSATION, ...idNames('thread, session, ticket')],
  role: [...PLAIN_ROLE, ...words('sender, author, from')],
  content: words('content, message, text, body, utterance, value'),
  order: words('turn, turn id, turn index, message index, position, sequence, timestamp, created at, sent at'),
};

/** Numbers are places in the row. */
interface Extras {
  readonly system?: number;
  readonly task?: number;
  readonly tools?: number;
}

export interface PairLayout extends Extras {
  readonly kind: 'pair';
  /** A template's text and columns; or the prompt's column, with those that go before and after it. */
  readonly prompt: { readonly template: (string | number)[] } | { readonly main: number; readonly parts: number[] };
  readonly answer: number | { readonly key: string; readonly place: number }[];
  readonly reasoning?: number;
}

export interface GroupedLayout extends Extras {
  readonly kind: 'grouped';
  readonly conversation: number;
  readonly role: number;
  readonly content: number;
  readonly order?: number;
}

export type Layout =
  | PairLayout
  | GroupedLayout
  | (Extras & { readonly kind: 'messages'; readonly messages: number })
  | (Extras & { readonly kind: 'text'; readonly text: number });

const asksForPairs = (options: ColumnOptions): boolean =>
  Boolean(options.promptColumn ?? options.promptTemplate ?? options.answerColumn ?? options.answerColumns);
const asksForGroups = (options: ColumnOptions): boolean =>
  Boolean(options.conversationColumn ?? options.roleColumn ?? options.contentColumn ?? options.assistantRole);
export const namesColumns = (options: ColumnOptions): boolean => asksForPairs(options) || asksForGroups(options);

export function checkColumnOptions(options: ColumnOptions): void {
  const { promptColumn, promptTemplate, answerColumn, answerColumns = [] } = options;
  if (promptColumn && promptTemplate) throw new UsageError('Give --prompt-column or --prompt-template, not both.');
  if (answerColumn && answerColumns.length) throw new UsageError('Give --answer-column or --answer-columns, not both.');
  if (promptTemplate && !/\{.+\}/s.test(promptTemplate))
    throw new UsageError('--prompt-template names no column; put each in braces, as in "Sort this: {subject}".');
  const twice = answerColumns.find((name, index) => answerColumns.indexOf(name) < index);
  if (twice) throw new UsageError(`--answer-columns names ${quoted(twice)} twice; name each column once.`);
  if (asksForPairs(options) && asksForGroups(options))
    throw new UsageError('Name the columns of a prompt and an answer, or those of a conversation, not both.');
}

/** Hands out a row's columns, each guessed one only once and never one that the user named. */
class Columns {
  readonly #keys: string[];
  readonly #taken: Set<number>;

  constructor(
    private readonly names: readonly string[],
    named: readonly string[],
  ) {
    this.#keys = names.map(fieldKey);
    this.#taken = new Set(named.map((name) => this.place(name)));
  }

  place(name: string): number {
    return indexOfName(this.names, name);
  }

  has(candidates: readonly string[]): boolean {
    return candidates.some((key) => this.#keys.includes(key));
  }

  take(candidates: readonly string[], named?: string): number | undefined {
    if (named !== undefined) return this.place(named);
    const found = candidates
      .map((key) => this.#keys.indexOf(key))
      .find((place) => place >= 0 && !this.#taken.has(place));
    if (found !== undefined) this.#taken.add(found);
    return found;
  }

  extras(): Extras {
    return { system: this.take(NAMES.system), task: this.take(['task']), tools: this.take(['tools']) };
  }
}

function groupedLayout(columns: Columns, options: ColumnOptions): GroupedLayout | string {
  const conversation = columns.take(NAMES.conversation, options.conversationColumn);
  const role = columns.take(NAMES.role, options.roleColumn);
  const content = columns.take(NAMES.content, options.contentColumn);
  if (conversation === undefined) return 'no column for the conversation';
  if (role === undefined) return 'no column for the role';
  if (content === undefined) return 'no column for the message';
  return { kind: 'grouped', conversation, role, content, order: columns.take(NAMES.order), ...columns.extras() };
}

function singlePrompt(columns: Columns, named: string | undefined): PairLayout['prompt'] | undefined {
  // Beside "assistant", "user" is what was said; elsewhere it is more often who said it.
  const main = columns.take(columns.has(['assistant']) ? ['user', ...NAMES.prompt] : NAMES.prompt, named);
  if (main === undefined) return undefined;
  if (named !== undefined) return { main, parts: [main] };
  // A context goes before its question; Alpaca's input goes after its instruction.
  const after = main === columns.place('instruction') ? columns.take(['input']) : undefined;
  return { main, parts: [columns.take(['context']), main, after].filter((place) => place !== undefined) };
}

/** The layout of a row that has these names, or what it lacks. */
export function layoutOf(names: readonly string[], options: ColumnOptions): Layout | string {
  const { promptColumn, promptTemplate, answerColumn, answerColumns = [] } = options;
  const template = parseTemplate(promptTemplate ?? '', names);
  const inTemplate = template.flatMap((part) => ('column' in part ? [part.column] : []));
  if (promptTemplate && inTemplate.length === 0) return 'none that the template names in single braces';
  const named = [promptColumn, ...inTemplate, answerColumn, ...answerColumns]
    .concat(options.conversationColumn, options.roleColumn, options.contentColumn)
    .filter((name) => name !== undefined);
  const absent = named.find((name) => indexOfName(names, name) < 0);
  if (absent !== undefined) return `no ${quoted(absent)}`;

  const columns = new Columns(names, named);
  if (!asksForPairs(options)) {
    const grouped = groupedLayout(new Columns(names, named), options);
    const isPlain = columns.has(PLAIN_ROLE) || (columns.has(PLAIN_CONVERSATION) && !columns.has(NAMES.answer));
    if (asksForGroups(options) || (isPlain && typeof grouped !== 'string')) return grouped;
    const messages = columns.take(NAMES.messages);
    if (messages !== undefined) return { kind: 'messages', messages, ...columns.extras() };
  }
  const prompt = promptTemplate
    ? { template: template.map((part) => ('column' in part ? columns.place(part.column) : part.text)) }
    : singlePrompt(columns, promptColumn);
  const answer = answerColumns.length
    ? answerColumns.map((key) => ({ key, place: columns.place(key) }))
    : columns.take(NAMES.answer, answerColumn);
  if (prompt && answer !== undefined)
    return { kind: 'pair', prompt, answer, reasoning: columns.take(NAMES.reasoning), ...columns.extras() };
  if (columns.has(['text']) && named.length === 0)
    return { kind: 'text', text: columns.place('text'), task: columns.take(['task']) };
  return prompt ? 'no answer' : 'no prompt';
}

/** The columns that make up the prompt, and those that make up the reply. */
export function placesOf(layout: Layout): { prompt: number[]; answer: number[] } {
  if (layout.kind === 'text') return { prompt: [layout.text], answer: [] };
  if (layout.kind === 'messages') return { prompt: [layout.messages], answer: [] };
  if (layout.kind === 'grouped') return { prompt: [layout.content], answer: [] };
  const { prompt, answer } = layout;
  return {
    prompt: 'parts' in prompt ? prompt.parts : prompt.template.filter((part) => typeof part === 'number'),
    answer: typeof answer === 'number' ? [answer] : answer.map(({ place }) => place),
  };
}

export function namesUsed(layout: Layout | string): number {
  if (typeof layout === 'string') return 0;
  return layout.kind === 'grouped' ? 3 : Object.values(placesOf(layout)).flat().length;
}
