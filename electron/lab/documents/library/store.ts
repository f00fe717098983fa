// A library is a name and a list of files and folders, which stay where they are.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import { describeFailure } from '../../errors.ts';
import { listed, quoted } from '../../wording.ts';
import { namesIn } from '../../workspace/files.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import { fromStoredPath, librariesFolder, toStoredPath, type Workspace } from '../../workspace/workspace.ts';
import { isWithin } from './walk.ts';

export const LibraryName = z.string().trim().min(1).max(100);

const Stored = z.object({
  name: z.string(),
  sources: z.array(z.string()),
  /** Files and folders within the sources that were taken out. */
  excluded: z.array(z.string()).default([]),
  updated: z.string(),
  /** As it was when it was last read. */
  size: z.object({ files: z.number(), tokens: z.number() }).optional(),
});

export type LibrarySummary = z.infer<typeof Stored> & {
  readonly id: string;
  /** Why it cannot be opened. */
  readonly error?: string;
};

export const newLibraryId = (): string => `library-${randomBytes(4).toString('hex')}`;

export const libraryFile = (workspace: Workspace, id: string): string =>
  path.join(librariesFolder(workspace), `${id}.json`);

async function readLibrary(workspace: Workspace, id: string): Promise<LibrarySummary> {
  try {
    const { sources, excluded, ...rest } = await readRecord(libraryFile(workspace, id), Stored);
    const placed = (stored: string): string => fromStoredPath(workspace, stored);
    return { id, ...rest, sources: sources.map(placed), excluded: excluded.map(placed) };
  } catch (error) {
    return { id, name: id, sources: [], excluded: [], updated: '', error: describeFailure(error) };
  }
}

export function saveLibrary(workspace: Workspace, { id, sources, excluded, ...rest }: LibrarySummary): Promise<void> {
  const stored = (file: string): string => toStoredPath(workspace, file);
  return writeRecord(libraryFile(workspace, id), {
    ...rest,
    sources: sources.map(stored),
    excluded: excluded.map(stored),
  });
}

/** The one changed last comes first. */
export async function listLibraries(workspace: Workspace): Promise<LibrarySummary[]> {
  const ids = (await namesIn(librariesFolder(workspace))).flatMap((name) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? []);
  const libraries = await Promise.all(ids.map((id) => readLibrary(workspace, id)));
  return libraries.sort((a, b) => b.updated.localeCompare(a.updated));
}

export const isSameName = (a: string, b: string): boolean => a.localeCompare(b, 'en', { sensitivity: 'accent' }) === 0;

/** By its id or its name, even if it cannot be opened. */
export async function findLibrary(workspace: Workspace, text: string): Promise<LibrarySummary> {
  const libraries = await listLibraries(workspace);
  const library =
    libraries.find(({ id }) => id === text) ?? libraries.find(({ name }) => isSameName(name, text.trim()));
  if (library) return library;
  const names = listed(libraries.map(({ name }) => quoted(name)));
  throw new Error(
    `There is no library ${quoted(text)}; ${names ? `choose one of ${names}` : 'make one with "whetstone docs create"'}.`,
  );
}

export async function openLibrary(workspace: Workspace, text: string): Promise<LibrarySummary> {
  const library = await findLibrary(workspace, text);
  if (library.error) throw new Error(library.error);
  return library;
}

/** The nearest of the sources and exclusions above a file decides. */
export function holds({ sources, excluded }: Pick<LibrarySummary, 'sources' | 'excluded'>, file: string): boolean {
  const nearest = (places: readonly string[]): number =>
    places.reduce((longest, place) => (isWithin(file, place) ? Math.max(longest, place.length) : longest), 0);
  return nearest(sources) > nearest(excluded);
}

export async function libraryTest(workspace: Workspace): Promise<(file: string) => boolean> {
  const libraries = await listLibraries(workspace);
  return (file) => libraries.some((library) => holds(library, file));
}
