// The planner's table: which lengths fit, by which route, in how much memory and time.
import { standardLengths, windowPlanner, type WindowPlanner } from '../context/planner.ts';
import { describeRoute, type FittingWindow, type WindowPlan } from '../context/route.ts';
import type { JobContext } from '../jobs/events.ts';
import { resolveModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { WindowsRequest } from './request.ts';

export interface WindowTable {
  readonly model: string;
  readonly trainedLength: number;
  readonly budgetBytes: number;
  readonly windows: (Exclude<WindowPlan, FittingWindow> | (FittingWindow & { readonly description: string }))[];
}

/** A small model may fail well within its trained length, so a test begins at these. */
const SHORT_LENGTHS = [1024, 2048, 4096];

export const ascending = (lengths: readonly number[]): number[] => [...new Set(lengths)].sort((a, b) => a - b);

export const usualLengths = (planner?: WindowPlanner): number[] =>
  ascending([...SHORT_LENGTHS, ...(planner ? standardLengths(planner) : [])]);

export async function planWindows(
  workspace: Workspace,
  request: WindowsRequest,
  context: JobContext,
): Promise<WindowTable> {
  const planner = await windowPlanner(workspace, await resolveModel(workspace, request.model, context), request);
  const windows = ascending(request.lengths ?? usualLengths(planner))
    .map((length) => planner.plan(length))
    .map((plan) => ('refusal' in plan ? plan : { ...plan, description: describeRoute(plan.route) }));
  return { model: request.model, trainedLength: planner.trainedLength, budgetBytes: planner.budgetBytes, windows };
}
