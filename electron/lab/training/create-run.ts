import { copyFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { adapterAlpha, matchAdapter } from '../../../native/model/adapter-gguf.ts';
import { readConfig } from '../../../native/model/config.ts';
import { isStrategy, ResearchOptions, WEB_TOOLS } from '../agents/settings.ts';
import { mergeHabits } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import { collectingNotices, type JobContext } from '../jobs/events.ts';
import { resolveModel, type ResolvedModel } from '../models/resolve.ts';
import { expectRowsOrPlanting, withPlantedRows } from '../recipes/reader.ts';
import { recipeYaml } from '../recipes/recipe-file.ts';
import { expectSomethingToSearch, withResearchCorpus } from '../recipes/researcher.ts';
import { settleReward } from '../rewards/settle.ts';
import { kebabCase } from '../settings.ts';
import { createAtomically, statOf, writeAtomically } from '../workspace/files.ts';
import { acquireLock, type Release } from '../workspace/lock.ts';
import { toStoredPath, type Workspace } from '../workspace/workspace.ts';
import { DEFAULT_READER } from './agents/memory.ts';
import { settleResearcher } from './agents/researcher.ts';
import { DEFAULT_RANK, givenOf, withDefaults } from './defaults.ts';
import { expectRetunable } from './positions.ts';
import type { NewRun, Recipe } from './recipe.ts';
import { settingsFromRows } from './rl/from-rows.ts';
import { isForRlOnly, isRl } from './rl/settings.ts';
import type { RunRecord } from './run-record.ts';
import { copyRows, storedRows } from './run-rows.ts';
import { fingerprint, runFile, updateRun, type Run } from './run-store.ts';
import { expectLengthOptions } from './stage-settings.ts';

export interface LockedRun {
  readonly run: Run;
  readonly release: Release;
}

export async function trainableModel(workspace: Workspace, text: string, context: JobContext) {
  const model = await resolveModel(workspace, text, context);
  readConfig(await readGguf(model.file));
  return model;
}

/** A continued adapter brings its own. */
async function settleRank(
  { file, adapterFile }: ResolvedModel,
  asked: Recipe,
): Promise<{ rank: number; alpha: number }> {
  const base = await readGguf(file);
  expectRetunable(base, asked);
  if (!adapterFile) return { rank: asked.rank ?? DEFAULT_RANK, alpha: asked.alpha ?? 2 * (asked.rank ?? DEFAULT_RANK) };
  const adapter = await readGguf(adapterFile);
  const rank = matchAdapter(adapter, base)[0]?.target.rank ?? DEFAULT_RANK;
  const alpha = adapterAlpha(adapter) || rank;
  if ((asked.rank ?? rank) !== rank || Math.fround(asked.alpha ?? alpha) !== alpha) {
    throw new UsageError(
      `${asked.model} has rank ${rank} and alpha ${alpha}, which continuing it keeps; leave out --rank and --alpha.`,
    );
  }
  return { rank, alpha };
}

function expectResearchOptions(recipe: Partial<Recipe>): void {
  const { agent, tools = [], discount } = recipe;
  const isForResearch = (key: string): boolean => key === 'select' || (key !== 'agent' && key in ResearchOptions.shape);
  const stray = Object.keys(givenOf(recipe)).find(isForResearch);
  if (stray && !isStrategy(agent))
    throw new UsageError(`--${kebabCase(stray)} is for a research agent; add --agent research, or leave it out.`);
  if (discount !== undefined && agent !== 'iterative')
    throw new UsageError('--discount is for --agent iterative; leave it out.');
  if (isRl(recipe.method) && WEB_TOOLS.some((tool) => tools.includes(tool)))
    throw new UsageError('Training by a reward never uses the web; leave web_search and crawl_page out of --tools.');
}

function expectAgentOptions({ agent, reader, method, thinking, system }: Partial<Recipe>): void {
  if (reader && agent !== 'memory')
    throw new UsageError('--reader is for a reader; add --agent memory, or leave it out.');
  if (!agent) return;
  if (method === 'cpt') throw new UsageError('An agent learns by sft or by a reward; choose another --method.');
  if (thinking === 'on') throw new UsageError('An agent is trained without thinking; leave out --thinking.');
  if (system !== undefined) throw new UsageError('An agent brings its own instructions; leave out --system.');
}

function expectMethodOptions(recipe: Partial<Recipe>): void {
  expectAgentOptions(recipe);
  expectResearchOptions(recipe);
  expectLengthOptions(recipe);
  const stray = Object.keys(givenOf(recipe)).find((key) => isForRlOnly(key, recipe.goal));
  if (stray && !isRl(recipe.method))
    throw new UsageError(`--${kebabCase(stray)} is for reinforcement learning; add --method grpo, or leave it out.`);
  const { overlong = 0, maxNewTokens = Infinity } = recipe;
  if (overlong > maxNewTokens)
    throw new UsageError(`--overlong must be at most --max-new-tokens, which is ${maxNewTokens}.`);
}

/** All that can be refused without reading a file. */
export function expectSoundRun(request: NewRun): void {
  if ((request.data ?? request.documents ?? request.library) === undefined)
    throw new UsageError('There is nothing to train on; add --data, or for an agent --documents or --library.');
  expectMethodOptions(request);
  if (isStrategy(request.agent)) expectSomethingToSearch(request);
  else expectRowsOrPlanting(request);
}

/** Makes the run's folder and gives it back locked, or leaves nothing. `fill` writes the files that it begins with. */
export async function establishRun(place: Omit<Run, 'record'>, fill: () => Promise<RunRecord>): Promise<LockedRun> {
  const release = await acquireLock(runFile(place, 'lock'));
  try {
    const run = { ...place, record: await fill() };
    await writeAtomically(runFile(place, 'recipe'), recipeYaml(run.record.recipe));
    await updateRun(run, {});
    return { run, release };
  } catch (error) {
    await rm(place.folder, { recursive: true, force: true });
    throw error;
  }
}

export const baseRecord = async (workspace: Workspace, model: ResolvedModel): Promise<RunRecord['base']> => ({
  name: model.name,
  path: toStoredPath(workspace, model.file),
  source: model.source,
  fingerprint: await fingerprint(model.file),
});

/** A file is found again from any folder, and anything else keeps its name. */
export const anchored = async (model: string): Promise<string> => ((await statOf(model)) ? path.resolve(model) : model);

export async function anchorPaths<Given extends Partial<Recipe>>(given: Given): Promise<Given> {
  const { data, heldOut, judge } = given;
  return {
    ...given,
    data: data && path.resolve(data),
    heldOut: heldOut && path.resolve(heldOut),
    judge: judge && (await anchored(judge)),
  };
}

function goalOf({ goal, method, heldOut, heldOutSheet, holdOut }: Recipe): Recipe['goal'] {
  return goal ?? (isRl(method) && (heldOut ?? heldOutSheet ?? holdOut) !== undefined ? 'reward' : undefined);
}

/** Fills in what the rows at `place` and the defaults decide. */
export async function settleRecipe(given: Recipe & { rank: number; alpha: number }, place: Pick<Run, 'folder'>) {
  const ofRows = isRl(given.method) ? await settingsFromRows(given, storedRows(runFile(place, 'rows'))) : {};
  const recipe = withDefaults({ ...ofRows, ...givenOf(given) });
  expectMethodOptions(recipe);
  return { recipe, fromRows: Object.keys(ofRows).filter((key) => !(key in givenOf(given))) };
}

/** The data and the reward are checked first, since the model may be a long download. */
export async function createRun(
  workspace: Workspace,
  place: Omit<Run, 'record'>,
  request: NewRun,
  outer: JobContext,
  findModel = trainableModel,
) {
  expectSoundRun(request);
  if (request.data !== undefined) await stat(path.resolve(request.data));
  const notices: string[] = [];
  const context = collectingNotices(outer, (message) => notices.push(message));
  return establishRun(place, async () => {
    const { agent } = request;
    const given = await (isStrategy(agent)
      ? withResearchCorpus(workspace, place, { ...request, agent }, context)
      : withPlantedRows(workspace, place, request, context));
    const asked = await anchorPaths({ ...given, goal: goalOf(given) });
    const { survey, heldOutRows } = await copyRows(asked, place, context);
    if (isRl(asked.method) || (asked.reward ?? asked.judge)) await settleReward(workspace, asked, context);
    const model = await findModel(workspace, asked.model, context);
    // Rows decide the thinking mode of a continued adapter too.
    const habits = mergeHabits({ system: model.habits.system }, asked);
    const imitates = !isRl(asked.method) || Boolean(asked.sftSteps);
    const surveyed = { ...habits, system: asked.system, ...(!imitates && { thinking: undefined }) };
    // An agent's thoughts are part of its steps.
    for (const message of isStrategy(agent) ? [] : survey.warnings(surveyed))
      context.report({ kind: 'notice', message });
    const modelName = model.checkpoint && !asked.model.includes('+') ? model.checkpoint : await anchored(asked.model);
    const sizes = isStrategy(agent)
      ? settleResearcher({ ...asked, agent }, model.habits)
      : { reader: asked.reader ?? model.habits.reader ?? DEFAULT_READER };
    const spoken = agent ? { thinking: 'off' as const, ...sizes } : survey.settle(habits);
    const settled = await settleRecipe(
      { ...asked, model: modelName, ...(await settleRank(model, asked)), ...spoken },
      place,
    );
    const { adapterFile } = model;
    if (adapterFile)
      await createAtomically(runFile(place, 'parentAdapter'), (partial) => copyFile(adapterFile, partial));
    const base = await baseRecord(workspace, model);
    const parent = model.checkpoint ?? adapterFile;
    return { created: new Date().toISOString(), status: 'queued', ...settled, base, parent, notices, heldOutRows };
  });
}
