// Where a download waits until it is whole. It stays there when it is cancelled or fails, to be continued.
import { lstat, readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { sum } from '../../../native/numbers.ts';
import { isAbort } from '../errors.ts';
import { namesIn } from '../workspace/files.ts';
import { acquireLock, isLocked } from '../workspace/lock.ts';
import { downloadsFolder, type Workspace } from '../workspace/workspace.ts';

export interface UnfinishedDownload {
  /** Its repository. */
  readonly name: string;
  readonly bytes: number;
}

/** The Hub allows no double hyphen in a name. */
const stagingFolder = (workspace: Workspace, repository: string): string =>
  path.join(downloadsFolder(workspace), repository.replace('/', '--'));

const lockOf = (folder: string): string => path.join(folder, '.lock');

/** Links count as nothing, and so does whatever goes away while it is counted. */
export async function bytesUnder(folder: string): Promise<number> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const sizes = entries.map(async (entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return bytesUnder(file);
    return entry.isFile() ? ((await lstat(file).catch(() => undefined))?.size ?? 0) : 0;
  });
  return sum(await Promise.all(sizes));
}

/** Lends the repository's folder to `use`, and deletes it if that succeeds. */
export async function withStaging<T>(
  workspace: Workspace,
  repository: string,
  signal: AbortSignal,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = stagingFolder(workspace, repository);
  const release = await acquireLock(lockOf(folder), { signal });
  try {
    const result = await use(folder);
    await rm(folder, { recursive: true, force: true });
    return result;
  } finally {
    await release();
  }
}

/** Every download that has left something, and whether it is going on now. */
export async function stagedDownloads(workspace: Workspace): Promise<(UnfinishedDownload & { active: boolean })[]> {
  const names = (await namesIn(downloadsFolder(workspace))).filter((name) => name.includes('--')).sort();
  const downloads = names.map(async (name) => {
    const folder = path.join(downloadsFolder(workspace), name);
    return { name: name.replace('--', '/'), bytes: await bytesUnder(folder), active: await isLocked(lockOf(folder)) };
  });
  return (await Promise.all(downloads)).filter(({ bytes, active }) => bytes > 0 || active);
}

export const discardDownload = (workspace: Workspace, repository: string): Promise<void> =>
  withStaging(workspace, repository, AbortSignal.abort(), () => Promise.resolve()).catch((error: unknown) => {
    throw isAbort(error) ? new Error(`${repository} is being downloaded now; cancel that first.`) : error;
  });
