// What came of reading each file as it then was, so that an unchanged one is not even opened. It also says which kept
// texts are still wanted.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { namesIn, statOf } from '../../workspace/files.ts';
import { acquireLock } from '../../workspace/lock.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import { documentCacheFolder, type Workspace } from '../../workspace/workspace.ts';
import { ExtractedText } from '../document.ts';
import { forgetReadingsOf } from '../asking/reading-cache.ts';
import { textsFolder, Version, versionFolder } from './text-cache.ts';

const HOUR = 3600e3;
export const DAY = 24 * HOUR;
/** For a file outside every library, and for an earlier version, to which citations may still point. */
const KEPT_UNUSED = 30 * DAY;
const EARLIER_VERSIONS_KEPT = 5;

export const Outcome = ExtractedText.pick({ unread: true, scanned: true }).extend({
  version: Version.optional(),
  /** How many it has; 0 for a format without them. */
  pages: z.number(),
  tokens: z.number(),
  failure: z.string().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

const Entry = z.object({ file: z.string(), stamp: z.string(), used: z.number(), outcome: Outcome });
export type Entry = z.infer<typeof Entry>;

const Ledger = z.object({ entries: z.array(Entry) });

export const keyOf = ({ file, stamp }: Pick<Entry, 'file' | 'stamp'>): string => `${stamp} ${file}`;

const ledgerFile = (workspace: Workspace): string => path.join(documentCacheFolder(workspace), 'files.json');

/** It is only a cache: without it, files are hashed again. */
export const readLedger = async (workspace: Workspace): Promise<Entry[]> =>
  (await readRecord(ledgerFile(workspace), Ledger).catch(() => undefined))?.entries ?? [];

const versionsIn = (entries: readonly Entry[]) => new Set(entries.flatMap(({ outcome }) => outcome.version ?? []));

/** Also deletes the texts that only the dropped entries had, and what models kept of them. */
export async function changeLedger(workspace: Workspace, change: (entries: Entry[]) => Entry[]): Promise<void> {
  const release = await acquireLock(path.join(documentCacheFolder(workspace), '.files.lock'));
  try {
    const before = await readLedger(workspace);
    const entries = change(before);
    const wanted = versionsIn(entries);
    const dropped = new Set([...versionsIn(before)].filter((version) => !wanted.has(version)));
    for (const version of dropped) await rm(versionFolder(workspace, version), { recursive: true, force: true });
    if (dropped.size > 0) await forgetReadingsOf(workspace, dropped);
    await writeRecord(ledgerFile(workspace), { entries });
  } finally {
    await release();
  }
}

/** The entries worth keeping. The latest of a file that is still in a library always is. */
export function pruned(entries: readonly Entry[], isInLibrary: (file: string) => boolean): Entry[] {
  const versionsOfFile = new Map<string, Set<string | undefined>>();
  return entries
    .toSorted((a, b) => b.used - a.used)
    .filter((entry) => {
      const newer = versionsOfFile.get(entry.file) ?? new Set();
      if (newer.has(entry.outcome.version)) return false;
      versionsOfFile.set(entry.file, newer.add(entry.outcome.version));
      if (Date.now() - entry.used < KEPT_UNUSED) return newer.size <= 1 + EARLIER_VERSIONS_KEPT;
      return newer.size === 1 && isInLibrary(entry.file) && existsSync(entry.file);
    });
}

/** Deletes what a killed process left unrecorded. A recent folder may be the work of a living one. */
export async function removeOrphans(workspace: Workspace): Promise<void> {
  const wanted = versionsIn(await readLedger(workspace));
  for (const name of await namesIn(textsFolder(workspace))) {
    const folder = path.join(textsFolder(workspace), name);
    if (!wanted.has(name) && Date.now() - ((await statOf(folder))?.mtimeMs ?? 0) > HOUR)
      await rm(folder, { recursive: true, force: true });
  }
}
