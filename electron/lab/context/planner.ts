// The planner for one model on this machine.
import type { DeviceChoice } from '../devices/compute.ts';
import { profileOf, type Profile } from '../documents/asking/profile.ts';
import { memoryUse } from '../jobs/memory-budget.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { planWindow, type Circumstances } from './plan-window.ts';
import { STANDARD_LENGTHS, type WindowOptions, type WindowPlan } from './route.ts';
import { retuned } from './traits.ts';

export interface WindowPlanner {
  readonly trainedLength: number;
  readonly budgetBytes: number;
  readonly plan: (tokens: number) => WindowPlan;
}

export const circumstancesOf = (
  { name, rope }: Pick<ResolvedModel, 'name' | 'rope'>,
  { traits, rates, onGpu }: Profile,
  budgetBytes: number,
): Circumstances => ({ name, traits: retuned(traits, rope), rates, onGpu, budgetBytes });

export const circumstancesHere = async (workspace: Workspace, model: ResolvedModel, device: DeviceChoice) =>
  circumstancesOf(model, await profileOf(workspace, model.file, device), (await memoryUse()).budgetBytes);

export const plannerFor = (circumstances: Circumstances, options: WindowOptions): WindowPlanner => ({
  trainedLength: circumstances.traits.trainedLength,
  budgetBytes: circumstances.budgetBytes,
  plan: (tokens) => planWindow(circumstances, options, tokens),
});

export const windowPlanner = async (
  workspace: Workspace,
  model: ResolvedModel,
  options: WindowOptions & { readonly device: DeviceChoice },
): Promise<WindowPlanner> => plannerFor(await circumstancesHere(workspace, model, options.device), options);

/** As far as the first that does not fit. */
export function standardLengths(planner: WindowPlanner): number[] {
  const refused = STANDARD_LENGTHS.findIndex((length) => 'refusal' in planner.plan(length));
  return STANDARD_LENGTHS.slice(0, refused < 0 ? undefined : refused + 1);
}
