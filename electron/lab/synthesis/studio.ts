// What a method works with, and what it makes.
import { seededRandom, shuffled, type Random } from '../../../native/random.ts';
import type { Span } from '../documents/document.ts';
import type { Examiner } from './checks/examiner.ts';
import type { FactStore } from './facts/fact-store.ts';
import type { Passage, Passages } from './passages.ts';
import type { Reason } from './reasons.ts';
import type { SynthRequest } from './request.ts';
import type { Entry, Evidence, Split } from './set-store.ts';
import type { Voice } from './voice.ts';

/** Passes over the passages. Later ones sample, and so find other questions. */
const ROUNDS = 3;
const ORDER_STREAM = 2;

export interface Studio {
  readonly request: SynthRequest;
  readonly passages: Passages;
  readonly facts: FactStore;
  readonly writer: Voice;
  readonly examiner: Examiner;
}

export interface Quotation {
  readonly passage: Passage;
  readonly quote: Span;
}

export interface Draft extends Pick<Entry, 'kind' | 'question' | 'answer' | 'text' | 'details'> {
  /** Their passages are its context. */
  readonly quotations: readonly Quotation[];
  /** Other passages that its context must hold. */
  readonly alongside?: readonly Passage[];
  /** A source that is no document. */
  readonly origin?: Evidence;
  /** The steps on the way to the answer, which the question must not name. */
  readonly hidden?: readonly string[];
  /** What no padding may speak of, besides those and the answer. */
  readonly about?: readonly string[];
  /** The question names these, and the answer is one of them. */
  readonly options?: readonly string[];
  /** Code has shown that there is one answer, or the question is about its context alone. */
  readonly isSettled?: boolean;
  readonly rejected?: Reason;
}

/** A draft that is yet to be written. Leads with one key are one draft. */
export interface Lead {
  readonly key: unknown;
  write(): Promise<Draft>;
}

/** Yields nothing for a passage that leads nowhere, so that the job can turn to the other side meanwhile. */
export type Method = (studio: Studio, split: Split) => AsyncIterable<Lead | undefined>;

export interface Start {
  readonly passage: Passage;
  readonly round: number;
  readonly random: Random;
}

export const seedFrom = (random: Random): number => Math.floor(random() * 2 ** 31);

export const unwritten = (kind: string, passage: Passage): Draft => ({
  kind,
  question: '',
  answer: '',
  quotations: [{ passage, quote: passage }],
  rejected: 'unwritten',
});

/** A method that starts from each passage in turn. */
export const fromEachPassage = (leadsFrom: (studio: Studio, start: Start) => Promise<Lead[]> | Lead[]): Method =>
  async function* (studio, split) {
    const { seed } = studio.request;
    const order = shuffled(studio.passages.sides[split], seededRandom(seed, ORDER_STREAM));
    for (let round = 0; round < ROUNDS; round++)
      for (const passage of order) {
        const random = seededRandom(seed, ORDER_STREAM, passage.index, round);
        const leads = await leadsFrom(studio, { passage, round, random });
        yield* leads.length > 0 ? leads : [undefined];
      }
  };
