// The built-in recipe that teaches a model the memory agent's protocol, from facts planted in the user's documents.
import path from 'node:path';
import { readDocuments, writeRows } from '../documents/memory/plant.ts';
import { plantedRows } from '../documents/memory/planted-rows.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { DEFAULT_READER } from '../training/agents/memory.ts';
import { givenOf } from '../training/defaults.ts';
import type { NewRun, Recipe } from '../training/recipe.ts';
import { isRl } from '../training/rl/settings.ts';
import { runFile, type Run } from '../training/run-store.ts';
import type { Workspace } from '../workspace/workspace.ts';

const ROWS = { training: 480, heldOut: 12 };
const SHARES = { absent: 0.25, own: 0.15 };
/** A row has about three sections. */
const SECTIONS = 2.6;

/** Every row is new, so one pass is enough, and many small steps teach more than a few large ones. */
const SUPERVISED = {
  epochs: 1,
  batch: 2,
  lr: 5e-4,
  validation: 0.05,
  validateEvery: 76,
  patience: 0,
} satisfies Partial<Recipe>;

export function expectRowsOrPlanting({ data, documents, library, rows, agent }: NewRun): void {
  if ((documents ?? library) === undefined) {
    if (rows !== undefined) throw new UsageError('--rows counts planted rows; add --documents, or leave it out.');
    return;
  }
  if (data !== undefined) throw new UsageError('Give --data, or documents to make the rows from, not both.');
  if (agent !== 'memory') throw new UsageError('Documents train an agent; add --agent memory or --agent research.');
}

/** The request as a recipe. If it names documents, their rows are written into the run's folder first. */
export async function withPlantedRows(
  workspace: Workspace,
  place: Pick<Run, 'folder'>,
  { documents: files, library, rows, ...given }: NewRun,
  context: JobContext,
): Promise<Recipe> {
  const { data, encoding, reader = DEFAULT_READER, seed = 0 } = given;
  if (data !== undefined) return { ...given, data };
  const texts = await readDocuments(workspace, { library, files, encoding }, context);
  const planting = { ...SHARES, tokens: Math.max(64, Math.round(SECTIONS * reader.section)), seed };
  const [training, heldOut] = [runFile(place, 'planted'), runFile(place, 'plantedHeldOut')];
  await writeRows(
    training,
    plantedRows(texts, { ...planting, rows: rows ?? ROWS.training, wording: 'training' }),
    context,
  );
  const holdsOwnOut = (given.heldOut ?? given.holdOut) !== undefined;
  if (!holdsOwnOut)
    await writeRows(heldOut, plantedRows(texts, { ...planting, rows: ROWS.heldOut, wording: 'held-out' }), context);
  return {
    name: `Reader of ${library ?? path.basename(files?.[0] ?? '')}`.slice(0, 200),
    goal: 'reward',
    ...(!holdsOwnOut && { heldOut }),
    ...(isRl(given.method) ? { taskBalance: 'off' } : SUPERVISED),
    ...givenOf(given),
    encoding: undefined,
    data: training,
  };
}
