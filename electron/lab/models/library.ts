import { z } from 'zod';
import type { JobContext } from '../jobs/events.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { CATALOGUE } from './catalogue.ts';
import { importModel } from './install.ts';
import { listModels, type StoredModel } from './store.ts';

export interface Library {
  readonly models: StoredModel[];
  readonly catalogue: typeof CATALOGUE;
}

export const describeLibrary = async (workspace: Workspace): Promise<Library> => ({
  models: await listModels(workspace),
  catalogue: CATALOGUE,
});

export const ImportRequest = z.strictObject({ path: z.string().min(1), quant: z.string().min(1).optional() });

export const importFromDisk = (workspace: Workspace, request: z.infer<typeof ImportRequest>, context: JobContext) =>
  importModel(workspace, request.path, request.quant, context);
