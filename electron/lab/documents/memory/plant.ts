// Writes planted rows to a file, for `eval` or for training.
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { jsonLine } from '../../json.ts';
import { statOf, writeAtomically } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { readCorpus, type CorpusRequest } from '../library/corpus.ts';
import { plantedRows, Planting, type PlantedRow } from './planted-rows.ts';

/** In all rows together: a file of about 400 MB. */
const MOST_TOKENS = 1e8;

export const DocumentsToRows = z.object({
  files: z.array(z.string().min(1)).optional(),
  library: z.string().min(1).optional(),
  encoding: z.string().min(1).optional(),
  out: z.string().min(1),
});

export const PlantRequest = z.strictObject({ ...DocumentsToRows.shape, ...Planting.shape });
export type PlantRequest = z.infer<typeof PlantRequest>;

export interface Planted {
  readonly path: string;
  readonly rows: number;
  readonly tasks: Readonly<Record<PlantedRow['task'], number>>;
}

export const readDocuments = async (workspace: Workspace, source: CorpusRequest, job: JobContext): Promise<string[]> =>
  (await readCorpus(workspace, source, job)).documents.map(({ text }) => text);

export async function writeRows(file: string, rows: Iterable<PlantedRow>, { signal, report }: JobContext) {
  report({ kind: 'progress', label: 'Planting facts' });
  const tasks = { planted: 0, own: 0, absent: 0 };
  async function* lines(): AsyncGenerator<string> {
    for (const row of rows) {
      tasks[row.task]++;
      yield await setImmediate(jsonLine(row), { signal });
    }
  }
  await writeAtomically(file, lines());
  return tasks;
}

export function expectRoomForRows(tokens: number): void {
  if (tokens > MOST_TOKENS)
    throw new UsageError(
      `The rows may have ${MOST_TOKENS.toLocaleString('en')} tokens in all; lower --rows or --tokens.`,
    );
}

/** Where rows of so many tokens in all are to be written. */
export async function newRowsFile(given: string, tokens: number): Promise<string> {
  const out = path.resolve(given);
  expectRoomForRows(tokens);
  if (await statOf(out)) throw new UsageError(`${out} exists already; remove it, or choose another --out.`);
  return out;
}

export async function plant(workspace: Workspace, request: PlantRequest, context: JobContext): Promise<Planted> {
  const { rows, tokens } = request;
  const out = await newRowsFile(request.out, rows * tokens);
  const texts = await readDocuments(workspace, request, context);
  return { path: out, rows, tasks: await writeRows(out, plantedRows(texts, request), context) };
}
