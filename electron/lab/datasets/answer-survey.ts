import type { Example } from './example.ts';
import { digestOf } from './ledger.ts';
import { isRecord, shortened } from './raw-rows.ts';
import { answerOf } from './repeats.ts';

const MOST_COUNTED = 1000;
const MOST_LISTED = 50;
const MOST_FIELDS = 100;
const LISTED_LENGTH = 300;
const NEARLY_ALL = 0.9;

export interface AnswerSummary {
  /** Counting stops at 1,000. */
  readonly distinct: number;
  readonly commonest: { readonly text: string; readonly count: number }[];
  /** In characters. */
  readonly meanLength: number;
  /** The replies' keys, when nearly all are JSON objects. */
  readonly fields: string[];
}

function keysOf(answer: string): string[] | undefined {
  if (!answer.startsWith('{') || !answer.endsWith('}')) return undefined;
  try {
    const value: unknown = JSON.parse(answer);
    return isRecord(value) ? Object.keys(value) : undefined;
  } catch {
    return undefined;
  }
}

/** Tells categories, extracted fields and free replies apart. */
export class AnswerSurvey {
  readonly #counts = new Map<string, { text: string; count: number }>();
  readonly #fields = new Set<string>();
  #replies = 0;
  #objects = 0;
  #length = 0;

  add(example: Example): void {
    const answer = answerOf(example);
    if (answer === undefined) return;
    this.#replies++;
    this.#length += answer.length;
    const key = answer.length > LISTED_LENGTH ? digestOf(answer) : answer;
    const known = this.#counts.get(key);
    if (known) known.count++;
    else if (this.#counts.size < MOST_COUNTED)
      this.#counts.set(key, { text: shortened(answer, LISTED_LENGTH), count: 1 });
    const keys = keysOf(answer);
    if (keys) this.#objects++;
    for (const field of keys ?? []) if (this.#fields.size < MOST_FIELDS) this.#fields.add(field);
  }

  summary(): AnswerSummary {
    return {
      distinct: this.#counts.size,
      commonest: [...this.#counts.values()].sort((a, b) => b.count - a.count).slice(0, MOST_LISTED),
      meanLength: this.#replies && this.#length / this.#replies,
      fields: this.#objects >= NEARLY_ALL * this.#replies ? [...this.#fields] : [],
    };
  }
}
