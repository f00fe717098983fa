// Where an export goes. It is made and checked in a hidden folder nearby, and moved into place only when it is whole.
import { rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { sum } from '../../../native/numbers.ts';
import { flush, namesIn, partialName, statOf } from '../workspace/files.ts';
import { acquireLock, isLocked } from '../workspace/lock.ts';

const STAGING = 'whetstone-export';
const isStaging = (name: string): boolean => name.startsWith(`.${STAGING}.`) && name.endsWith('.partial');

export interface Destination {
  readonly path: string;
  /** The folder that gains new entries: `path` itself if that is an empty folder to fill, and else its parent. */
  readonly folder: string;
  /** A file that is there may be replaced. */
  readonly overwrite?: boolean;
}

const contentsOf = async (folder: string): Promise<string[]> =>
  (await namesIn(folder)).filter((name) => name !== '.DS_Store' && !isStaging(name));

async function expectVacant({ path: target, folder, overwrite }: Destination): Promise<void> {
  if (overwrite && (await statOf(target))?.isFile()) return;
  const taken = target === folder ? (await contentsOf(folder)).length > 0 : await statOf(target);
  if (taken) throw new Error(`${target} exists already; delete it, or choose another place with --out.`);
}

export async function chooseDestination(out: string | undefined, name: string, isFolder: boolean, overwrite = false) {
  const given = path.resolve(out ?? name);
  const spelledAsFolder = !isFolder && (out?.endsWith('/') || out?.endsWith(path.sep));
  const isInside = out !== undefined && ((await statOf(given))?.isDirectory() ?? spelledAsFolder);
  const fills = isInside && isFolder && (await contentsOf(given)).length === 0;
  const target = isInside && !fills ? path.join(given, name) : given;
  const destination: Destination = {
    path: target,
    folder: isInside ? given : path.dirname(given),
    overwrite: overwrite && !isFolder,
  };
  await expectVacant(destination);
  return destination;
}

/** A hidden folder that is gone afterwards. What a killed export left there is cleared first. */
export async function openStaging(parent: string): Promise<AsyncDisposable & { readonly folder: string }> {
  const remove = (folder: string) => rm(folder, { recursive: true, force: true });
  for (const name of (await namesIn(parent)).filter(isStaging)) {
    const lock = path.join(parent, name, '.lock');
    if ((await namesIn(lock)).length > 0 && !(await isLocked(lock))) await remove(path.join(parent, name));
  }
  const folder = partialName(path.join(parent, STAGING));
  await acquireLock(path.join(folder, '.lock'));
  return { folder, [Symbol.asyncDispose]: () => remove(folder) };
}

const filesOf = async (made: string): Promise<string[]> =>
  (await stat(made)).isDirectory() ? (await namesIn(made)).map((name) => path.join(made, name)) : [made];

export const sizeOf = async (made: string): Promise<number> =>
  sum(await Promise.all((await filesOf(made)).map(async (file) => (await stat(file)).size)));

export async function publish(made: string, destination: Destination): Promise<void> {
  const files = await filesOf(made);
  for (const file of files) await flush(file);
  // An export takes minutes, in which something else may have come.
  await expectVacant(destination);
  if (destination.path !== destination.folder) await rename(made, destination.path);
  else for (const file of files) await rename(file, path.join(destination.path, path.basename(file)));
  await flush(destination.folder);
}
