// Understands a row by the names of its fields.
import type { Message } from '../chat/messages.ts';
import { UsageError } from '../errors.ts';
import { listed, quoted } from '../wording.ts';
import { RowError, type ColumnOptions, type Example } from './example.ts';
import { isRecord } from './json-rows.ts';
import { assistantMessage, asText, readMessages, unpacked } from './read-messages.ts';

/** In order of preference. */
const NAMES = {
  messages: ['messages', 'conversations', 'conversation'],
  prompt: ['prompt', 'question', 'instruction', 'query', 'problem', 'input', 'user', 'text'],
  answer: [
    'completion',
    'answer',
    'output',
    'response',
    'reply',
    'assistant',
    'target',
    'label',
    'category',
    'solution',
  ],
  system: ['system', 'system prompt'],
  reasoning: ['reasoning content', 'reasoning', 'thinking'],
};

const PLACEHOLDER = /\{\{|\}\}|\{([^{}]+)\}/g;

/** Names match whatever their case, and with spaces, hyphens and underscores alike. */
export const fieldKey = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .trim();

const templateColumns = (template: string): string[] =>
  [...template.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);

type Shape =
  | { readonly kind: 'messages'; readonly messages: string }
  | { readonly kind: 'pair'; readonly prompt: string | undefined; readonly answer: string }
  | { readonly kind: 'text' };

export function checkColumnOptions({ promptColumn, promptTemplate }: ColumnOptions): void {
  if (promptColumn && promptTemplate) throw new UsageError('Give --prompt-column or --prompt-template, not both.');
  if (promptTemplate && templateColumns(promptTemplate).length === 0) {
    throw new UsageError('--prompt-template names no column; put each in braces, as in "Sort this: {subject}".');
  }
}

/** The shape of a row that has these fields, or the reason why it has none. */
function shapeOf(
  keys: readonly string[],
  { promptColumn, promptTemplate, answerColumn }: ColumnOptions,
): Shape | string {
  const inPrompt = promptTemplate ? templateColumns(promptTemplate) : promptColumn ? [promptColumn] : [];
  const named = [...inPrompt, ...(answerColumn ? [answerColumn] : [])];
  const absent = named.find((name) => !keys.includes(fieldKey(name)));
  if (absent) return `no ${quoted(absent)}`;
  const guess = (names: readonly string[]) =>
    names.find((name) => keys.includes(name) && !named.map(fieldKey).includes(name));
  const messages = guess(NAMES.messages);
  if (messages && named.length === 0) return { kind: 'messages', messages };
  const prompt = promptColumn ? fieldKey(promptColumn) : promptTemplate ? undefined : guess(NAMES.prompt);
  const answer = answerColumn ? fieldKey(answerColumn) : guess(NAMES.answer);
  if (answer && (prompt ?? promptTemplate)) return { kind: 'pair', prompt, answer };
  if (keys.includes('text') && named.length === 0) return { kind: 'text' };
  return (prompt ?? promptTemplate) ? 'no answer' : 'no prompt';
}

export const isHeader = (names: readonly string[], options: ColumnOptions): boolean =>
  typeof shapeOf(names.map(fieldKey), options) !== 'string';

const isBlank = (value: unknown): boolean => !asText(value).trim();
const isMessageList = (value: unknown): boolean => Array.isArray(value) && isRecord(value[0]) && 'role' in value[0];

function filled(cells: ReadonlyMap<string, unknown>, key: string): string {
  if (isBlank(cells.get(key))) throw new RowError(`the ${quoted(key)} cell is empty. Fill it in or remove the row.`);
  return asText(cells.get(key));
}

function promptText(cells: ReadonlyMap<string, unknown>, prompt: string | undefined, options: ColumnOptions): string {
  if (prompt === undefined) {
    const template = options.promptTemplate ?? '';
    const columns = templateColumns(template).map(fieldKey);
    if (columns.every((key) => isBlank(cells.get(key)))) filled(cells, columns[0] ?? '');
    return template.replace(PLACEHOLDER, (braces, name?: string) =>
      name ? asText(cells.get(fieldKey(name))) : braces.charAt(0),
    );
  }
  // A context goes before its question; Alpaca's input goes after its instruction.
  const beside = (key: string): string =>
    options.promptColumn || key === fieldKey(options.answerColumn ?? '') ? '' : asText(cells.get(key));
  const parts = [beside('context'), filled(cells, prompt), prompt === 'instruction' ? beside('input') : ''];
  return parts.filter((part) => part.trim()).join('\n\n');
}

function pairMessages(
  cells: ReadonlyMap<string, unknown>,
  shape: Shape & { kind: 'pair' },
  options: ColumnOptions,
): Message[] {
  const { prompt, answer } = shape;
  const reasoning = NAMES.reasoning.find((key) => key !== answer && key !== prompt && !isBlank(cells.get(key)));
  const asked: Message[] =
    prompt && isMessageList(cells.get(prompt))
      ? readMessages(cells.get(prompt), prompt)
      : [{ role: 'user', content: promptText(cells, prompt, options) }];
  if (isMessageList(cells.get(answer))) return [...asked, ...readMessages(cells.get(answer), answer)];
  return [...asked, assistantMessage(filled(cells, answer), reasoning && asText(cells.get(reasoning)).trim())];
}

export function understandRow(
  line: number,
  fields: Readonly<Record<string, unknown>>,
  options: ColumnOptions,
): Example {
  const all = Object.entries(fields).map(([name, value]) => [fieldKey(name), value] as const);
  const cells = new Map(all);
  // A file of mixed shapes has blanks under the other shapes' names.
  const byContent = shapeOf(
    all.flatMap(([key, value]) => (isBlank(value) ? [] : [key])),
    options,
  );
  const byName = shapeOf([...cells.keys()], options);
  const shape =
    typeof byContent !== 'string' && typeof byName !== 'string' && byName.kind === 'messages' ? byContent : byName;
  if (typeof shape === 'string') {
    const found = listed(Object.keys(fields).map(quoted), 20) || 'no fields';
    throw new RowError(`it has ${found}, but ${shape}. Name the fields with --prompt-column and --answer-column.`);
  }
  const origin = { line, ...(!isBlank(cells.get('task')) && { task: asText(cells.get('task')) }) };
  if (shape.kind === 'text') return { text: filled(cells, 'text'), ...origin };

  const said =
    shape.kind === 'pair'
      ? pairMessages(cells, shape, options)
      : readMessages(cells.get(shape.messages), shape.messages);
  const system = NAMES.system.find((key) => !isBlank(cells.get(key)) && !Object.values(shape).includes(key));
  if (system && said[0]?.role !== 'system') said.unshift({ role: 'system', content: asText(cells.get(system)) });
  const messages = said.slice(0, said.findLastIndex(({ role }) => role === 'assistant') + 1);
  if (messages.length === 0) throw new RowError('it has no reply from the assistant. Add one or remove the row.');
  if (!messages.some(({ role }) => role === 'user'))
    throw new RowError('it has no message from the user before the reply. Add one or remove the row.');
  const tools = isBlank(cells.get('tools')) ? [] : [unpacked(cells.get('tools'), '"tools"')].flat();
  return { messages, ...(tools.length > 0 && { tools }), ...origin };
}
