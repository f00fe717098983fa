import { copyFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import type { RetunedRope } from '../../../native/model/retuned-rope.ts';
import type { Habits } from '../chat/habits.ts';
import { DeviceChoice } from '../devices/compute.ts';
import { describeFailure, UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import { resolveModel, type ResolvedModel } from '../models/resolve.ts';
import { expectFreeDisk, statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { chooseDestination, openStaging, publish, sizeOf } from './destination.ts';
import type { ExportCheck } from './drift.ts';
import { defaultName, diskNeeded, expectExportable, EXPORT_FORMATS, isAdapterFormat } from './formats.ts';
import { isFolderFormat, ropeAdvice, settleQuantisation, stemOf, type ExportFormat } from './formats.ts';
import { checkOllamaName, expectRoomInOllama, installInOllama, ollamaAddress, ollamaName } from './ollama/client.ts';
import type { OllamaSettings } from './ollama/modelfile.ts';
import { verifyExport, type Written } from './verify.ts';

export type { ExportCheck };

export const ExportRequest = z.strictObject({
  model: z.string().min(1),
  format: z.enum(EXPORT_FORMATS),
  quant: z.string().min(1).optional(),
  /** The file or folder to make, or an existing folder to make it in. */
  out: z.string().min(1).optional(),
  /** Replaces a file of that name, but never a folder. */
  overwrite: z.boolean().optional(),
  /** What Ollama is to call the model. */
  name: z.string().min(1).optional(),
  /** Also installs an `ollama` export. Without `out`, its files are then temporary. */
  install: z.boolean().optional(),
  /** Unless false, the export is loaded again and compared with the model. */
  verify: z.boolean().optional(),
  /** Where that comparison runs. */
  device: DeviceChoice.optional(),
});
export type ExportRequest = z.infer<typeof ExportRequest>;

export type ExportResult = Habits & {
  /** For an installation that leaves no files, Ollama's address. */
  readonly path: string;
  readonly base: string;
  readonly format: ExportFormat;
  readonly quant: string;
  readonly bytes: number;
  readonly installedAs?: string;
  /** What the adapter was trained with, where that is not its base's own. */
  readonly rope?: RetunedRope;
  /** Where the format cannot tell other programs of that. */
  readonly ropeAdvice?: string;
  readonly check?: ExportCheck;
};

async function write({ model, format, quant, out }: Written, context: JobContext): Promise<OllamaSettings | undefined> {
  const { adapterFile } = model;
  if (format === 'ollama') return runJob('exportOllama', { model, quant, out }, context);
  if (format === 'gguf') await runJob('exportGguf', { model, quant, out }, context);
  else if (format === 'safetensors') await runJob('exportSafetensors', { model, quant, out }, context);
  else if (adapterFile && format === 'peft')
    await runJob('exportPeft', { model: { ...model, adapterFile }, out }, context);
  else if (adapterFile) await copyFile(adapterFile, out);
  return undefined;
}

/** Begins a late failure's message with what became of the work. */
const saying =
  (outcome: string, { signal }: JobContext) =>
  (error: unknown): never => {
    signal.throwIfAborted();
    throw new Error(`${outcome} ${describeFailure(error)}`, { cause: error });
  };

async function expectNoInput(target: string | undefined, { file, adapterFile = file }: ResolvedModel): Promise<void> {
  const existing = target && (await statOf(target)) && (await realpath(target));
  if (existing && [await realpath(file), await realpath(adapterFile)].includes(existing))
    throw new Error(`${target} is a part of the model that is being exported; choose another place with --out.`);
}

/** Refuses options that do not go together, and gives the type that they ask for. */
export function exportQuantisation({ format, install, name, quant }: ExportRequest) {
  if (format !== 'ollama' && (install || name)) {
    throw new UsageError(`${install ? '--install' : '--name'} is for Ollama; use it with --format ollama.`);
  }
  if (name) checkOllamaName(name);
  return settleQuantisation(format, quant);
}

/** All that can refuse an export before it begins. */
async function prepare(workspace: Workspace, request: ExportRequest, context: JobContext) {
  const { format, install = false, verify = true } = request;
  const quant = exportQuantisation(request);
  const model = await resolveModel(workspace, request.model, context);
  const base = await readGguf(model.file);
  expectExportable(request.model, model, base, format);
  const name = request.name ? checkOllamaName(request.name) : ollamaName(stemOf(model));
  const ollama = install ? { address: ollamaAddress(), name } : undefined;
  if (ollama) await expectRoomInOllama(ollama.address, name, context);
  const destination =
    install && !request.out
      ? undefined
      : await chooseDestination(
          request.out,
          defaultName(model, format, quant),
          isFolderFormat(format),
          request.overwrite,
        );
  await expectNoInput(destination?.path, model);
  const folder = destination?.folder ?? workspace.root;
  const bytes =
    isAdapterFormat(format) && model.adapterFile
      ? 2 * (await stat(model.adapterFile)).size
      : diskNeeded(base, format, quant, verify);
  await expectFreeDisk(folder, bytes, 'The export', destination && 'choose another disk with --out');
  return { model, quant, ollama, destination, folder };
}

export async function exportModel(
  workspace: Workspace,
  request: ExportRequest,
  context: JobContext,
): Promise<ExportResult> {
  const { format, verify = true, device = 'auto' } = request;
  const { model, quant, ollama, destination, folder } = await prepare(workspace, request, context);
  await using staging = await openStaging(folder);
  const written = { model, format, quant, out: path.join(staging.folder, 'export') };
  const settings = await write(written, context);
  const bytes = await sizeOf(written.out);
  const check = verify
    ? await verifyExport(workspace, written, device, context).catch(
        saying('The export could not be checked, so it was not kept (--no-verify skips the check).', context),
      )
    : undefined;
  context.signal.throwIfAborted();
  if (destination) await publish(written.out, destination);
  if (ollama && settings) {
    const model = { name: ollama.name, folder: destination?.path ?? written.out, settings };
    const outcome = destination ? `${destination.path} is written, but not installed.` : 'Nothing was installed.';
    await installInOllama(ollama.address, model, context).catch(saying(outcome, context));
  }
  const place = destination?.path ?? ollama?.address ?? folder;
  return {
    path: place,
    base: model.file,
    format,
    quant,
    bytes,
    installedAs: ollama?.name,
    check,
    rope: model.rope,
    ropeAdvice: ropeAdvice(format, model.rope),
    ...model.habits,
  };
}
