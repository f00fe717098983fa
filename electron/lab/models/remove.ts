import { isActive, inspectRun, runIds } from '../training/run-store.ts';
import { fromStoredPath, type Workspace } from '../workspace/workspace.ts';
import { deleteModel, expectModel, listModels, type StoredModel } from './store.ts';

export interface Removal {
  readonly removed: string;
  /** Runs that need the model back before they can be used. */
  readonly dependentRuns: string[];
  readonly models: StoredModel[];
}

export async function removeModel(workspace: Workspace, name: string): Promise<Removal> {
  const model = await expectModel(workspace, name);
  const runs = await Promise.all(
    (await runIds(workspace)).map((id) => inspectRun(workspace, id).catch(() => undefined)),
  );
  const usedInPlace = model.path === model.source;
  const dependent = runs
    .filter((run) => run !== undefined)
    .filter(({ record }) => !usedInPlace && fromStoredPath(workspace, record.base.path) === model.path);
  const running = dependent.find(({ status }) => isActive(status));
  if (running) throw new Error(`${running.id} is training on ${model.name}; wait for it, or stop it first.`);
  await deleteModel(workspace, model.name);
  return { removed: model.name, dependentRuns: dependent.map(({ id }) => id), models: await listModels(workspace) };
}
