// One question on its way to an answer: what every way of reading is given, and what it gives back.
import type { z } from 'zod';
import type { Research } from '../../agents/trace.ts';
import type { Habits } from '../../chat/habits.ts';
import type { Reply } from '../../chat/language-model.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { Corpus, SourceDocument, Span } from '../document.ts';
import type { Memory } from './answer.ts';
import type { Coverage } from './coverage.ts';
import type { Intent } from './intent.ts';
import type { Notebook } from './notebook.ts';
import type { Reader } from './reader.ts';
import type { AskRequest } from './request.ts';

export interface Inquiry extends JobContext {
  readonly request: AskRequest;
  readonly intent: Intent;
  readonly corpus: Corpus;
  readonly reader: Reader;
  readonly habits: Habits;
  readonly notebook: Notebook;
  readonly coverage: Coverage;
  /** The passages that match, the best first. */
  readonly search: (query: string, limit: number) => Promise<Span[]>;
}

/** Words of an answer, and the passages that they rest on. */
export interface Claim {
  readonly text: string;
  readonly sources: readonly Span[];
}

export interface Findings extends Partial<Pick<Reply, 'reasoning' | 'cutOff'>> {
  /** Laid end to end, they are the answer. There are none if nothing was found. */
  readonly claims: readonly Claim[];
  readonly items?: readonly Claim[];
  /** For each document. */
  readonly rows?: readonly (Claim | undefined)[];
  readonly memory?: z.infer<typeof Memory>;
  readonly route?: string;
  /** What the model said although no passage supports it. */
  readonly unsupported?: string;
  readonly research?: Research;
  /** Why research ended early. */
  readonly reason?: string;
  /** Sources number these after the documents of the corpus. */
  readonly webPages?: readonly SourceDocument[];
}

export const NOTHING: Findings = { claims: [] };

export const inOrder = <Item extends Span>(spans: readonly Item[]): Item[] =>
  spans.toSorted((a, b) => a.document - b.document || a.start - b.start);
