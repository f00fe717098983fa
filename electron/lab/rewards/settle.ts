import { sum } from '../../../native/numbers.ts';
import { engineBytes } from '../chat/engine-bytes.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { resolveModel, type ResolvedModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { RewardOptions } from './spec.ts';
import { checksOf, termOf, type Term } from './terms.ts';

/** A reward that is known to be sound, as plain data for a worker. */
export interface SettledReward {
  readonly term: Term;
  /** By the name of the check that asks each. */
  readonly judges: readonly { readonly check: string; readonly model: ResolvedModel }[];
}

/** Refuses a reward that could not work, and then finds or downloads its judges. */
export async function settleReward(
  workspace: Workspace,
  { reward = 'exact', judge }: RewardOptions,
  context: JobContext,
): Promise<SettledReward> {
  const term = termOf(reward);
  const judges: SettledReward['judges'][number][] = [];
  for (const check of checksOf(term)) {
    if (check.kind !== 'judge') continue;
    const model = check.model ?? judge;
    if (!model) throw new UsageError('The reward has a judge but no model for it; name one with --judge.');
    judges.push({ check: check.name, model: await resolveModel(workspace, model, context) });
  }
  return { term, judges };
}

/** The memory that the local judges will take. */
export const judgeBytes = async ({ judges }: SettledReward): Promise<number> =>
  sum(await Promise.all([...new Set(judges.map(({ model }) => model.file))].map(engineBytes)));
