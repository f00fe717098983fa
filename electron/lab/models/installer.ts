import { mkdir, stat } from 'node:fs/promises';
import path from 'node:path';
import type { JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import { acquireLock } from '../workspace/lock.ts';
import { downloadsFolder, type Workspace } from '../workspace/workspace.ts';
import { inspectModel } from './inspect.ts';
import { parseQuantisation } from './quantisations.ts';
import { deleteModel, freeName, listModels, modelFolder, registerModel } from './store.ts';
import type { Origin, StoredModel } from './store.ts';

export interface Installation {
  readonly matches: (model: StoredModel) => boolean;
  readonly name: string;
  /** Puts the model's file into the folder, or names one elsewhere. */
  readonly make: (folder: string, name: string) => Promise<{ file: string; origin: Origin }>;
}

async function register(workspace: Workspace, name: string, file: string, origin: Origin): Promise<StoredModel> {
  const summary = await inspectModel(workspace, origin.adapts?.path ?? file);
  const bytes = origin.adapts ? (await stat(file)).size : summary.bytes;
  return registerModel(workspace, name, file, origin, { ...summary, bytes });
}

/** One installation at a time, in all processes, so that two never write one file. */
export async function install(workspace: Workspace, { matches, name: wish, make }: Installation, context: JobContext) {
  const installed = async () => (await listModels(workspace)).find((model) => model.present && matches(model));
  const ready = await installed();
  if (ready) return ready;
  const release = await acquireLock(path.join(downloadsFolder(workspace), '.lock'), {
    signal: context.signal,
    onWait: () => context.report({ kind: 'progress', label: 'Waiting for another download or import' }),
  });
  try {
    const meanwhile = await installed();
    if (meanwhile) return meanwhile;
    const name = (await listModels(workspace)).find(matches)?.name ?? (await freeName(workspace, wish));
    try {
      await deleteModel(workspace, name);
      await mkdir(modelFolder(workspace, name), { recursive: true });
      const { file, origin } = await make(modelFolder(workspace, name), name);
      return await register(workspace, name, file, origin);
    } catch (error) {
      await deleteModel(workspace, name);
      throw error;
    }
  } finally {
    await release();
  }
}

export async function convert(from: string, folder: string, name: string, quant: string, context: JobContext) {
  const to = path.join(folder, `${name}.gguf`);
  await runJob('convert', { from, to, name, quant: parseQuantisation(quant) }, context);
  return to;
}
