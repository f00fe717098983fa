// What reading leaves on disk: models' states after a text, and the notebooks of reads. Each entry is a folder.
import { createHash } from 'node:crypto';
import { mkdir, rm, utimes } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { sum } from '../../../../native/numbers.ts';
import { namesIn, statOf } from '../../workspace/files.ts';
import { isLocked, joinLock } from '../../workspace/lock.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import { documentCacheFolder, type Workspace } from '../../workspace/workspace.ts';

export type Shelf = 'contexts' | 'reads';

const GB = 1e9;
const DEFAULT_QUOTA_GB = 10;

export function quotaOf(shelf: Shelf): number {
  if (shelf === 'reads') return GB / 4;
  const given = process.env.WHETSTONE_CONTEXT_CACHE_GB || String(DEFAULT_QUOTA_GB);
  if (!(Number(given) >= 0))
    throw new Error('WHETSTONE_CONTEXT_CACHE_GB must be a number from 0; correct or unset it.');
  return Number(given) * GB;
}

export const keyOf = (...parts: readonly unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 24);

const shelfFolder = (workspace: Workspace, shelf: Shelf): string => path.join(documentCacheFolder(workspace), shelf);

export const entryFolder = (workspace: Workspace, shelf: Shelf, key: string): string =>
  path.join(shelfFolder(workspace, shelf), key);

const Origin = z.object({ versions: z.array(z.string()) });
const originFile = (folder: string): string => path.join(folder, 'origin.json');
const versionsIn = async (folder: string): Promise<string[]> =>
  (await readRecord(originFile(folder), Origin).catch(() => undefined))?.versions ?? [];
const lockOf = (folder: string): string => path.join(folder, 'users');

/** Until it is released, the entry is not cleared away. `versions` are those of the texts that it is made from. */
export async function useEntry(folder: string, versions: readonly string[]): Promise<AsyncDisposable> {
  await mkdir(folder, { recursive: true });
  const release = await joinLock(lockOf(folder));
  await writeRecord(originFile(folder), { versions: [...new Set([...(await versionsIn(folder)), ...versions])] });
  await utimes(folder, new Date(), new Date());
  return { [Symbol.asyncDispose]: release };
}

async function entriesOf(workspace: Workspace, shelf: Shelf) {
  const entries = [];
  for (const key of await namesIn(shelfFolder(workspace, shelf))) {
    const folder = entryFolder(workspace, shelf, key);
    const files = await Promise.all((await namesIn(folder)).map((name) => statOf(path.join(folder, name))));
    const used = (await statOf(folder))?.mtimeMs ?? 0;
    entries.push({ folder, used, bytes: sum(files.map((file) => file?.size ?? 0)) });
  }
  return entries.sort((a, b) => a.used - b.used);
}

export async function removeUnlessUsed(folder: string): Promise<boolean> {
  if (await isLocked(lockOf(folder))) return false;
  await rm(folder, { recursive: true, force: true });
  return true;
}

/** Clears away what was used longest ago, until `bytes` more fit the quota. It says whether they do. */
export async function makeRoom(workspace: Workspace, shelf: Shelf, bytes: number): Promise<boolean> {
  const entries = await entriesOf(workspace, shelf);
  const fits = bytes <= quotaOf(shelf);
  let over = sum(entries.map((entry) => entry.bytes)) + (fits ? bytes : 0) - quotaOf(shelf);
  for (const entry of entries) if (over > 0 && (await removeUnlessUsed(entry.folder))) over -= entry.bytes;
  return fits && over <= 0;
}

/** Entries hold documents' words, so they go when the kept texts do. */
export async function forgetReadingsOf(workspace: Workspace, versions: ReadonlySet<string>): Promise<void> {
  for (const shelf of ['contexts', 'reads'] as const) {
    for (const { folder } of await entriesOf(workspace, shelf)) {
      if ((await versionsIn(folder)).some((version) => versions.has(version))) await removeUnlessUsed(folder);
    }
  }
}
