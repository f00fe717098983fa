// The questions that were put to a library, and their answers. A thread is a question with its follow-ups.
import path from 'node:path';
import { z } from 'zod';
import { TraceEntry } from '../agents/trace.ts';
import { RecordId, TitledRecords } from '../workspace/titled-records.ts';
import { librariesFolder, type Workspace } from '../workspace/workspace.ts';
import { Answer } from './asking/answer.ts';
import { AskRequest } from './asking/request.ts';

const Turn = z.object({
  /** Whole, since a read resumes only when the very same is asked. */
  request: z.object(AskRequest.shape),
  /** A turn that is `reading` while nothing reads it was interrupted. */
  state: z.enum(['reading', 'stopped', 'answered', 'failed']),
  /** Unless it is `answered`, the answer so far. */
  answer: Answer.optional(),
  error: z.string().optional(),
  /** Of research that ended without an answer, which would have held it. */
  trace: z.array(TraceEntry).optional(),
});
export type Turn = z.infer<typeof Turn>;

const Content = z.object({ title: z.string(), turns: z.array(Turn) });
export type Thread = z.infer<typeof Content> & { readonly id: string };

/** Both by id. */
export const OneThread = z.strictObject({ library: RecordId, thread: RecordId });
export type OneThread = z.infer<typeof OneThread>;

export const ThreadQuestion = OneThread.extend({
  /** The turn that it replaces. Without one, it follows the last. */
  turn: z.number().int().min(0).optional(),
  request: AskRequest,
});
export type ThreadQuestion = z.infer<typeof ThreadQuestion>;

/** A question that has no final answer yet. */
export interface OpenQuestion extends OneThread {
  readonly turn: number;
  readonly question: string;
  /** While it is being read. Research has no share to work through. */
  readonly coverage?: number;
}

export const threadsFolder = (workspace: Workspace, library: string): string =>
  path.join(librariesFolder(workspace), library);

export const threadsIn = (workspace: Workspace, library: string) =>
  new TitledRecords(threadsFolder(workspace, library), Content);
