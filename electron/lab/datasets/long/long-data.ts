// Writes rows that train a model for length.
import { z } from 'zod';
import { sum } from '../../../../native/numbers.ts';
import { Habits, mergeHabits } from '../../chat/habits.ts';
import { DocumentsToRows, newRowsFile, readDocuments } from '../../documents/memory/plant.ts';
import type { JobContext } from '../../jobs/events.ts';
import { runJob } from '../../jobs/job-worker.ts';
import { resolveModel } from '../../models/resolve.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { LongRows } from './request.ts';

export const LongDataRequest = z.strictObject({
  ...DocumentsToRows.shape,
  /** Whose tokenizer and template measure the rows. */
  model: z.string().min(1),
  system: Habits.shape.system,
  ...LongRows.shape,
});

export interface LongData {
  readonly path: string;
  readonly rows: number;
  readonly tokens: { readonly total: number; readonly shortest: number; readonly longest: number };
}

export async function makeLongData(
  workspace: Workspace,
  request: z.infer<typeof LongDataRequest>,
  context: JobContext,
): Promise<LongData> {
  const out = await newRowsFile(request.out, request.rows * sum(request.tokens));
  const texts = await readDocuments(workspace, request, context);
  const { file, habits } = await resolveModel(workspace, request.model, context);
  const order = { texts, wanted: LongRows.parse(request), file, habits: mergeHabits(habits, request), out };
  return { path: out, ...(await runJob('writeLongRows', order, context)) };
}
