// The files, documents and models that a stage names: where they are, whether they are there, and what they hold.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isServerAddress, parseServer } from '../../chat/server-address.ts';
import { identityOf } from '../../chat/voices.ts';
import { keyOf } from '../../documents/asking/reading-cache.ts';
import { locateCorpus, type CorpusRequest } from '../../documents/library/corpus.ts';
import { openLibrary } from '../../documents/library/store.ts';
import { UsageError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { resolveInput } from '../../merging/inputs.ts';
import { expectModelNamed, resolveSpeaker } from '../../models/resolve.ts';
import { fingerprint } from '../../training/run-store.ts';
import { namesIn } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Role } from './uses.ts';

/** A path is made whole, and a model keeps its name unless a file has it. */
export function anchored(value: string, role: Role, folder: string): string {
  if (role === 'library' || isServerAddress(value)) return value;
  const whole = (name: string): string => path.resolve(folder, name);
  if (role !== 'weights' && role !== 'speaker') return whole(value) + (value.endsWith('/') ? path.sep : '');
  const found = (name: string): string | undefined => (name && existsSync(whole(name)) ? whole(name) : undefined);
  const parts = value.split('+').map((part) => found(part) ?? part);
  return found(value) ?? parts.join('+');
}

/** Downloads nothing. */
export async function expectPresent(workspace: Workspace, value: string, role: Role): Promise<void> {
  if (role === 'library') await openLibrary(workspace, value);
  else if (role === 'documents') await stat(value);
  else if (role === 'speaker' && isServerAddress(value)) parseServer(value);
  else if (role === 'speaker' || role === 'weights') await expectModelNamed(workspace, value);
  else if (role === 'rows' && !(await stat(value)).isFile())
    throw new UsageError(`${value} is not a file; give a file of rows.`);
}

async function digestOf(file: string, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash, { signal });
  return hash.digest('hex');
}

async function textsOf(workspace: Workspace, request: CorpusRequest, context: JobContext): Promise<string> {
  return keyOf((await locateCorpus(workspace, request, context)).documents.map(({ name, version }) => [name, version]));
}

/**
 * Of one setting's values. The same for the same content, wherever it lies. A model is downloaded if that is what it
 * takes.
 */
export function contentOf(
  workspace: Workspace,
  values: readonly string[],
  role: Role,
  context: JobContext,
): Promise<unknown> {
  // Together, since a file with no text is only left out as long as there are others.
  if (role === 'documents') return textsOf(workspace, { files: values }, context);
  const ofOne = async (value: string): Promise<unknown> => {
    if (role === 'place') return value;
    if (role === 'rows') return digestOf(value, context.signal);
    if (role === 'library') return textsOf(workspace, { library: value }, context);
    return identityOf(await resolveSpeaker(workspace, value, context));
  };
  return Promise.all(values.map(ofOne));
}

/** Of a file, or of the files at the top of a folder. */
export async function fingerprintsOf(place: string): Promise<string> {
  if ((await stat(place)).isFile()) return fingerprint(place);
  const hash = createHash('sha256');
  for (const name of (await namesIn(place)).filter((one) => !one.startsWith('.')).sort()) {
    const file = path.join(place, name);
    if ((await stat(file)).isFile()) hash.update(`${name} ${await fingerprint(file)}`);
  }
  return hash.digest('hex').slice(0, 32);
}

/** A merge reads a Hugging Face folder as it is, where all else converts it first. */
export async function mergedContentOf(workspace: Workspace, model: string, context: JobContext): Promise<unknown> {
  const { source, adapterFile } = await resolveInput(workspace, model, context);
  return [await fingerprintsOf(source), adapterFile && (await fingerprint(adapterFile))];
}
