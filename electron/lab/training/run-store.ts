import { createHash, randomBytes } from 'node:crypto';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { readBytes } from '../../../native/ggml/tensor-source.ts';
import { namesIn, statOf } from '../workspace/files.ts';
import { isLocked } from '../workspace/lock.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { fromStoredPath, runsFolder, type Workspace } from '../workspace/workspace.ts';
import { RunRecord, type RunStatus } from './run-record.ts';

export interface Run {
  readonly id: string;
  readonly folder: string;
  record: RunRecord;
}

const FILES = {
  record: 'run.json',
  recipe: 'recipe.yaml',
  /** A copy of the data, so that the run can be resumed whatever becomes of the original. */
  rows: 'rows.jsonl',
  heldOut: 'held-out.jsonl',
  /** The data itself, where the run made it from documents. */
  planted: 'planted.jsonl',
  plantedHeldOut: 'planted-held-out.jsonl',
  plantedDocuments: 'documents',
  /** The text that a research agent searches. */
  corpus: 'corpus.jsonl',
  /** The held-out rows with their contexts apart, as `eval --mode` reads them. */
  heldOutReading: 'held-out-reading.jsonl',
  label: 'label.json',
  samples: 'samples.json',
  result: 'result.json',
  /** What it is doing between steps, for other processes to show. */
  activity: '.activity',
  parentAdapter: 'parent-adapter.gguf',
  metrics: 'metrics.jsonl',
  checkpoints: 'checkpoints',
  rollouts: 'rollouts',
  /** The entropy band from the next step on. */
  bandRequest: '.band',
  lock: '.lock',
  /** Any process asks a run to stop by creating this. */
  stopRequest: '.stop',
};

const FINGERPRINT_BYTES = 2 ** 20;
const FINGERPRINT_PLACES = [0, 0.25, 0.5, 0.75, 1];

export const runFile = ({ folder }: Pick<Run, 'folder'>, file: keyof typeof FILES): string =>
  path.join(folder, FILES[file]);

const folderOf = (workspace: Workspace, id: string) => ({ folder: path.join(runsFolder(workspace), id) });

/** Named by the day, so that runs sort and can be told apart. */
export function newRunPlace(workspace: Workspace): Omit<Run, 'record'> {
  const id = `run-${new Date().toISOString().slice(2, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`;
  return { id, ...folderOf(workspace, id) };
}

export const runExists = async (workspace: Workspace, id: string): Promise<boolean> =>
  /^\w[\w.-]*$/.test(id) && (await statOf(runFile(folderOf(workspace, id), 'record'))) !== undefined;

export async function runPlace(workspace: Workspace, id: string): Promise<Omit<Run, 'record'>> {
  if (!(await runExists(workspace, id)))
    throw new Error(`There is no run "${id}"; "whetstone runs list" shows the runs.`);
  return { id, ...folderOf(workspace, id) };
}

export const readRun = async ({ id, folder }: Omit<Run, 'record'>): Promise<Run> => ({
  id,
  folder,
  record: await readRecord(runFile({ folder }, 'record'), RunRecord),
});

export const openRun = async (workspace: Workspace, id: string): Promise<Run> => readRun(await runPlace(workspace, id));

export async function runIds(workspace: Workspace): Promise<string[]> {
  const names = await namesIn(runsFolder(workspace));
  const exists = await Promise.all(names.map((name) => runExists(workspace, name)));
  return names.filter((_, index) => exists[index]);
}

/** Only for the holder of the run's lock. */
export async function updateRun(run: Run, changes: Partial<RunRecord>): Promise<void> {
  run.record = { ...run.record, ...changes };
  await writeRecord(runFile(run, 'record'), run.record);
}

export const isActive = (status: RunStatus): boolean => status === 'queued' || status === 'running';

/** The run as it is now, with what its record cannot say. */
export async function inspectRun(
  workspace: Workspace,
  id: string,
): Promise<Run & { status: RunStatus; atWork: boolean }> {
  const run = await openRun(workspace, id);
  // A complete run is still at work while it is compared with its base.
  const atWork = await isLocked(runFile(run, 'lock'));
  if (atWork || !isActive(run.record.status)) return { ...run, status: run.record.status, atWork };
  // It may have ended properly between the two looks.
  const { record } = await openRun(workspace, id);
  return { ...run, record, status: isActive(record.status) ? 'interrupted' : record.status, atWork };
}

/** Tells one model file from another without reading gigabytes. */
export async function fingerprint(file: string): Promise<string> {
  const { size } = await stat(file);
  const length = Math.min(size, FINGERPRINT_BYTES);
  const hash = createHash('sha256').update(String(size));
  for (const place of FINGERPRINT_PLACES) hash.update(readBytes(file, Math.floor(place * (size - length)), length));
  return hash.digest('hex').slice(0, 32);
}

/** The run's base model, which must still be the one that it was trained on. */
export async function baseFileOf(workspace: Workspace, { id, record: { base } }: Run): Promise<string> {
  const file = fromStoredPath(workspace, base.path);
  const present = await statOf(file);
  if (present && (await fingerprint(file)) === base.fingerprint) return file;
  const remedy = base.source === file ? 'put it back' : `get ${base.name} again from ${base.source}`;
  throw new Error(
    `The base of ${id}, ${file}, ${present ? 'has changed' : 'is gone'}; ${remedy}, or name a copy as MODEL+${id}.`,
  );
}
