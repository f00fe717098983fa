import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { listed } from '../wording.ts';
import { namesIn, statOf } from '../workspace/files.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { fromStoredPath, modelsFolder, toStoredPath, type Workspace } from '../workspace/workspace.ts';
import { architectureObstacle, type Summary } from './summary.ts';

const ModelRecord = z.object({
  name: z.string(),
  path: z.string(),
  /** The Hub repository, folder or file that it came from. */
  source: z.string(),
  /** Changes when a source on disk does. */
  sourceStamp: z.string().optional(),
  quant: z.string(),
  architecture: z.string(),
  parameters: z.number(),
  bytes: z.number(),
  whyNotTrainable: z.string().optional(),
  /** An embedding model. */
  embeds: z.boolean().optional(),
  /** What the file changes, when it is an adapter. The type, architecture and parameters above are then this model's. */
  adapts: z.object({ name: z.string(), path: z.string(), source: z.string(), fingerprint: z.string() }).optional(),
});

export type StoredModel = z.infer<typeof ModelRecord> & {
  readonly trainable: boolean;
  /** Whether its file is there, and its base's. */
  readonly present: boolean;
  /** The file is someone else's, and takes none of the workspace's disk. */
  readonly inPlace: boolean;
  /** An adapter's base, as a MODEL. */
  readonly base?: string;
};

/** Each model has a folder with its record and, unless it is used in place, its file. */
export const modelFolder = (workspace: Workspace, name: string): string => path.join(modelsFolder(workspace), name);

/** What can be made again at any time. No model's name begins with a dot. */
export const cacheFile = (workspace: Workspace, name: string): string =>
  path.join(modelsFolder(workspace), '.cache', name);

const recordFile = (workspace: Workspace, name: string): string =>
  path.join(modelFolder(workspace, name), 'model.json');

async function readModel(workspace: Workspace, name: string): Promise<StoredModel> {
  const record = await readRecord(recordFile(workspace, name), ModelRecord);
  const file = fromStoredPath(workspace, record.path);
  const adapts = record.adapts && { ...record.adapts, path: fromStoredPath(workspace, record.adapts.path) };
  const whyNotTrainable = record.whyNotTrainable ?? architectureObstacle(record.architecture);
  return {
    ...record,
    name,
    path: file,
    whyNotTrainable,
    trainable: whyNotTrainable === undefined,
    present: !!(await statOf(file)) && (!adapts || !!(await statOf(adapts.path))),
    inPlace: path.dirname(file) !== path.resolve(modelFolder(workspace, name)),
    ...(adapts && { adapts, base: adapts.source === adapts.path ? adapts.path : adapts.name }),
  };
}

/** Folders without a readable record are unfinished, or not ours. */
export async function listModels(workspace: Workspace): Promise<StoredModel[]> {
  const names = (await namesIn(modelsFolder(workspace))).sort();
  const models = await Promise.all(names.map((name) => readModel(workspace, name).catch(() => undefined)));
  return models.filter((model) => model !== undefined);
}

export async function findModel(workspace: Workspace, name: string): Promise<StoredModel | undefined> {
  return (await listModels(workspace)).find((model) => model.name === name.toLowerCase());
}

/** The one that search uses: of several, the largest. */
export async function embeddingModelOf(workspace: Workspace): Promise<StoredModel | undefined> {
  const models = (await listModels(workspace)).filter(({ embeds, present }) => embeds && present);
  return models.sort((a, b) => b.parameters - a.parameters)[0];
}

/** A name that is safe in a path and in a MODEL. */
export const safeName = (wish: string): string =>
  wish
    .toLowerCase()
    .replace(/[^\p{L}\p{N}._-]+/gu, '-')
    .replace(/^[.-]+/, '') || 'model';

/** A safe name that no other model has. */
export async function freeName(workspace: Workspace, wish: string): Promise<string> {
  const stem = safeName(wish).slice(0, 80);
  for (let copy = 1; ; copy++) {
    const name = copy === 1 ? stem : `${stem}-${copy}`;
    if (!(await statOf(recordFile(workspace, name)))) return name;
  }
}

export async function readModelFile(file: string) {
  const weights = await readGguf(file);
  if (weights.metadata['general.type'] === 'adapter') {
    throw new Error(`${file} is an adapter, not a model; name it after its base, as MODEL+${file}, or import it.`);
  }
  if (weights.tensors.size === 0) throw new Error(`${file} holds no weights; download the whole model.`);
  return weights;
}

export type Origin = Pick<StoredModel, 'source' | 'sourceStamp' | 'adapts'> & { readonly quant?: string };

export async function registerModel(
  workspace: Workspace,
  name: string,
  file: string,
  { adapts, ...origin }: Origin,
  { quant, architecture, parameters, bytes, whyNotTrainable, embeds }: Summary,
) {
  await writeRecord(recordFile(workspace, name), {
    name,
    path: toStoredPath(workspace, file),
    ...origin,
    quant: origin.quant ?? quant,
    architecture,
    parameters,
    bytes,
    whyNotTrainable,
    embeds: embeds || undefined,
    adapts: adapts && { ...adapts, path: toStoredPath(workspace, adapts.path) },
  } satisfies z.infer<typeof ModelRecord>);
  return readModel(workspace, name);
}

export async function expectModel(workspace: Workspace, name: string): Promise<StoredModel> {
  const model = await findModel(workspace, name);
  if (model) return model;
  const names = (await listModels(workspace)).map((known) => known.name);
  throw new Error(
    `The workspace has no model "${name}"; ${names.length ? `it has ${listed(names)}` : 'it has none yet'}.`,
  );
}

/** A file that is used in place stays where it is. */
export const deleteModel = (workspace: Workspace, name: string): Promise<void> =>
  rm(modelFolder(workspace, name), { recursive: true, force: true });
