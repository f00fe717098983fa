// What a user may do to a run besides training it.
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { csvLine } from '../wording.ts';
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

const cellsOf = (metric: Metric): [string, number | string][] =>
  Object.entries(metric).flatMap(([name, value]): [string, number | string][] =>
    typeof value === 'object'
      ? Object.entries(value).map(([part, cell]) => [`${name}.${part}`, cell])
      : [[name, value]],
  );

/** A task's or a check's name always follows its measure's, so no heading can be read as a formula. */
export function metricsCsv(metrics: readonly Metric[]): string {
  const rows = metrics.map((metric) => new Map(cellsOf(metric)));
  const columns = new Set<string>(Metric.keyof().options.slice(0, Metric.keyof().options.indexOf('phase')));
  for (const row of rows) for (const column of row.keys()) columns.add(column);
  return [[...columns], ...rows.map((row) => Array.from(columns, (column) => String(row.get(column) ?? '')))]
    .map((row) => `${csvLine(row)}\n`)
    .join('');
}
