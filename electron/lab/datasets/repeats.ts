// Finds rows that say what another row says.
import { setImmediate } from 'node:timers/promises';
import type { Message } from '../chat/messages.ts';
import type { Example } from './example.ts';
import { digestOf, Ledger, numberOf } from './ledger.ts';

export const LISTED_LINES = 100;
/** In place of an answer's number, which is never negative. */
const HELD_OUT = -1;

export interface Repeats {
  readonly count: number;
  /** The first hundred. */
  readonly lines: { readonly line: number; readonly sameAs: number }[];
}

const normalised = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();

const callsOf = ({ tool_calls: calls }: Message): string =>
  calls ? JSON.stringify(calls.map((call) => call.function)) : '';

/** The identity of all that comes before a row's last reply, whatever its case and spacing. Plain text is its own prompt. */
export function promptDigest(example: Example): string {
  if ('text' in example) return digestOf(normalised(example.text));
  const turns = example.messages
    .slice(0, -1)
    .map((turn) => `${turn.role}\n${normalised(turn.content)}\n${callsOf(turn)}`);
  return digestOf(turns.join('\n'));
}

/** The last reply, without its reasoning. */
export function answerOf(example: Example): string | undefined {
  const reply = 'messages' in example ? example.messages.at(-1) : undefined;
  return reply && reply.content.trim() + callsOf(reply);
}

class Tally implements Repeats {
  count = 0;
  lines: Repeats['lines'] = [];

  add(line: number, sameAs: number): void {
    this.count++;
    if (this.lines.push({ line, sameAs }) > 10 * LISTED_LINES) this.lines = this.result().lines;
  }

  result(): Repeats {
    return { count: this.count, lines: this.lines.sort((a, b) => a.line - b.line).slice(0, LISTED_LINES) };
  }
}

export class RepeatFinder implements Disposable {
  readonly #ledger = new Ledger();

  /** These come first. */
  addHeldOut(example: Example): void {
    this.#ledger.add(promptDigest(example), example.line, HELD_OUT);
  }

  add(example: Example): void {
    this.#ledger.add(promptDigest(example), example.line, numberOf(digestOf(answerOf(example) ?? '')));
  }

  /** A duplicate has an earlier row's prompt and answer; a conflict has its prompt and a new answer. */
  async results(signal: AbortSignal): Promise<Record<'duplicates' | 'conflicts' | 'overlap', Repeats>> {
    const [duplicates, conflicts, overlap] = [new Tally(), new Tally(), new Tally()];
    for (const shelf of this.#ledger.shelves()) {
      const [heldOut, prompts, rows] = [
        new Map<number, number>(),
        new Map<number, number>(),
        new Map<number, number>(),
      ];
      for (const { key, line, value } of shelf) {
        const held = heldOut.get(key);
        if (value === HELD_OUT) {
          heldOut.set(key, held ?? line);
          continue;
        }
        if (held !== undefined) overlap.add(line, held);
        const [sameRow, samePrompt] = [rows.get(key + value), prompts.get(key)];
        if (samePrompt === undefined) prompts.set(key, line);
        else if (sameRow === undefined) conflicts.add(line, samePrompt);
        else duplicates.add(line, sameRow);
        if (sameRow === undefined) rows.set(key + value, line);
      }
      await setImmediate(undefined, { signal });
    }
    return { duplicates: duplicates.result(), conflicts: conflicts.result(), overlap: overlap.result() };
  }

  [Symbol.dispose](): void {
    this.#ledger[Symbol.dispose]();
  }
}
