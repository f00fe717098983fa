// Loads an export again from its own files, as a user's import would, and has it compared with the model.
import { writeFile } from 'node:fs/promises';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import path from 'node:path';
import { readRope } from '../../../native/model/retuned-rope.ts';
import { readHabits, mergeHabits } from '../chat/habits.ts';
import { chooseCompute, type DeviceChoice } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobWorker, runJob } from '../jobs/job-worker.ts';
import { convertPeft } from '../models/peft.ts';
import type { Quantisation } from '../models/quantisations.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { openRun, runFile } from '../training/run-store.ts';
import { statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { ExportCheck } from './drift.ts';
import { isAdapterFormat, remedyForDrift, type ExportFormat } from './formats.ts';
import { OLLAMA_WEIGHTS } from './ollama/modelfile.ts';

export interface Written {
  readonly model: ResolvedModel;
  readonly format: ExportFormat;
  readonly quant: Quantisation;
  /** In a folder that is deleted afterwards, so more may be written beside it. */
  readonly out: string;
}

async function asGguf({ model, format, quant, out }: Written, context: JobContext): Promise<string> {
  if (format === 'gguf' || format === 'lora-gguf') return out;
  if (format === 'ollama') return path.join(out, OLLAMA_WEIGHTS);
  const to = `${out}.gguf`;
  if (format === 'peft') await writeFile(to, await convertPeft(out, await readGguf(model.file)));
  else await runJob('convert', { from: out, to, name: model.name, quant }, context);
  return to;
}

async function loadAgain(written: Written, context: JobContext): Promise<ResolvedModel> {
  const { model, format } = written;
  const file = await asGguf(written, context);
  // A whole model is told nothing, as in other tools, so its template must bring the system prompt and the thinking mode.
  if (!isAdapterFormat(format)) return { name: model.name, source: file, file, habits: {} };
  const [base, { metadata }] = [await readGguf(model.file), await readGguf(file)];
  const habits = mergeHabits(readHabits(base.metadata), readHabits(metadata));
  return { ...model, adapterFile: file, habits, rope: readRope(metadata) };
}

async function rowsOf(workspace: Workspace, { checkpoint }: ResolvedModel): Promise<string | undefined> {
  const file = checkpoint && runFile(await openRun(workspace, checkpoint.replace(/@\d+$/, '')), 'rows');
  return file && (await statOf(file)) ? file : undefined;
}

export async function verifyExport(
  workspace: Workspace,
  written: Written,
  device: DeviceChoice,
  context: JobContext,
): Promise<ExportCheck> {
  const { model, format, quant } = written;
  const exported = await loadAgain(written, context);
  const [rowsFile, remedy] = [await rowsOf(workspace, model), remedyForDrift(model, format, quant)];
  await using worker = new JobWorker();
  const compute = await chooseCompute(workspace, worker, device, context);
  return await worker.run('checkExport', { model, exported, rowsFile, compute, remedy }, context);
}
