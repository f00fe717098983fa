// Gathers conversations from a file that has one message a row.
import type { Message } from '../chat/messages.ts';
import { formatBytes, quoted } from '../wording.ts';
import { RowError, type DataSource, type Example, type Problem } from './example.ts';
import type { GroupedLayout } from './layout.ts';
import { digestOf, Ledger } from './ledger.ts';
import { asText, fieldKey, MAX_ROW_BYTES, type DataFile, type Row } from './raw-rows.ts';
import { assistantMessage, MAX_MESSAGES, roleNamed } from './read-messages.ts';
import { RowLayouts } from './row-layouts.ts';
import { conversationOf, filled } from './row-shapes.ts';

/** Of conversations that have begun and not ended. */
const MAX_WAITING_BYTES = 150e6;
const BYTES_BESIDE_TEXT = 200;

interface Turn {
  readonly message: Message;
  readonly order: number;
}

interface Gathering {
  readonly first: Row;
  readonly layout: GroupedLayout;
  readonly turns: Turn[];
  bytes: number;
  fault?: Problem;
}

const idOf = (row: Row, layout: GroupedLayout): string => asText(row.values[layout.conversation]).trim();

/** Only numbers and ISO dates sort without a guess. */
function orderOf(row: Row, { order }: GroupedLayout): number {
  const text = order === undefined ? '' : asText(row.values[order]).trim();
  return /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : text ? Number(text) : NaN;
}

function messageOf(row: Row, layout: GroupedLayout, assistantRole?: string): Message {
  const alias = filled(row, layout.role).trim();
  let role = roleNamed(alias);
  if (assistantRole !== undefined && fieldKey(alias) === fieldKey(assistantRole)) role = 'assistant';
  else if (assistantRole !== undefined && role !== 'system' && role !== 'tool') role = 'user';
  if (!role) throw new RowError(`the role ${quoted(alias)} is not known. Name the assistant's with --assistant-role.`);
  const content = filled(row, layout.content);
  return role === 'assistant' ? assistantMessage(content) : { role, content };
}

/** Marks, by their count among the message rows, those that end a conversation. This is a reading of its own. */
async function findLastRows(file: DataFile, source: DataSource, signal?: AbortSignal): Promise<Uint8Array> {
  using runs = new Ledger();
  const layouts = new RowLayouts(source);
  let count = 0;
  let current: string | undefined;
  for await (const row of file.rows()) {
    signal?.throwIfAborted();
    if ('message' in row) continue;
    const layout = layouts.of(row);
    if (typeof layout === 'string' || layout.kind !== 'grouped') continue;
    const id = idOf(row, layout);
    if (current !== undefined && id !== current) runs.add(digestOf(current), count - 1);
    current = id;
    count++;
  }
  if (current !== undefined) runs.add(digestOf(current), count - 1);
  const isLast = new Uint8Array(count);
  for (const shelf of runs.shelves()) {
    const lastOf = new Map<number, number>();
    for (const { key, line } of shelf) lastOf.set(key, line);
    for (const last of lastOf.values()) isLast[last] = 1;
  }
  return isLast;
}

/** Holds a conversation only from its first row to its last, wherever those are. */
export class MessageGrouper {
  readonly #open = new Map<string, Gathering>();
  #count = 0;
  #waitingBytes = 0;

  private constructor(
    private readonly source: DataSource,
    private readonly isLast: Uint8Array,
  ) {}

  static async prepare(file: DataFile, source: DataSource, signal?: AbortSignal): Promise<MessageGrouper> {
    return new MessageGrouper(source, await findLastRows(file, source, signal));
  }

  /** Gives the conversation that this row completes, or the reason why that is left out. */
  add(row: Row, layout: GroupedLayout): Example | Problem | undefined {
    const isLast = this.isLast[this.#count++];
    const id = filled(row, layout.conversation).trim();
    const gathering = this.#open.get(id) ?? { first: row, layout, turns: [], bytes: 0 };
    this.#open.set(id, gathering);
    if (!gathering.fault) this.#gather(gathering, row, layout);
    if (!isLast) return undefined;
    this.#open.delete(id);
    this.#waitingBytes -= gathering.bytes;
    return gathering.fault ?? this.#conclude(id, gathering);
  }

  #gather(gathering: Gathering, row: Row, layout: GroupedLayout): void {
    try {
      if (gathering.turns.length >= MAX_MESSAGES || gathering.bytes > MAX_ROW_BYTES) {
        const limits = `${MAX_MESSAGES} messages or ${formatBytes(MAX_ROW_BYTES)}`;
        throw new RowError(`it takes its conversation past ${limits}. Split the conversation.`);
      }
      const message = messageOf(row, layout, this.source.assistantRole);
      const bytes = message.content.length + BYTES_BESIDE_TEXT;
      gathering.turns.push({ message, order: orderOf(row, layout) });
      gathering.bytes += bytes;
      this.#waitingBytes += bytes;
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      // Without one of its turns, the others would teach something that nobody said.
      gathering.fault = { line: row.line, message: `${error.message} Its whole conversation is left out.` };
    }
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      throw new Error(
        `${this.source.data} has over ${formatBytes(MAX_WAITING_BYTES)} of unfinished conversations at line ${row.line}; sort its rows by conversation.`,
      );
    }
  }

  #conclude(id: string, { first, layout, turns }: Gathering): Example | Problem {
    if (turns.every(({ order }) => Number.isFinite(order))) turns.sort((a, b) => a.order - b.order);
    try {
      const said = turns.map(({ message }) => message);
      return conversationOf(first, layout, said);
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      return { line: first.line, message: `in the conversation ${quoted(id)}, ${error.message}` };
    }
  }
}
