import { isActive, inspectRun, runIds } from '../training/run-store.ts';
import { fromStoredPath, type Workspace } from '../workspace/workspace.ts';
import { parseHubName } from './pull.ts';
import { discardDownload, stagedDownloads } from './staging.ts';
import { deleteModel, expectModel, findModel, listModels, type StoredModel } from './store.ts';

export interface Removal {
  readonly removed: string;
  /** Runs that need the model back before they can be used. */
  readonly dependentRuns: string[];
  /** Imported adapters that do. */
  readonly dependentModels: string[];
  readonly models: StoredModel[];
}

async function removeStored(workspace: Workspace, model: StoredModel): Promise<Omit<Removal, 'models'>> {
  const goes = (file: string): boolean => !model.inPlace && fromStoredPath(workspace, file) === model.path;
  const runs = await Promise.all(
    (await runIds(workspace)).map((id) => inspectRun(workspace, id).catch(() => undefined)),
  );
  const dependent = runs.filter((run) => run !== undefined).filter(({ record }) => goes(record.base.path));
  const running = dependent.find(({ status }) => isActive(status));
  if (running) throw new Error(`${running.id} is training on ${model.name}; wait for it, or stop it first.`);
  await deleteModel(workspace, model.name);
  const adapters = (await listModels(workspace)).filter(({ adapts }) => adapts && goes(adapts.path));
  return {
    removed: model.name,
    dependentRuns: dependent.map(({ id }) => id),
    dependentModels: adapters.map(({ name }) => name),
  };
}

async function downloadsNamed(workspace: Workspace, name: string): Promise<string[]> {
  const repositories = parseHubName(name)?.repositories.map((repository) => repository.toLowerCase()) ?? [];
  const staged = (await stagedDownloads(workspace)).map((download) => download.name);
  return staged.filter((repository) => repositories.includes(repository.toLowerCase()));
}

/** Removes a model of the workspace, or else discards the unfinished download of that name. */
export async function removeModel(workspace: Workspace, name: string): Promise<Removal> {
  const downloads = (await findModel(workspace, name)) ? [] : await downloadsNamed(workspace, name);
  for (const repository of downloads) await discardDownload(workspace, repository);
  const removal = downloads.length
    ? { removed: downloads.join(', '), dependentRuns: [], dependentModels: [] }
    : await removeStored(workspace, await expectModel(workspace, name));
  return { ...removal, models: await listModels(workspace) };
}
