import { z } from 'zod';
import { Research, type TraceEntry } from '../../agents/trace.ts';
import { Range } from '../document.ts';
import { Mode } from './request.ts';

const share = z.number().min(0).max(1);

/** Always cut from the source by code, never copied from a reply. */
export const Citation = Range.extend({
  file: z.string(),
  name: z.string(),
  /** Of the text that the offsets refer to. */
  version: z.string(),
  page: z.number().optional(),
  heading: z.string().optional(),
  quote: z.string(),
  /** Of a web page, whose text is not kept. `file` is the same. */
  url: z.string().optional(),
});
export type Citation = z.infer<typeof Citation>;

/** All the text laid end to end, in equal cells. */
export const Strip = z.object({
  cells: z.array(z.object({ read: share, evidence: z.boolean() })),
  /** Where each document begins. */
  documents: z.array(z.object({ name: z.string(), from: share })),
  coverage: share,
});
export type Strip = z.infer<typeof Strip>;

export const Memory = z.object({ memory: z.string(), plan: z.string() });

/** These hold places in `citations`, from 0. */
const cited = z.array(z.number().int().min(0));

export const FileRow = z.object({
  file: z.string(),
  name: z.string(),
  /** `unread` is for a file that gave no evidence and was not read whole. */
  status: z.enum(['found', 'not-found', 'unread']),
  answer: z.string(),
  citations: cited,
  coverage: share,
});
export type FileRow = z.infer<typeof FileRow>;

export const Answer = z.object({
  /** Plain text. `[2]` points to the second citation. What stands in quotation marks is in the source. */
  answer: z.string(),
  reasoning: z.string().optional(),
  found: z.boolean(),
  mode: Mode,
  /** Why this mode was used. */
  reason: z.string(),
  /** How `whole` held the text. */
  route: z.string().optional(),
  /** The share of the text that the model read. */
  coverage: share,
  citations: z.array(Citation),
  /** What the model did not read, and why. */
  unread: z.array(z.object({ file: z.string(), name: z.string(), page: z.number().optional(), reason: z.string() })),
  /** For "list every" and "how many". */
  items: z.array(z.object({ text: z.string(), citations: cited })).optional(),
  /** With `perFile`. */
  rows: z.array(FileRow).optional(),
  /** When a sweep would read more. */
  offer: z.object({ mode: Mode, seconds: z.number() }).optional(),
  strip: Strip,
  memory: Memory.optional(),
  research: Research.optional(),
  /** The question as it was searched for, where a follow-up needed what came before it. */
  understood: z.string().optional(),
  /** Whether the reply met the limit on tokens. */
  cutOff: z.boolean(),
  seconds: z.number(),
  peakMemoryBytes: z.number().optional(),
});
export type Answer = z.infer<typeof Answer>;

interface ModeEstimate {
  readonly seconds: number;
  /** Only of `whole`: how the model gets to that length, and why its answer may then be poor. */
  readonly route?: string;
  readonly warning?: string;
}

/** What a question would take, before it is asked. */
export interface ReadingPlan {
  readonly mode: Mode;
  readonly reason: string;
  readonly tokens: number;
  /** For each mode: the expected time, or why it cannot be used. */
  readonly modes: Readonly<Record<Mode, ModeEstimate | { readonly refusal: string }>>;
}

export type ReadingEvent =
  /** Comes again if `auto` goes on from a search to a sweep. A server's time is not known. */
  | { readonly kind: 'mode'; readonly mode: Mode; readonly reason: string; readonly seconds?: number }
  | { readonly kind: 'trace'; readonly entry: TraceEntry }
  | {
      readonly kind: 'reading';
      readonly strip: Strip;
      readonly secondsLeft: number;
      readonly memory?: z.infer<typeof Memory>;
    };
