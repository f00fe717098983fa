import { randomBytes } from 'node:crypto';
import { copyFile, readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { readRope } from '../../../native/model/retuned-rope.ts';
import { UsageError } from '../errors.ts';
import { chooseDestination, openStaging, publish } from '../export/destination.ts';
import { installedFile, VERSION } from '../installation.ts';
import { collectingNotices, type JobContext } from '../jobs/events.ts';
import { JobWorker } from '../jobs/job-worker.ts';
import { safeName } from '../models/store.ts';
import { expectSoundReward } from '../rewards/settle.ts';
import { parseCheckpointName } from '../training/checkpoints.ts';
import { anchored, baseRecord, createRun, type LockedRun } from '../training/create-run.ts';
import { withDefaults } from '../training/defaults.ts';
import { duplicateRun } from '../training/duplicate-run.ts';
import { expectRetunable } from '../training/positions.ts';
import { Recipe } from '../training/recipe.ts';
import { baseFileOf, openRun, runFile, updateRun, type Run } from '../training/run-store.ts';
import { namesIn, statOf, writeAtomically } from '../workspace/files.ts';
import { writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { carryOver } from './carry-over.ts';
import { findJobBase, isWeightless, weightsOf } from './job-base.ts';
import { checksumOf, jobFile, type JobRecord } from './job-folder.ts';

export const ExportJobRequest = Recipe.partial().extend({
  /** A run whose rows, split and settings are taken, but for those given here. */
  from: z.string().min(1).optional(),
  /** What transformers is to load, where that is not where the model came from. */
  weights: z
    .string()
    .trim()
    .min(1)
    .refine((text) => !text.includes('://'), 'give a Hub repository as owner/name, or a folder')
    .optional(),
  /** The folder to make, or an existing one to make it in. */
  out: z.string().min(1).optional(),
});
export type ExportJobRequest = z.infer<typeof ExportJobRequest>;

export interface ExportedJob extends Pick<JobRecord, 'weights' | 'rows' | 'totalSteps' | 'leftBehind' | 'notices'> {
  readonly path: string;
  readonly method: Recipe['method'];
  readonly scoredRows: number;
}

type Settings = Omit<ExportJobRequest, 'weights' | 'out'>;
type Draft = LockedRun & { readonly leftBehind: string[]; readonly weights?: string };

const placeIn = (scratch: string): Omit<Run, 'record'> => ({ id: 'job', folder: path.join(scratch, 'run') });

async function draftOfRecipe(workspace: Workspace, settings: Settings, scratch: string, context: JobContext) {
  const { model, data } = settings;
  if (model === undefined || (data === undefined && !settings.agent))
    throw new UsageError('There is nothing to export; name a run or a recipe, or give --model and --data.');
  const { recipe, leftBehind } = carryOver({ ...settings, model, data: data ?? '' });
  const locked = await createRun(workspace, placeIn(scratch), recipe, context, (_, text, inner) =>
    findJobBase(workspace, text, scratch, inner),
  );
  return { ...locked, leftBehind };
}

/** Another model reads the same rows through its own template and tokenizer. */
async function changeBase(workspace: Workspace, run: Run, model: string, scratch: string, context: JobContext) {
  const { parent, recipe, duplicateOf } = run.record;
  if (parent)
    throw new UsageError(
      `${duplicateOf} continues the adapter of ${parent}, which fits only its own base; leave out --model, or export a recipe.`,
    );
  const base = await findJobBase(workspace, model, scratch, context);
  if (base.adapterFile)
    throw new UsageError(`${model} has an adapter; to train that further, give --data in place of the run.`);
  expectRetunable(await readGguf(base.file), { ...recipe, model });
  await updateRun(run, {
    base: await baseRecord(workspace, base),
    recipe: { ...recipe, model: await anchored(model) },
  });
}

async function draftOfRun(
  workspace: Workspace,
  { model, ...changes }: Settings & { from: string },
  scratch: string,
  context: JobContext,
): Promise<Draft> {
  const { id, step } = parseCheckpointName(changes.from);
  if (step !== undefined)
    throw new UsageError(
      `A job starts a run from its beginning; give ${id}, or train this adapter further with --model ${changes.from} and --data.`,
    );
  const original = (await openRun(workspace, id)).record;
  const { run, release } = await duplicateRun(workspace, placeIn(scratch), changes);
  const { recipe, leftBehind } = carryOver(run.record.recipe);
  await updateRun(run, { recipe: withDefaults(recipe) });
  if (model !== undefined) await changeBase(workspace, run, model, scratch, context);
  if (original.forkStep) leftBehind.push(`The steps that it took over from ${original.duplicateOf}: all start afresh.`);
  return { run, release, leftBehind, weights: model === undefined ? original.cluster?.weights : undefined };
}

/** By reading and writing, since a packaged app's files lie in an archive that cannot be copied from as a tree. */
async function copyProgram(from: string, to: string): Promise<void> {
  for (const name of (await namesIn(from)).filter((name) => name !== '__pycache__')) {
    const [source, target] = [path.join(from, name), path.join(to, name)];
    if ((await statOf(source))?.isDirectory()) await copyProgram(source, target);
    else await writeAtomically(target, await readFile(source));
  }
}

async function checksumsIn(folder: string): Promise<JobRecord['checksums']> {
  const checksums: JobRecord['checksums'] = {};
  for (const name of await namesIn(folder)) checksums[name] = await checksumOf(path.join(folder, name));
  return checksums;
}

async function writeData(run: Run, base: string, weights: string, out: string, context: JobContext) {
  const adapterFile = runFile(run, 'parentAdapter');
  const continues = (await statOf(adapterFile)) !== undefined;
  const inherited = continues ? readRope((await readGguf(adapterFile)).metadata) : undefined;
  await using worker = new JobWorker();
  const place = { id: run.id, folder: run.folder };
  const plan = await worker.run('writeJobData', { place, base, inherited, out }, context);
  await copyFile(runFile(run, 'rows'), jobFile(out, 'rows'));
  if (run.record.heldOutRows) await copyFile(runFile(run, 'heldOut'), jobFile(out, 'heldOut'));
  if (continues) {
    const model = { file: base, source: weights, adapterFile, habits: {}, rope: inherited };
    await worker.run('exportPeft', { model, out: jobFile(out, 'start') }, context);
  }
  return plan;
}

/** Writes a run, or one that was never made, as a folder that trains it with TRL. */
export async function exportJob(
  workspace: Workspace,
  { out: wanted, weights: named, from, ...settings }: ExportJobRequest,
  outer: JobContext,
): Promise<ExportedJob> {
  if (wanted !== undefined && (await namesIn(wanted).catch((): string[] => [])).includes('job.json'))
    throw new Error(`${wanted} holds a job already; delete it, or choose another place with --out.`);
  const stem = safeName(settings.name ?? from ?? path.parse(settings.data ?? '').name);
  const destination = await chooseDestination(wanted, `${stem}-job`, true);
  await using staging = await openStaging(destination.folder);
  const notices: string[] = [];
  const context = collectingNotices(outer, (message) => notices.push(message));
  const draft: Draft = await (from === undefined
    ? draftOfRecipe(workspace, settings, staging.folder, context)
    : draftOfRun(workspace, { ...settings, from }, staging.folder, context));
  const { run, leftBehind } = draft;
  await draft.release();

  const { recipe, parent, fromRows, heldOutRows } = run.record;
  const { term: reward } = await expectSoundReward(recipe);
  const weights = named ?? draft.weights ?? (await weightsOf(run.record.base));
  const file = await baseFileOf(workspace, { ...run, id: from ?? run.id });
  const out = path.join(staging.folder, 'job');
  const plan = await writeData(run, file, weights, out, context);
  await copyProgram(installedFile('resources', 'cluster'), out);
  // Git on Windows would change the ends of lines on the way, and with them the checksums.
  await writeAtomically(path.join(out, '.gitattributes'), '* -text\n');

  const notify = (message: string): void => context.report({ kind: 'notice', message });
  if (plan.scoring.rows === 0)
    notify('No rows are held out, so the job will score nothing; --validation holds some out.');
  if (!named && path.isAbsolute(weights))
    notify(`The weights are in ${weights}; copy them too, and give train.py their place there with --weights.`);
  const record: JobRecord = {
    job: randomBytes(8).toString('hex'),
    weights,
    base: isWeightless(file) ? { model: recipe.model } : { model: file, fingerprint: run.record.base.fingerprint },
    ...{ leftBehind, notices, recipe, parent, fromRows, heldOutRows },
    ...plan,
    checksums: await checksumsIn(jobFile(out, 'data')),
  };
  await writeRecord(jobFile(out, 'record'), { whetstone: VERSION, ...record, reward });
  context.signal.throwIfAborted();
  await publish(out, destination);
  const { rows, totalSteps, scoring } = plan;
  return {
    path: destination.path,
    method: recipe.method,
    weights,
    rows,
    totalSteps,
    scoredRows: scoring.rows,
    leftBehind,
    notices,
  };
}
