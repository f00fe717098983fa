// Makes an example of a row, given its layout.
import type { Message } from '../chat/messages.ts';
import { quoted } from '../wording.ts';
import { RowError, type Example } from './example.ts';
import { placesOf, type Layout, type PairLayout } from './layout.ts';
import { asText, BadCell, isBlank, isRecord, type Row } from './raw-rows.ts';
import { assistantMessage, readMessages, unpacked, upToLastReply } from './read-messages.ts';

const nameAt = (row: Row, place: number): string => quoted(row.names[place] ?? '');

/** Undefined where the cell is blank, or the row has no such column. */
export function cellAt(row: Row, place: number | undefined): unknown {
  if (place === undefined) return undefined;
  const value = row.values[place];
  if (value instanceof BadCell) throw new RowError(`the ${nameAt(row, place)} cell ${value.fault}`);
  return isBlank(value) ? undefined : value;
}

export function filled(row: Row, place: number): string {
  const value = cellAt(row, place);
  if (value === undefined) throw new RowError(`the ${nameAt(row, place)} cell is empty. Fill it in or remove the row.`);
  return asText(value);
}

function messagesAt(row: Row, place: number): Message[] | undefined {
  const value = row.values[place];
  const isMessageList = Array.isArray(value) && isRecord(value[0]) && 'role' in value[0];
  return isMessageList ? readMessages(value, row.names[place] ?? '') : undefined;
}

function promptMessages(row: Row, layout: PairLayout): Message[] {
  const { prompt } = layout;
  if ('template' in prompt) {
    const places = placesOf(layout).prompt;
    if (places.every((place) => cellAt(row, place) === undefined)) filled(row, places[0] ?? 0);
    const parts = prompt.template.map((part) => (typeof part === 'string' ? part : asText(cellAt(row, part))));
    return [{ role: 'user', content: parts.join('') }];
  }
  const parts = prompt.parts.map((place) => (place === prompt.main ? filled(row, place) : asText(cellAt(row, place))));
  return messagesAt(row, prompt.main) ?? [{ role: 'user', content: parts.filter(Boolean).join('\n\n') }];
}

/** Only a context goes before the prompt's own column. */
function questionApart(row: Row, { prompt }: PairLayout): { question?: string } {
  if ('template' in prompt || messagesAt(row, prompt.main)) return {};
  const [first, ...others] = prompt.parts;
  if (first === prompt.main || cellAt(row, first) === undefined) return {};
  return {
    question: others
      .map((place) => asText(cellAt(row, place)))
      .filter(Boolean)
      .join('\n\n'),
  };
}

function replyMessages(row: Row, { answer, reasoning }: PairLayout): Message[] {
  const thought = asText(cellAt(row, reasoning)).trim();
  if (typeof answer === 'number') return messagesAt(row, answer) ?? [assistantMessage(filled(row, answer), thought)];
  // Written piece by piece, since an object would move keys such as "2024" to the front.
  const fields = answer.map(({ key, place }) => `${JSON.stringify(key)}:${JSON.stringify(cellAt(row, place) ?? null)}`);
  return [{ role: 'assistant', content: `{${fields.join(',')}}`, ...(thought && { reasoning_content: thought }) }];
}

function originOf(row: Row, layout: Layout): Pick<Example, 'line' | 'task'> {
  const task = asText(cellAt(row, layout.task));
  return task ? { line: row.line, task } : { line: row.line };
}

/** Adds the row's system prompt, tools and task to what was said. */
export function conversationOf(row: Row, layout: Layout, said: readonly Message[]): Example {
  const messages = upToLastReply(said);
  const system = asText(cellAt(row, layout.system));
  if (system && messages[0]?.role !== 'system') messages.unshift({ role: 'system', content: system });
  const tools = [unpacked(cellAt(row, layout.tools) ?? [], '"tools"')].flat();
  return { messages, ...(tools.length > 0 && { tools }), ...originOf(row, layout) };
}

export function understandRow(row: Row, layout: Exclude<Layout, { kind: 'grouped' }>): Example {
  if (layout.kind === 'text') return { text: filled(row, layout.text), ...originOf(row, layout) };
  if (layout.kind === 'pair') {
    const said = [...promptMessages(row, layout), ...replyMessages(row, layout)];
    return { ...conversationOf(row, layout, said), ...questionApart(row, layout) };
  }
  const list = cellAt(row, layout.messages) ?? filled(row, layout.messages);
  return conversationOf(row, layout, readMessages(list, row.names[layout.messages] ?? ''));
}
