// Reads a job's folder as it comes back, and says what is wrong with one that cannot be imported.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { isPeftFolder, readPeftSettings } from '../models/peft-settings.ts';
import { stepsIn } from '../training/checkpoints.ts';
import { readMetrics } from '../training/metrics.ts';
import { statOf } from '../workspace/files.ts';
import { FORMAT, readJson } from '../workspace/records.ts';
import { adapterFolder, checksumOf, jobFile, JobRecord, Outcome, type JobFile } from './job-folder.ts';

const COPY_AGAIN = 'copy the whole folder from the cluster again';

async function readVersioned<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  const { format } = await readJson(file, z.object({ format: z.number() }), COPY_AGAIN);
  if (format > FORMAT) throw new Error(`${file} is from a newer Whetstone; update this one to import it.`);
  return readJson(file, schema, COPY_AGAIN);
}

async function readJob(folder: string): Promise<JobRecord> {
  if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is a file; give the job's whole folder.`);
  if (await statOf(jobFile(folder, 'record'))) return readVersioned(jobFile(folder, 'record'), JobRecord);
  if (await isPeftFolder(folder))
    throw new Error(`${folder} is an adapter, not a job; give the folder with job.json, or import it as a model.`);
  throw new Error(`${folder} has no job.json; give the whole folder that "whetstone export-job" wrote.`);
}

async function unfinished(folder: string, { totalSteps }: JobRecord): Promise<Error> {
  const reached = (await readMetrics(jobFile(folder, 'metrics'))).at(-1)?.step;
  if (reached === undefined)
    return new Error(
      `${folder} has not been run; run it as its README says, and bring it back with its output folder.`,
    );
  return new Error(
    `${folder} has reached step ${reached} of ${totalSteps} and is not finished; wait for it, or launch it again there, which resumes it.`,
  );
}

async function expectChecksum(file: string, checksum: string | undefined, when: string): Promise<void> {
  if (!(await statOf(file))) throw new Error(`${file} is missing; ${COPY_AGAIN}.`);
  if ((await checksumOf(file)) !== checksum) throw new Error(`${file} is not as it was ${when}; ${COPY_AGAIN}.`);
}

async function expectAdapter(folder: string, { recipe }: JobRecord): Promise<void> {
  if (!(await isPeftFolder(folder))) throw new Error(`The adapter in ${folder} is missing; ${COPY_AGAIN}.`);
  const { rank } = (await readPeftSettings(folder)).usual;
  if (rank !== recipe.rank)
    throw new Error(`${folder} has rank ${rank}, so it is not of this job, which has ${recipe.rank}; ${COPY_AGAIN}.`);
}

export async function readFinishedJob(folder: string) {
  const job = await readJob(folder);
  const outcomeFile = jobFile(folder, 'outcome');
  if (!(await statOf(outcomeFile))) throw await unfinished(folder, job);
  const outcome = await readVersioned(outcomeFile, Outcome);
  if (outcome.job !== job.job)
    throw new Error(`${path.dirname(outcomeFile)} is the output of another job; put it back beside its own job.json.`);

  const metrics = await readMetrics(jobFile(folder, 'metrics'));
  if (metrics.length !== outcome.steps || metrics.some(({ step }, index) => step !== index + 1))
    throw new Error(`${jobFile(folder, 'metrics')} does not hold steps 1 to ${outcome.steps}; ${COPY_AGAIN}.`);
  const needed: JobFile[] = job.heldOutRows ? ['rows', 'scoredRows', 'heldOut'] : ['rows', 'scoredRows'];
  for (const file of needed.map((name) => jobFile(folder, name)))
    await expectChecksum(file, job.checksums[path.basename(file)], 'exported');

  const steps = [...new Set([...(await stepsIn(jobFile(folder, 'adapters'))), outcome.keptStep])];
  for (const place of steps.map((step) => adapterFolder(folder, step))) {
    await expectAdapter(place, job);
    await expectChecksum(
      path.join(place, 'adapter_model.safetensors'),
      outcome.adapters[path.basename(place)],
      'saved',
    );
  }
  if (job.parent) await expectAdapter(jobFile(folder, 'start'), job);
  return { folder, job, outcome, metrics, steps };
}

export type FinishedJob = Awaited<ReturnType<typeof readFinishedJob>>;
