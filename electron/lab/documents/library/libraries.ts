import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { JobContext } from '../../jobs/events.ts';
import { quoted } from '../../wording.ts';
import { acquireLock } from '../../workspace/lock.ts';
import { librariesFolder, type Workspace } from '../../workspace/workspace.ts';
import { readSources, type Contents } from './corpus.ts';
import { changeLedger, removeOrphans } from './ledger.ts';
import { findLibrary, holds, isSameName, libraryFile, LibraryName, libraryTest, listLibraries } from './store.ts';
import { newLibraryId, openLibrary, saveLibrary, type LibrarySummary } from './store.ts';
import { isWithin } from './walk.ts';

const Paths = z.array(z.string().min(1));

export const OneLibrary = z.strictObject({ library: z.string().min(1) });
export const NewLibrary = z.strictObject({ name: LibraryName, sources: Paths });
/** `remove` takes sources, and also files and folders within them. */
export const LibraryChange = OneLibrary.extend({
  name: LibraryName.optional(),
  add: Paths.optional(),
  remove: Paths.optional(),
});

export type LibraryDetails = LibrarySummary & Contents;

async function alone<T>(workspace: Workspace, change: () => Promise<T>): Promise<T> {
  const release = await acquireLock(path.join(librariesFolder(workspace), '.lock'));
  return change().finally(release);
}

/** Deletes the kept text of what this library held and none holds now. */
async function forgetDropped(workspace: Workspace, before: LibrarySummary): Promise<void> {
  const isInLibrary = await libraryTest(workspace);
  await changeLedger(workspace, (entries) => entries.filter(({ file }) => !holds(before, file) || isInLibrary(file)));
  await removeOrphans(workspace);
}

async function applyChange(
  workspace: Workspace,
  before: LibrarySummary,
  change: Omit<z.infer<typeof LibraryChange>, 'library'>,
) {
  const { name = before.name, add = [], remove = [] } = change;
  if ((await listLibraries(workspace)).some((other) => other.id !== before.id && isSameName(other.name, name)))
    throw new Error(`There is already a library ${quoted(name)}; choose another name, or add to that one.`);
  const library = { ...before, name, updated: new Date().toISOString() };
  const clear = (place: string): void => {
    library.sources = library.sources.filter((source) => !isWithin(source, place));
    library.excluded = library.excluded.filter((excluded) => !isWithin(excluded, place));
    library.size = undefined;
  };
  for (const place of remove.map((text) => path.resolve(text))) {
    if (!holds(before, place) && !before.sources.some((source) => isWithin(source, place)))
      throw new Error(`${place} is not in ${quoted(before.name)}; "whetstone docs show" lists what is.`);
    clear(place);
    if (holds(library, place)) library.excluded.push(place);
  }
  for (const place of add.map((text) => path.resolve(text))) {
    await stat(place);
    clear(place);
    library.sources.push(place);
  }
  await saveLibrary(workspace, library);
  if (remove.length > 0) await forgetDropped(workspace, before);
  return library;
}

export const createLibrary = (
  workspace: Workspace,
  { name, sources }: z.infer<typeof NewLibrary>,
): Promise<LibrarySummary> =>
  alone(workspace, () =>
    applyChange(workspace, { id: newLibraryId(), name, sources: [], excluded: [], updated: '' }, { add: sources }),
  );

export const updateLibrary = (
  workspace: Workspace,
  { library, ...change }: z.infer<typeof LibraryChange>,
): Promise<LibrarySummary> =>
  alone(workspace, async () => applyChange(workspace, await openLibrary(workspace, library), change));

/** The files themselves are left alone. */
export const deleteLibrary = (workspace: Workspace, text: string): Promise<LibrarySummary> =>
  alone(workspace, async () => {
    const library = await findLibrary(workspace, text);
    await rm(libraryFile(workspace, library.id));
    await forgetDropped(workspace, library);
    return library;
  });

/** Reads what is new or changed, and with `retry` what failed before. */
export async function refreshLibrary(
  workspace: Workspace,
  text: string,
  context: JobContext,
  retry = true,
): Promise<LibraryDetails> {
  const library = await openLibrary(workspace, text);
  const contents = await readSources(workspace, library, { retry }, context);
  const read = contents.files.filter(({ version }) => version);
  const size = { files: read.length, tokens: read.reduce((sum, { tokens }) => sum + tokens, 0) };
  await alone(workspace, async () => {
    const now = (await listLibraries(workspace)).find(({ id }) => id === library.id);
    if (now?.updated === library.updated) await saveLibrary(workspace, { ...now, size });
    // It was changed or deleted while it was being read.
    else await forgetDropped(workspace, library);
  });
  return { ...library, size, ...contents };
}
