// An evaluation that needs a server may lose it. Its replies and scores are kept until it has ended, and no longer: a
// server may have another model by the next.
import { z } from 'zod';
import { at } from '../../../native/numbers.ts';
import { sayingWhatIsKept } from '../chat/server-faults.ts';
import { identityOf } from '../chat/voices.ts';
import { Notebook } from '../documents/asking/notebook.ts';
import { entryFolder, keyOf, makeRoom, removeUnlessUsed, useEntry } from '../documents/asking/reading-cache.ts';
import { parseJson } from '../json.ts';
import type { Speaker } from '../models/resolve.ts';
import type { SettledReward } from '../rewards/settle.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Scoring } from './evaluate.ts';

/** `work` is given the folder for its notebook, or none if all its models are on this machine. */
export async function keepingRows<Result>(
  workspace: Workspace,
  { models, request, reward }: { models: readonly Speaker[]; request: Scoring; reward: SettledReward },
  work: (folder?: string) => Promise<Result>,
): Promise<Result> {
  const speakers = [...models, ...reward.judges.map(({ model }) => model)];
  if (!speakers.some((speaker) => 'url' in speaker)) return work();
  const { corpus } = request;
  const versions = typeof corpus === 'object' ? corpus.documents.map(({ version }) => version) : [];
  // Models count by their identity, and not by their addresses.
  const settings = { ...request, model: undefined, judge: undefined, reward: withoutJudges(reward), corpus: undefined };
  const texts = typeof corpus === 'string' ? corpus : versions;
  const folder = entryFolder(workspace, 'reads', keyOf(settings, texts, await Promise.all(speakers.map(identityOf))));
  const entry = await useEntry(folder, versions);
  let result: Result;
  try {
    await makeRoom(workspace, 'reads', 0);
    result = await work(folder);
  } catch (error) {
    if ((await Notebook.open(folder)).isEmpty) throw error;
    throw sayingWhatIsKept(error, 'The finished rows are kept, and the same command goes on from them.');
  } finally {
    await entry[Symbol.asyncDispose]();
  }
  await removeUnlessUsed(folder);
  return result;
}

const Judge = z.looseObject({ kind: z.literal('judge') });

const withoutJudges = ({ term }: SettledReward): string =>
  JSON.stringify(term, (_, value: unknown) => {
    const judge = Judge.safeParse(value).data;
    return judge ? { ...judge, model: undefined } : value;
  });

/** Does each piece of work once, however often the evaluation is begun. */
export type Keeper = <Result>(input: unknown, shape: z.ZodType<Result>, work: () => Promise<Result>) => Promise<Result>;

export async function openKeeper(folder: string | undefined, model: Speaker): Promise<Keeper> {
  if (!folder) return (_input, _shape, work) => work();
  const [notebook, speaker] = [await Notebook.open(folder), [await identityOf(model), model.habits]];
  return async (input, shape, work) => {
    const kept = await notebook.recall([[speaker, input]], async () => [JSON.stringify(await work())]);
    return shape.safeParse(parseJson(at(kept, 0))).data ?? work();
  };
}
