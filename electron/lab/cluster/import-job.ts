import { copyFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import { sum } from '../../../native/numbers.ts';
import { DeviceChoice } from '../devices/compute.ts';
import { describeFailure, UsageError } from '../errors.ts';
import { EvalRequest, evaluate } from '../evaluation/evaluate.ts';
import type { JobContext } from '../jobs/events.ts';
import { jsonLines } from '../json.ts';
import { readFolderRope } from '../models/convert/hf-folder.ts';
import { isRepositoryName } from '../models/hub.ts';
import { convertPeft } from '../models/peft.ts';
import { habitsOf } from '../training/agents/researcher.ts';
import { checkpointAt } from '../training/checkpoints.ts';
import { anchored, baseRecord, establishRun, trainableModel } from '../training/create-run.ts';
import { planPositions, ropeAt } from '../training/positions.ts';
import type { Progress } from '../training/progress.ts';
import { RunName } from '../training/recipe.ts';
import type { RunRecord } from '../training/run-record.ts';
import { fingerprint, newRunPlace, runFile, updateRun, type Run } from '../training/run-store.ts';
import { statOf, writeAtomically } from '../workspace/files.ts';
import { writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readFinishedJob, type FinishedJob } from './finished-job.ts';
import { adapterFolder, jobFile, type JobRecord } from './job-folder.ts';
import type { ClusterOrigin } from './origin.ts';
import { checkScores } from './score-check.ts';

export const ImportJobRequest = z.strictObject({
  folder: z.string().min(1),
  /** This machine's copy of the base. By default the one that the job was made from. */
  model: z.string().min(1).optional(),
  name: RunName.optional(),
  /** Unless false, the held-out rows are scored here too. */
  verify: z.boolean().optional(),
  device: DeviceChoice.optional(),
});
export type ImportJobRequest = z.infer<typeof ImportJobRequest>;

export interface ImportedJob extends Pick<ClusterOrigin, 'there' | 'check'> {
  readonly run: string;
  readonly status: 'completed';
  readonly steps: number;
  readonly resultStep: number;
}

async function baseNameOf({ base, weights }: JobRecord): Promise<string> {
  if (!path.isAbsolute(base.model)) return base.model;
  const present = await statOf(base.model);
  if (present && (!base.fingerprint || (await fingerprint(base.model)) === base.fingerprint)) return base.model;
  if (isRepositoryName(weights)) return weights;
  throw new Error(`The job's base, ${base.model}, ${present ? 'has changed' : 'is gone'}; name a copy with --model.`);
}

async function writeCheckpoints(run: Run, base: Weights, { folder, outcome, metrics, steps }: FinishedJob) {
  for (const step of steps) {
    const files = checkpointAt(run, step);
    const trained = { habits: habitsOf(run.record.recipe), rope: ropeAt(run.record, step) };
    await mkdir(files.folder, { recursive: true });
    await writeAtomically(files.adapterFile, await convertPeft(adapterFolder(folder, step), base, trained));
    await writeRecord(files.stateFile, {
      step,
      validationsSinceBest: 0,
      validated: step === outcome.best?.step ? outcome.validated : undefined,
      seconds: sum(metrics.slice(0, step).map(({ seconds }) => seconds)),
    } satisfies Progress);
  }
}

function trainedRecord({ job, outcome, metrics }: FinishedJob) {
  const { parent, fromRows, heldOutRows, phases, rows, totalSteps } = job;
  const { device, best, startingLoss, startingScore, scores } = outcome;
  const leftBehind = job.leftBehind.map((sentence) => `Not on the cluster. ${sentence}`);
  return {
    ...{ created: new Date().toISOString(), status: 'completed', stoppedEarly: outcome.steps < totalSteps },
    ...{ parent, fromRows, heldOutRows, phases, rows, totalSteps, device, best, startingLoss, startingScore },
    notices: [...outcome.notices, ...leftBehind],
    seconds: sum(metrics.map(({ seconds }) => seconds)),
    peakMemoryBytes: metrics.at(-1)?.memoryBytes,
    cluster: { job: job.job, weights: outcome.weights, there: scores && { loss: scores.loss, score: scores.score } },
  } satisfies Partial<RunRecord>;
}

/** The run stands whatever becomes of this. */
async function compare(workspace: Workspace, run: Run, finished: FinishedJob, device: unknown, context: JobContext) {
  const { folder, job, outcome } = finished;
  if (!outcome.scores) return undefined;
  const request = EvalRequest.parse({
    ...{ model: run.id, data: jobFile(folder, 'scoredRows'), reward: job.recipe.reward, device },
    ...{ maxNewTokens: job.scoring.maxNewTokens, temperature: 0 },
  });
  try {
    const { loss, score, rows } = await evaluate(workspace, request, context);
    return loss === null ? undefined : checkScores(outcome.scores, { loss, score, rows });
  } catch (error) {
    const reason = context.signal.aborted ? 'That was stopped.' : describeFailure(error);
    const message = `It is imported, but was not scored here. ${reason}`;
    context.report({ kind: 'notice', message });
    await updateRun(run, { notices: [message, ...run.record.notices] });
    return undefined;
  }
}

/** Makes a complete run of a job's folder, which it only reads. */
export async function importJob(
  workspace: Workspace,
  request: ImportJobRequest,
  context: JobContext,
): Promise<ImportedJob> {
  const finished = await readFinishedJob(path.resolve(request.folder));
  const { folder, job, outcome, metrics } = finished;
  const modelName = request.model ?? (await baseNameOf(job));
  const model = await trainableModel(workspace, modelName, context);
  if (model.adapterFile) throw new UsageError(`${modelName} has an adapter already; give its base as --model.`);
  const base = await readGguf(model.file);

  context.report({ kind: 'progress', label: 'Converting the adapter' });
  const place = newRunPlace(workspace);
  const { run, release } = await establishRun(place, async () => {
    const start = job.parent && jobFile(folder, 'start');
    const name = request.name ?? job.recipe.name;
    const recipe = { ...job.recipe, name, ...(request.model && !start && { model: await anchored(request.model) }) };
    const positions = planPositions(base, start ? await readFolderRope(start) : undefined, recipe, job.stretches);
    const record = { ...trainedRecord(finished), recipe, positions, base: await baseRecord(workspace, model) };
    await writeCheckpoints({ ...place, record }, base, finished);
    if (start) await writeAtomically(runFile(place, 'parentAdapter'), await convertPeft(start, base));
    await copyFile(jobFile(folder, 'rows'), runFile(place, 'rows'));
    if (job.heldOutRows) await copyFile(jobFile(folder, 'heldOut'), runFile(place, 'heldOut'));
    await writeAtomically(runFile(place, 'metrics'), jsonLines(metrics));
    context.signal.throwIfAborted();
    return record;
  });
  try {
    const { cluster } = trainedRecord(finished);
    const check =
      request.verify === false ? undefined : await compare(workspace, run, finished, request.device, context);
    if (check) await updateRun(run, { cluster: { ...cluster, check } });
    return {
      run: run.id,
      status: 'completed',
      steps: outcome.steps,
      resultStep: outcome.keptStep,
      there: cluster.there,
      check,
    };
  } finally {
    await release();
  }
}
