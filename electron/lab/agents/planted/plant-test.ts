// `plant --hops`: a folder of documents and of questions with known answers, for `eval`.
import path from 'node:path';
import { z } from 'zod';
import { seededRandom } from '../../../../native/random.ts';
import { readCorpus } from '../../documents/library/corpus.ts';
import { DocumentsToRows } from '../../documents/memory/plant.ts';
import { Planting } from '../../documents/memory/planted-rows.ts';
import { UsageError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { jsonLines } from '../../json.ts';
import { counted } from '../../wording.ts';
import { statOf, writeAtomically } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { plantChains, questionRow, SPARE } from './plant-chains.ts';

export const ChainsRequest = z.strictObject({
  ...DocumentsToRows.shape,
  hops: z.number().int().min(1).max(6),
  rows: z.number().int().min(1).max(5000).default(40),
  absent: z.number().min(0).max(1).default(0),
  /** What training never sees: names and wordings, only the names, or neither. */
  wording: z.enum(['held-out', 'held-out-names', 'training']).default('held-out'),
  seed: Planting.shape.seed,
});
export type ChainsRequest = z.infer<typeof ChainsRequest>;

export interface PlantedChains {
  /** The file of questions, and the folder that they are asked of. */
  readonly path: string;
  readonly documents: string;
  readonly rows: number;
}

/** Apart from the recipe's, so that a test is not its held-out rows again. */
const STREAM = 1;

export async function plantTest(workspace: Workspace, request: ChainsRequest, job: JobContext): Promise<PlantedChains> {
  const { hops, rows, absent, wording, seed } = request;
  const out = path.resolve(request.out);
  if (await statOf(out)) throw new UsageError(`${out} exists already; remove it, or choose another --out.`);
  const original = await readCorpus(workspace, request, job);
  const random = seededRandom(seed, STREAM);
  const heldOut = { names: wording !== 'training', wording: wording === 'held-out' };
  // Among few facts, one search finds most.
  const length = Math.ceil(SPARE * rows) + 60;
  const shapes = Array.from({ length }, () => ({ hops, isAbsent: random() < absent, heldOut }));
  const [documents, file] = [path.join(out, 'documents'), path.join(out, 'questions.jsonl')];
  const { chains } = await plantChains(original, shapes, { folder: documents, random }, job);
  const kept = chains.filter((chain) => chain !== undefined).slice(0, rows);
  await writeAtomically(file, jsonLines(kept.map(questionRow)));
  if (kept.length < rows) {
    const message = `Only ${counted(kept.length, 'question')} need more than one search in so little text; give more documents.`;
    job.report({ kind: 'notice', message });
  }
  return { path: file, documents, rows: kept.length };
}
