// What a user may do to a run besides training it.
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { partialName } from '../workspace/files.ts';
import { isLocked } from '../workspace/lock.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Metric } from './metrics.ts';
import { RunName } from './recipe.ts';
import { runFile, runPlace, type Run } from './run-store.ts';

const Label = z.object({ name: RunName });

export async function nameOf(run: Run): Promise<string> {
  const { name, data } = run.record.recipe;
  const label = await readRecord(runFile(run, 'label'), Label).catch(() => undefined);
  return label?.name ?? name ?? path.parse(data).name;
}

/** In a file of its own, since `run.json` belongs to whichever process trains. */
export async function renameRun(workspace: Workspace, id: string, name: string): Promise<void> {
  await writeRecord(runFile(await runPlace(workspace, id), 'label'), { name });
}

/** Runs that continue this one have their own copy of its adapter. */
export async function deleteRun(workspace: Workspace, id: string): Promise<void> {
  const place = await runPlace(workspace, id);
  if (await isLocked(runFile(place, 'lock'))) throw new Error(`${id} is still at work; stop it first.`);
  // Renamed first, so that no half of a run is ever listed.
  const doomed = partialName(place.folder);
  await rename(place.folder, doomed);
  await rm(doomed, { recursive: true, force: true });
}

export function metricsCsv(metrics: readonly Metric[]): string {
  const columns = Metric.keyof().options;
  return [columns, ...metrics.map((metric) => columns.map((column) => metric[column] ?? ''))]
    .map((row) => `${row.join(',')}\n`)
    .join('');
}
