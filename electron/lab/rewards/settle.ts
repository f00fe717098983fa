import { sum } from '../../../native/numbers.ts';
import { engineBytes } from '../chat/engine-bytes.ts';
import { ServerModel } from '../chat/server-model.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { resolveSpeaker, type ResolvedModel, type Speaker } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isCheckFailure } from './check-failure.ts';
import { checkerFor } from './checks.ts';
import { partReader } from './parts.ts';
import type { RewardOptions } from './spec.ts';
import { aboutCheck, checksOf, termOf, type NamedCheck, type Term } from './terms.ts';

/** A reward that is known to be sound, as plain data for a worker. */
export interface SettledReward {
  readonly term: Term;
  /** By the name of the check that asks each. */
  readonly judges: readonly { readonly check: string; readonly model: Speaker }[];
}

async function expectSound(check: NamedCheck): Promise<void> {
  try {
    partReader(check.part);
    if (check.kind !== 'judge') await checkerFor(check);
  } catch (error) {
    if (!isCheckFailure(error)) throw error;
    const sentence = aboutCheck(check, error);
    throw new UsageError(sentence.includes('; ') ? sentence : sentence.replace(/\.$/, '; correct it.'));
  }
}

/** Refuses a reward that could not work. Gives its terms, and the MODEL that each of its judges wants. */
export async function expectSoundReward({ reward = 'exact', judge }: RewardOptions) {
  const term = termOf(reward);
  const wanted: { check: string; name: string }[] = [];
  for (const check of checksOf(term)) {
    await expectSound(check);
    if (check.kind !== 'judge') continue;
    const name = check.model ?? judge;
    if (!name) throw new UsageError('The reward has a judge but no model for it; name one with --judge.');
    wanted.push({ check: check.name, name });
  }
  return { term, wanted };
}

/** Finds or downloads the judges of a sound reward. */
export async function settleReward(
  workspace: Workspace,
  options: RewardOptions,
  context: JobContext,
): Promise<SettledReward> {
  const { term, wanted } = await expectSoundReward(options);
  if (options.judge && wanted.length === 0)
    context.report({
      kind: 'notice',
      message: 'The reward asks no judge, so --judge is not used; --reward hybrid would.',
    });
  const judges = [];
  for (const { check, name } of wanted) {
    const model = await resolveSpeaker(workspace, name, context);
    if ('url' in model) await new ServerModel(model, { thinking: 'off' }, context).expectAnswer(context.signal);
    judges.push({ check, model });
  }
  return { term, judges };
}

/** Judges with the same key share one loaded model. */
export const weightsKey = ({ file, adapterFile }: ResolvedModel): string => JSON.stringify([file, adapterFile]);

/** The memory that the local judges will take. */
export async function judgeBytes({ judges }: SettledReward): Promise<number> {
  const files = new Map(judges.flatMap(({ model }) => ('url' in model ? [] : [[weightsKey(model), model.file]])));
  return sum(await Promise.all([...files.values()].map(engineBytes)));
}
