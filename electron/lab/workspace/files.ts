import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, stat, statfs, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from '../errors.ts';
import { formatBytes } from '../wording.ts';

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const PARTIAL = /^\..*\.partial$/;
/** Left free, so that filling the disk with a model does not break everything else. */
const SPARE_BYTES = 50e6;

export const statOf = (file: string) => unlessMissing(stat(file), undefined);

export const namesIn = (folder: string): Promise<string[]> => unlessMissing(readdir(folder), []);

/** A hidden name beside `target`, for work that is not finished. */
export const partialName = (target: string): string =>
  path.join(path.dirname(target), `.${path.basename(target)}.${randomBytes(4).toString('hex')}.partial`);

export async function flush(file: string): Promise<void> {
  const isFolder = (await stat(file)).isDirectory();
  if (isFolder && process.platform === 'win32') return;
  const handle = await open(file, isFolder ? 'r' : 'r+');
  await handle.sync().finally(() => handle.close());
}

/** Has `make` build a file or folder under another name, so that `target` is never seen unfinished. */
export async function createAtomically(target: string, make: (partial: string) => Promise<void>): Promise<void> {
  const partial = partialName(target);
  await mkdir(path.dirname(target), { recursive: true });
  try {
    await make(partial);
    await flush(partial);
    await rename(partial, target);
    await flush(path.dirname(target));
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
}

export const writeAtomically = (target: string, content: Content, signal?: AbortSignal): Promise<void> =>
  createAtomically(target, (partial) => writeFile(partial, content, { signal }));

/** Clears what a killed process left unfinished. Only for a folder whose lock the caller holds. */
export async function removePartials(folder: string): Promise<void> {
  for (const name of await namesIn(folder)) {
    if (PARTIAL.test(name)) await rm(path.join(folder, name), { recursive: true, force: true });
  }
}

export async function expectFreeDisk(
  folder: string,
  bytes: number,
  purpose: string,
  otherwise = 'set WHETSTONE_HOME to a larger disk',
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const { bavail, bsize } = await statfs(folder);
  if (bytes + SPARE_BYTES <= bavail * bsize) return;
  const [needed, free] = [formatBytes(bytes + SPARE_BYTES), formatBytes(bavail * bsize)];
  throw new Error(
    `${purpose} needs ${needed} of disk and ${folder} has ${free} free; free some space, or ${otherwise}.`,
  );
}
