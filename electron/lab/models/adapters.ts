// Adapters from outside: PEFT folders and GGUF files.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { isGguf, readGguf } from '../../../native/ggml/gguf-reader.ts';
import { namesIn, statOf, writeAtomically } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readStoredWeights } from './convert/hf-folder.ts';
import { inspectModel, shortHash, stampOf } from './inspect.ts';
import { isPeftFolder, readPeftSettings } from './peft-settings.ts';
import { convertPeft } from './peft.ts';
import { withoutHubAddress } from './pull.ts';
import { cacheFile } from './store.ts';

export async function isAdapter(workspace: Workspace, source: string): Promise<boolean> {
  const onDisk = await statOf(source);
  if (onDisk?.isDirectory()) {
    // A folder that an adapter was merged in may still hold its settings.
    return (await isPeftFolder(source)) && !(await namesIn(source)).some((name) => /^model.*\.safetensors$/.test(name));
  }
  if (!onDisk || !(await isGguf(source))) return false;
  // A model's header is slow to read, and will be needed again.
  return inspectModel(workspace, source).then(
    () => false,
    async () => (await readGguf(source)).metadata['general.type'] === 'adapter',
  );
}

/** The model that the adapter says it was trained on. */
export async function namedBase(adapter: string): Promise<string | undefined> {
  if (await isPeftFolder(adapter)) return (await readPeftSettings(adapter)).base;
  const { metadata } = await readGguf(adapter);
  const address = z.string().min(1).safeParse(metadata['general.base_model.0.repo_url']).data;
  return address && withoutHubAddress(address);
}

/** The adapter as a GGUF file. A PEFT folder is converted once, and again when it or the base has changed. */
export async function asGguf(workspace: Workspace, adapter: string, base: string, signal: AbortSignal) {
  if (!(await statOf(adapter))?.isDirectory()) return adapter;
  const pair = shortHash(JSON.stringify([adapter, base]));
  const file = cacheFile(workspace, `${pair}-${shortHash((await stampOf(adapter)) + (await stampOf(base)))}.gguf`);
  if (await statOf(file)) return file;
  await writeAtomically(file, await convertPeft(adapter, await readStoredWeights(base)), signal);
  for (const name of await namesIn(path.dirname(file))) {
    if (name.startsWith(pair) && name !== path.basename(file)) await rm(cacheFile(workspace, name), { force: true });
  }
  return file;
}
