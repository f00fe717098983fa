// What a run of a research agent needs of documents: a copy to search, and without data, questions made by code.
import path from 'node:path';
import { seededRandom } from '../../../native/random.ts';
import type { ChainShape } from '../agents/planted/chains.ts';
import { plantChains, questionRow, SPARE } from '../agents/planted/plant-chains.ts';
import { taughtSteps } from '../agents/planted/teacher.ts';
import { rowOf } from '../agents/recorded.ts';
import { researchSettings, type StrategyName } from '../agents/settings.ts';
import { searchTool } from '../agents/tools/search.ts';
import type { Corpus } from '../documents/document.ts';
import { readCorpus } from '../documents/library/corpus.ts';
import { writeSnapshot } from '../documents/library/snapshot.ts';
import { UsageError } from '../errors.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { jsonLines } from '../json.ts';
import { resolveModel } from '../models/resolve.ts';
import { givenOf } from '../training/defaults.ts';
import type { NewRun, Recipe } from '../training/recipe.ts';
import { isRl } from '../training/rl/settings.ts';
import { runFile, type Run } from '../training/run-store.ts';
import { writeAtomically } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';

const ROWS = { training: 400, heldOut: 20 };
/** The others take two look-ups, and have an answer. */
const SHARES = { oneHop: 0.2, absent: 0.08 };

/** Short results make short rows, and reading them is most of the work. */
const SIZES = { tools: ['search'], results: 3, resultTokens: 28, window: 1024, maxSteps: 4 } satisfies Partial<Recipe>;

const SUPERVISED = { epochs: 1, batch: 2, lr: 5e-4, validation: 0.03, validateEvery: 50, patience: 0 };
const BY_REWARD = { steps: 30, batch: 4, group: 6, validation: 0.05, validateEvery: 10 };

/** A model that has imitated the solution of a question has nothing to learn from its reward. */
const REWARDED_STREAM = 2;

type Place = Pick<Run, 'folder'>;
type Given = Omit<NewRun, 'rows'> & { agent: StrategyName };

async function withPlantedChains(place: Place, original: Corpus, given: Given, rows: number, context: JobContext) {
  const { agent, seed = 0 } = given;
  const recipe = { ...SIZES, ...(isRl(given.method) ? BY_REWARD : SUPERVISED), ...givenOf(given) };
  const settings = researchSettings(recipe);
  if (!settings.tools.includes('search')) throw new UsageError('Planted facts are found by search; add it to --tools.');
  const random = seededRandom(seed, ...(isRl(given.method) ? [REWARDED_STREAM] : []));
  const holdsOwnOut = (given.heldOut ?? given.holdOut) !== undefined;
  const shapesOf = (count: number, names: boolean): ChainShape[] =>
    Array.from({ length: Math.ceil(SPARE * count) + 10 }, () => ({
      hops: !names && random() < SHARES.oneHop ? 1 : 2,
      isAbsent: !names && random() < SHARES.absent,
      heldOut: { names, wording: false },
    }));
  const [taught, tested] = [shapesOf(rows, false), shapesOf(ROWS.heldOut, true)];
  const folder = runFile(place, 'plantedDocuments');
  const { corpus, search, chains } = await plantChains(original, [...taught, ...tested], { folder, random }, context);
  await writeSnapshot(runFile(place, 'corpus'), corpus);

  const [tool, progress] = [searchTool(corpus, search, settings), progressReporter(context, 'Solving them', rows)];
  const lessons: object[] = [];
  for (const chain of chains.slice(0, taught.length)) {
    const steps = chain && lessons.length < rows && (await taughtSteps(chain, agent, tool, context.signal));
    if (steps) progress(lessons.push(rowOf(chain.question, steps)));
  }
  if (lessons.length === 0)
    throw new UsageError('No search shows a whole planted fact; raise --results, --result-tokens or --window.');
  const questions = chains.slice(taught.length).flatMap((chain) => (chain ? [questionRow(chain)] : []));
  const [data, heldOut] = [runFile(place, 'planted'), runFile(place, 'plantedHeldOut')];
  await writeAtomically(data, jsonLines(lessons));
  const holdsOut = !holdsOwnOut && questions.length > 0;
  if (holdsOut) await writeAtomically(heldOut, jsonLines(questions.slice(0, ROWS.heldOut)));
  return {
    name: `Researcher of ${given.library ?? path.basename(given.documents?.[0] ?? '')}`.slice(0, 200),
    goal: 'reward' as const,
    ...(holdsOut && { heldOut }),
    ...recipe,
    ...{ data, documents: [folder], library: undefined, encoding: undefined },
  };
}

export function expectSomethingToSearch({ data, rows, documents, library, method, goal }: NewRun): void {
  if (data !== undefined && rows !== undefined)
    throw new UsageError('--rows counts planted rows, and --data has its own; leave one out.');
  if ((documents ?? library) === undefined && (isRl(method) || goal))
    throw new UsageError('The agent needs something to search; add --documents or --library.');
}

/** The request as a recipe. Its documents are copied into the run's folder first. */
export async function withResearchCorpus(
  workspace: Workspace,
  place: Place,
  { rows, ...given }: NewRun & Given,
  context: JobContext,
): Promise<Recipe> {
  const { data, documents: files, library } = given;
  if (data !== undefined && files === undefined && library === undefined) return { ...given, data };
  // With data, the encoding is that file's.
  const encoding = data === undefined ? given.encoding : undefined;
  const corpus = await readCorpus(workspace, { files, library, encoding, answers: [data, given.heldOut] }, context);
  if (data === undefined) {
    const { researcher } = (await resolveModel(workspace, given.model, context)).habits;
    const continued = { ...researcher, ...givenOf(given), agent: given.agent };
    return withPlantedChains(place, corpus, continued, rows ?? ROWS.training, context);
  }
  await writeSnapshot(runFile(place, 'corpus'), corpus);
  return { ...given, data, documents: files?.map((file) => path.resolve(file)) };
}
