import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import type { JobContext } from '../jobs/events.ts';
import { fingerprint } from '../training/run-store.ts';
import { createAtomically } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { ggufStem } from './found/candidate.ts';
import { stampOf } from './inspect.ts';
import { install, type Installation } from './installer.ts';
import { isPeftFolder, readPeftSettings } from './peft-settings.ts';
import { resolveBaseOf, resolveModel, withAdapter, type ResolvedModel } from './resolve.ts';

export interface AdapterImport {
  /** A PEFT folder or a GGUF file. */
  readonly adapter: string;
  /** By default, the model that the adapter names. */
  readonly base?: string;
  readonly name?: string;
}

export const adaptsOf = async ({ name, file, source }: ResolvedModel) => ({
  name,
  path: file,
  source,
  fingerprint: await fingerprint(file),
});

/** Makes a model of the workspace from a copy of the adapter, and its base where that is. */
export async function importAdapter(workspace: Workspace, request: AdapterImport, context: JobContext) {
  const source = path.resolve(request.adapter);
  // An adapter that will be refused should not cost the download of its base.
  if (await isPeftFolder(source)) await readPeftSettings(source);
  const base = request.base
    ? await resolveModel(workspace, request.base, context)
    : await resolveBaseOf(workspace, source, context);
  const { adapterFile = source } = await withAdapter(workspace, base, { adapter: source }, context);
  const adapts = await adaptsOf(base);
  const origin = { source, sourceStamp: await stampOf(source), adapts };
  const installation: Installation = {
    name: request.name ?? ggufStem(path.basename(source)),
    matches: (model) =>
      model.source === source &&
      model.sourceStamp === origin.sourceStamp &&
      model.adapts?.fingerprint === adapts.fingerprint,
    async make(folder) {
      const file = path.join(folder, 'adapter.gguf');
      await createAtomically(file, (partial) => copyFile(adapterFile, partial));
      return { file, origin };
    },
  };
  return install(workspace, installation, context);
}
