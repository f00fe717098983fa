// Parents and child on the user's data sets.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { at } from '../../../native/numbers.ts';
import { compareModels, naming, pairRows, type ComparedModel } from '../evaluation/compare.ts';
import { EvalRequest } from '../evaluation/evaluate.ts';
import { compareRows, mean, type Difference, type Estimate } from '../evaluation/statistics.ts';
import type { JobContext } from '../jobs/events.ts';
import { settleReward } from '../rewards/settle.ts';
import { parseCheckpointName } from '../training/checkpoints.ts';
import { openRun, runFile, type Run } from '../training/run-store.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { MergeInput } from './inputs.ts';

export const TestSet = EvalRequest.omit({ model: true, half: true, mode: true, reader: true }).extend({
  /** By default, its file's. */
  name: z.string().min(1).optional(),
});
export type TestSet = z.infer<typeof TestSet>;
export const TestSets = z.array(TestSet).max(8);

export interface Entrant {
  readonly label: string;
  /** As a MODEL. */
  readonly model: string;
}

export interface Standing {
  readonly model: string;
  /** One for each data set. */
  readonly scores: readonly Estimate[];
  /** Each data set counts the same, whatever its size. */
  readonly mean: number;
  readonly loss: number;
}

export interface MergeScores {
  readonly sets: readonly { readonly name: string; readonly rows: number }[];
  readonly parents: readonly Standing[];
  readonly child: Standing;
  /** The child against the parent with the best mean. */
  readonly lead: Difference & { readonly over: string };
}

export const asModel = ({ source, adapterFile }: Pick<MergeInput, 'source' | 'adapterFile'>): string =>
  adapterFile ? `${source}+${adapterFile}` : source;

const nameOf = ({ name, data }: TestSet): string => name ?? path.basename(data);

const runsAmong = (workspace: Workspace, parents: readonly MergeInput[]): Promise<Run[]> =>
  Promise.all(
    parents.flatMap(({ checkpoint }) => (checkpoint ? [openRun(workspace, parseCheckpointName(checkpoint).id)] : [])),
  );

/** The rows that the parents were kept from training on, to be scored as their runs scored them. */
export async function heldOutSets(workspace: Workspace, parents: readonly MergeInput[]): Promise<TestSet[]> {
  const sets = (await runsAmong(workspace, parents)).flatMap((run) => {
    const { name, data, heldOut, agent, method, reward, judge, system, thinking, maxNewTokens } = run.record.recipe;
    if (!run.record.heldOutRows || agent || method === 'cpt') return [];
    const shown = heldOut ? path.basename(heldOut) : `${name ?? path.basename(data)}, held out`;
    const settings = { name: shown, data: runFile(run, 'heldOut'), reward, judge, system, thinking, maxNewTokens };
    return [[heldOut ?? run.id, TestSet.parse(settings)] as const];
  });
  return [...new Map(sets).values()];
}

/** Checked before any work. A parent's own test file is put to every model with that parent's system prompt. */
export async function settleSets(
  workspace: Workspace,
  sets: readonly TestSet[],
  parents: readonly MergeInput[],
  context: JobContext,
) {
  const recipes = (await runsAmong(workspace, parents)).map(({ record }) => record.recipe);
  const settled: TestSet[] = [];
  for (const set of sets) {
    await stat(set.data);
    await settleReward(workspace, set, context);
    const owner = recipes.find(({ data, heldOut }) => [data, heldOut].includes(path.resolve(set.data)));
    if (owner?.data === path.resolve(set.data) && !owner.heldOutSheet)
      context.report({
        kind: 'notice',
        message: `A parent was trained on ${set.data}, so its score there is too kind.`,
      });
    settled.push({ ...set, system: set.system ?? owner?.system });
  }
  return settled;
}

/** For each entrant, its results on each set. */
export async function scoreEntrants(
  workspace: Workspace,
  entrants: readonly Entrant[],
  sets: readonly TestSet[],
  half: EvalRequest['half'],
  context: JobContext,
): Promise<ComparedModel[][]> {
  const bySet: ComparedModel[][] = [];
  for (const set of sets) {
    const request = { ...set, half, models: entrants.map(({ model }) => model) };
    const labels = entrants.map(({ label }) => label);
    const { models } = await compareModels(workspace, request, naming(context, nameOf(set)), labels);
    if (at(models, 0).score === null)
      throw new Error(`${set.data} is plain text, which has no answers to score; give rows with replies.`);
    bySet.push(models);
  }
  return entrants.map((_, index) => bySet.map((models) => at(models, index)));
}

export function standingOf(results: readonly ComparedModel[]): Standing {
  const scores = results.map(({ score, interval }) => ({ value: score ?? 0, low: 0, high: 0, ...interval }));
  const loss = mean(results.map((result) => result.loss ?? 0));
  return { model: at(results, 0).model, scores, mean: mean(scores.map(({ value }) => value)), loss };
}

export async function scoreFamily(
  workspace: Workspace,
  { parents, child }: { parents: readonly MergeInput[]; child: Entrant },
  sets: readonly TestSet[],
  half: EvalRequest['half'],
  context: JobContext,
): Promise<MergeScores> {
  const entrants = [child, ...parents.map((parent) => ({ label: parent.label, model: asModel(parent) }))];
  const [own = [], ...others] = await scoreEntrants(workspace, entrants, sets, half, context);
  const best = others.reduce((a, b) => (standingOf(b).mean > standingOf(a).mean ? b : a));
  const pairs = own.map(({ rows }, index) => pairRows(at(best, index).rows, rows));
  const weighted = (side: 'before' | 'after'): number[] =>
    pairs.flatMap((set) =>
      set.map((pair) => (pair[side].reward * mean(pairs.map(({ length }) => length))) / set.length),
    );
  return {
    sets: sets.map((set, index) => ({ name: nameOf(set), rows: at(own, index).rows.length })),
    parents: others.map(standingOf),
    child: standingOf(own),
    lead: { ...compareRows(weighted('before'), weighted('after')), over: at(best, 0).model },
  };
}
