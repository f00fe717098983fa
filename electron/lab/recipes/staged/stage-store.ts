// What stages have made, each in a folder named by all that decides it. Every recipe looks here first.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { unlessMissing } from '../../errors.ts';
import { namesIn } from '../../workspace/files.ts';
import { isLocked } from '../../workspace/lock.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import { fromStoredPath, stagesFolder, toStoredPath, type Workspace } from '../../workspace/workspace.ts';
import { fingerprintsOf } from './ingredients.ts';

export const Measured = z.object({
  /** Null for plain text, which has only a loss. */
  score: z.number().nullable(),
  /** Where the score on all such rows lies, 19 times in 20. */
  interval: z.object({ low: z.number(), high: z.number() }).optional(),
  loss: z.number().nullable(),
  rows: z.number(),
});

/** What goes on by itself once it exists, and is taken up again after a stop. */
export const Begun = z.object({ run: z.string().optional(), set: z.string().optional() });
export type Begun = z.infer<typeof Begun>;

export const Yield = z.object({
  rows: z.number().optional(),
  heldOutRows: z.number().optional(),
  /** Why there was nothing to do. */
  skipped: z.string().optional(),
  measured: Measured.optional(),
});

export interface Made extends z.infer<typeof Yield> {
  /** By output, or by any other name. Once one is gone or changed, the stage is made again. */
  readonly files: Readonly<Record<string, string | undefined>>;
  /** The outputs that are MODELs. */
  readonly models?: Readonly<Record<string, string>>;
}

const Kept = Yield.extend({
  files: z.record(z.string(), z.object({ path: z.string(), fingerprint: z.string() })),
  models: z.record(z.string(), z.string()).optional(),
});
type Kept = z.infer<typeof Kept>;

export const StageRecord = Begun.extend({ seconds: z.number().default(0), made: Kept.optional() });
export type StageRecord = z.infer<typeof StageRecord>;

export const stageFolder = (workspace: Workspace, key: string): string => path.join(stagesFolder(workspace), key);
export const stageLock = (folder: string): string => path.join(folder, '.lock');
const recordFile = (folder: string): string => path.join(folder, 'stage.json');

export const readStage = (folder: string): Promise<StageRecord> =>
  unlessMissing(readRecord(recordFile(folder), StageRecord), { seconds: 0 });

export const writeStage = (folder: string, record: StageRecord): Promise<void> =>
  writeRecord(recordFile(folder), record);

export async function keep(workspace: Workspace, made: Made): Promise<Kept> {
  const files: Kept['files'] = {};
  for (const [name, file] of Object.entries(made.files))
    if (file) files[name] = { path: toStoredPath(workspace, file), fingerprint: await fingerprintsOf(file) };
  return { ...made, files };
}

/** Undefined unless every file is as it was made. */
export async function intact(workspace: Workspace, kept: Kept | undefined): Promise<Made | undefined> {
  if (!kept) return undefined;
  const files: Record<string, string> = {};
  for (const [name, stored] of Object.entries(kept.files)) {
    const file = (files[name] = fromStoredPath(workspace, stored.path));
    if ((await unlessMissing(fingerprintsOf(file), undefined)) !== stored.fingerprint) return undefined;
  }
  return { ...kept, files };
}

/** Whether a stage wrote this place and nobody has changed it since, so that replacing it loses nothing. */
export async function isOwnOutput(workspace: Workspace, place: string): Promise<boolean> {
  for (const key of await namesIn(stagesFolder(workspace))) {
    const record = await readStage(stageFolder(workspace, key)).catch(() => undefined);
    const isThere = record?.made?.files.file?.path === toStoredPath(workspace, place);
    if (isThere && (await intact(workspace, record.made))) return true;
  }
  return false;
}

export async function removeStagesExcept(workspace: Workspace, kept: ReadonlySet<string>): Promise<void> {
  for (const key of await namesIn(stagesFolder(workspace))) {
    const folder = stageFolder(workspace, key);
    if (!kept.has(key) && !(await isLocked(stageLock(folder)))) await rm(folder, { recursive: true, force: true });
  }
}
