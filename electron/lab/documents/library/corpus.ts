// From a library, or from files and folders, to the text that a question is put to.
import { open, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { UsageError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { quoted } from '../../wording.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus, SourceDocument, UnreadFile } from '../document.ts';
import type { Outcome } from './ledger.ts';
import { failed } from './outcome.ts';
import { readFiles, type ReadOptions } from './read-files.ts';
import { holds, openLibrary, type LibrarySummary } from './store.ts';
import { keptText, textFile, Version } from './text-cache.ts';
import { isWithin, shortNames, survey } from './walk.ts';

/** All the text of one question is held in memory. */
export const MAX_CORPUS_TOKENS = 100e6;

export type LibraryFile = Outcome & { readonly file: string; readonly name: string; readonly bytes: number };

export interface Contents {
  readonly files: LibraryFile[];
  /** Kinds of file that hold no text to read. Hidden files and the like are not listed. */
  readonly skipped: (UnreadFile & { readonly name: string })[];
}

/** A corpus without its text: small enough to send to a worker. */
export interface CorpusRef {
  readonly documents: readonly (Pick<SourceDocument, 'file' | 'name' | 'version'> & { readonly tokens: number })[];
  readonly unreadFiles: readonly UnreadFile[];
}

export interface CorpusRequest {
  readonly library?: string;
  /** With a library, only these of its files and folders. */
  readonly files?: readonly string[];
  readonly encoding?: string;
  /** Files of questions, which would give their answers away if they lay among the documents. With these, written rows are left out too. */
  readonly answers?: readonly (string | undefined)[];
}

export async function readSources(
  workspace: Workspace,
  places: Pick<LibrarySummary, 'sources' | 'excluded'>,
  { only, ...options }: ReadOptions & { only?: readonly string[] },
  context: JobContext,
): Promise<Contents> {
  const isHeld = (file: string): boolean => places.excluded.length === 0 || holds(places, file);
  const { files, unreachable, unsupported } = await survey(places.sources, isHeld, workspace.root, context.signal);
  const paths = [...files, ...unreachable, ...unsupported].map(({ file }) => file);
  const names = new Map(shortNames(paths).map((name, index) => [paths[index], name]));
  const named = <Item extends { file: string }>(item: Item) => ({ ...item, name: names.get(item.file) ?? item.file });
  const isChosen = ({ file }: { file: string }): boolean => only?.some((place) => isWithin(file, place)) ?? true;
  const read = await readFiles(workspace, files.filter(isChosen), options, context);
  return {
    files: [
      ...read.map(({ file, stats, outcome }) => named({ file, bytes: stats.size, ...outcome })),
      ...unreachable.filter(isChosen).map(({ file, bytes, reason }) => named({ file, bytes, ...failed(file, reason) })),
    ],
    skipped: unsupported.filter(isChosen).map(named),
  };
}

async function contentsOf(
  workspace: Workspace,
  { library: text, files = [], encoding }: CorpusRequest,
  context: JobContext,
) {
  const chosen = files.map((file) => path.resolve(file));
  if (text === undefined) {
    if (chosen.length === 0) throw new UsageError('There is nothing to read; give files, folders or a library.');
    for (const file of chosen) await stat(file);
    return readSources(workspace, { sources: chosen, excluded: [] }, { encoding, retry: true }, context);
  }
  const library = await openLibrary(workspace, text);
  const outside = chosen.find((file) => !holds(library, file));
  if (outside) throw new Error(`${outside} is not in ${quoted(library.name)}; add it, or ask without the library.`);
  return readSources(workspace, library, { encoding, only: chosen.length > 0 ? chosen : undefined }, context);
}

export function refOf({ files, skipped }: Contents): CorpusRef {
  const documents = files.flatMap(({ file, name, version, tokens }) =>
    version ? { file, name, version, tokens } : [],
  );
  const unreadFiles = [
    ...files.flatMap(({ file, failure, bytes }) => (failure ? { file, reason: failure, bytes } : [])),
    ...skipped.map(({ file, reason, bytes }) => ({ file, reason, bytes })),
  ];
  if (documents.reduce((sum, { tokens }) => sum + tokens, 0) > MAX_CORPUS_TOKENS)
    throw new Error(
      `These files hold over ${MAX_CORPUS_TOKENS / 1e6} million tokens; limit the question to some of them.`,
    );
  return { documents, unreadFiles };
}

/** Whether these are rows that synthesis wrote, which often lie beside their documents. */
async function holdsWrittenRows(file: string): Promise<boolean> {
  const handle = /\.jsonl$/i.test(file) ? await open(file).catch(() => undefined) : undefined;
  try {
    for await (const line of handle?.readLines({ autoClose: false }) ?? []) return /"modelWritten": ?true/.test(line);
    return false;
  } finally {
    await handle?.close();
  }
}

/** Reads what is new or changed. It throws if there is no text at all. */
export async function locateCorpus(
  workspace: Workspace,
  request: CorpusRequest,
  context: JobContext,
): Promise<CorpusRef> {
  const { documents, unreadFiles } = refOf(await contentsOf(workspace, request, context));
  if (documents.length === 0) {
    const [first, second] = unreadFiles;
    if (!first)
      throw new Error(
        `There are no documents in ${request.files?.[0] ?? request.library}; add some, or check the path.`,
      );
    throw new Error(second ? `None of the ${unreadFiles.length} files could be read. ${first.reason}` : first.reason);
  }
  const answers = new Set(request.answers?.map((file) => file && path.resolve(file)));
  for (const { file } of request.answers ? documents : []) if (await holdsWrittenRows(file)) answers.add(file);
  const searched = documents.filter(({ file }) => !answers.has(file));
  if (searched.length === 0)
    throw new UsageError('There is nothing to search but the questions; give other --documents.');
  for (const { file } of documents)
    if (answers.has(file)) context.report({ kind: 'notice', message: `${file} is left out. It holds the answers.` });
  return { documents: searched, unreadFiles };
}

export async function loadCorpus(workspace: Workspace, ref: CorpusRef): Promise<Corpus> {
  const documents: SourceDocument[] = [];
  for (const { file, name, version } of ref.documents) {
    const text = await keptText(workspace, version);
    if (!text) {
      await rm(textFile(workspace, version), { force: true });
      throw new Error(`The kept text of ${name} was deleted or damaged; ask again, and it will be read anew.`);
    }
    documents.push({ ...text, file, name, version });
  }
  return { documents, unreadFiles: ref.unreadFiles };
}

/** For work that has no answer in which to name what it could not read. */
export function nameUnread({ unreadFiles }: Pick<Corpus, 'unreadFiles'>, { report }: JobContext): void {
  for (const { file, reason } of unreadFiles) report({ kind: 'notice', message: `${file} is left out. ${reason}` });
}

export async function readCorpus(workspace: Workspace, request: CorpusRequest, context: JobContext): Promise<Corpus> {
  const corpus = await loadCorpus(workspace, await locateCorpus(workspace, request, context));
  nameUnread(corpus, context);
  return corpus;
}

export const TextRequest = z.strictObject({
  file: z.string().min(1),
  version: Version.optional(),
  encoding: z.string().min(1).optional(),
});

/** The kept text of that version if there is one, or else the file's present text. */
export async function documentText(
  workspace: Workspace,
  request: z.infer<typeof TextRequest>,
  context: JobContext,
): Promise<SourceDocument> {
  const [file, { version, encoding }] = [path.resolve(request.file), request];
  const kept = version && (await keptText(workspace, version));
  if (kept) return { ...kept, file, name: path.basename(file), version };
  if ((await stat(file)).isDirectory()) throw new Error(`${file} is a folder; give one of its files.`);
  const { documents } = await loadCorpus(
    workspace,
    await locateCorpus(workspace, { files: [file], encoding }, context),
  );
  return at(documents, 0);
}
