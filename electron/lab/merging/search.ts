// Searches a merge's weights on one half of the rows, so that the other half can judge the result.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { at } from '../../../native/numbers.ts';
import { naming } from '../evaluation/compare.ts';
import { openStaging } from '../export/destination.ts';
import type { JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { climb, type Trial } from './climb.ts';
import { knobsOf, withKnobs } from './knobs.ts';
import { whyNoAdapter } from './order.ts';
import { asModel, scoreEntrants, standingOf, type TestSet } from './scores.ts';
import type { SettledMerge } from './settle.ts';

export const HALVES = { search: 1, report: 2 } as const;

export interface WeightSearch {
  /** What each of a trial's values is. */
  readonly knobs: readonly { readonly name: string; readonly model?: string }[];
  /** Their scores are on the searched rows, so the best of them is too kind. */
  readonly trials: readonly Trial[];
  readonly best: number;
}

export async function searchWeights(
  workspace: Workspace,
  merge: SettledMerge,
  { sets, budget }: { sets: readonly TestSet[]; budget: number },
  context: JobContext,
): Promise<{ merge: SettledMerge; search: WeightSearch }> {
  const { config, inputs } = merge;
  const knobs = knobsOf(config);
  const keepsBase = config.merge_method !== 'linear' || (config.parameters?.normalize ?? 1) === 1;
  const asAdapter = keepsBase && !whyNoAdapter(merge);
  const withValues = (values: readonly number[]) => ({ ...merge, config: withKnobs(config, knobs, values) });
  await using staging = await openStaging(workspace.root);
  const out = path.join(staging.folder, 'trial.gguf');
  const { trials, best } = await climb(knobs, budget, async (values, index) => {
    const named = naming(context, `Trial ${index + 1} of ${budget}`);
    const form = asAdapter ? ({ format: 'lora-gguf' } as const) : ({ format: 'gguf', quant: 'q8_0' } as const);
    await rm(out, { force: true });
    await runJob('writeMerge', { merge: withValues(values), ...form, name: 'trial', out }, named);
    const model = asAdapter ? asModel({ source: at(inputs, 0).source, adapterFile: out }) : out;
    const results = await scoreEntrants(workspace, [{ label: 'the merge', model }], sets, HALVES.search, named);
    const { mean: score, loss } = standingOf(at(results, 0));
    return { score, loss };
  });
  const described = knobs.map(({ name, member = -1 }) => ({ name, model: config.models?.[member]?.model }));
  return { merge: withValues(best.values), search: { knobs: described, trials, best: trials.indexOf(best) } };
}
