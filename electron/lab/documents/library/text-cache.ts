// One folder for each version of a text, with its indexes beside it. A version is a hash of what the text was made from,
// so two processes can only ever write the same thing there.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../json.ts';
import { unlessMissing } from '../../errors.ts';
import { statOf, writeAtomically, type Content } from '../../workspace/files.ts';
import { documentCacheFolder, type Workspace } from '../../workspace/workspace.ts';
import { ExtractedText } from '../document.ts';
import { extensionOf, READER_VERSION } from '../extract/formats.ts';

export const Version = z.string().regex(/^[\w-]{1,128}$/);

export const textsFolder = (workspace: Workspace): string => path.join(documentCacheFolder(workspace), 'texts');

export const versionFolder = (workspace: Workspace, version: string): string =>
  path.join(textsFolder(workspace), Version.parse(version));

export const textFile = (workspace: Workspace, version: string): string =>
  path.join(versionFolder(workspace, version), 'text.json');

export async function versionOf(file: string, encoding: string | undefined, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify([READER_VERSION, extensionOf(file), encoding]));
  for await (const bytes of createReadStream(file, { signal, highWaterMark: 2 ** 20 })) hash.update(bytes as Buffer);
  return hash.digest('hex').slice(0, 32);
}

/** Undefined if it is missing or damaged. */
export async function keptText(workspace: Workspace, version: string): Promise<ExtractedText | undefined> {
  const json = await unlessMissing(readFile(textFile(workspace, version), 'utf8'), '');
  return ExtractedText.safeParse(parseJson(json)).data;
}

export const keepText = (workspace: Workspace, version: string, text: ExtractedText): Promise<void> =>
  writeAtomically(textFile(workspace, version), JSON.stringify(text));

/** Keeps what was made of a kept text. One that is only in memory, or was deleted meanwhile, leaves nothing on disk. */
export async function keepBeside(workspace: Workspace, version: string, name: string, content: Content): Promise<void> {
  if (await statOf(textFile(workspace, version)))
    await unlessMissing(writeAtomically(path.join(versionFolder(workspace, version), name), content), undefined);
}
