import type { Engine } from '../chat/engine.ts';
import { LlamaEngine } from '../chat/llama-engine.ts';
import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isNative, type Route } from './route.ts';
import { WindowEngine } from './window-engine.ts';

/** The engine that has this route. Without one, it is llama.cpp with the model as its file declares it. */
export const openEngine = (
  workspace: Workspace,
  model: ResolvedModel,
  compute: Compute,
  route: Route | undefined,
  job?: JobContext,
): Promise<Engine> =>
  route && isNative(route)
    ? WindowEngine.open(workspace, model, compute, route, job)
    : LlamaEngine.open(model, compute, job, route);
