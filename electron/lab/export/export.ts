import { copyFile, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Habits } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import { createAtomically, namesIn, statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { resolveModel } from '../models/resolve.ts';

export const ExportRequest = z.strictObject({
  model: z.string().min(1),
  format: z.enum(['gguf', 'lora-gguf', 'peft', 'safetensors', 'ollama']),
  quant: z.string().min(1).optional(),
  /** The file or folder to make, or an existing folder to make it in. */
  out: z.string().min(1).optional(),
  /** What Ollama is to call the model. */
  name: z.string().min(1).optional(),
  /** Also installs an `ollama` export. Without `out`, its files are then temporary. */
  install: z.boolean().optional(),
  /** Unless false, the export is loaded again and compared with the model. */
  verify: z.boolean().optional(),
});
export type ExportRequest = z.infer<typeof ExportRequest>;

export interface ExportCheck {
  readonly rows: number;
  readonly sameAnswers: number;
  readonly verdict: 'same' | 'close' | 'drifted';
  readonly message: string;
  readonly differences: { readonly prompt: string; readonly expected: string; readonly got: string }[];
}

export type ExportResult = Habits & {
  readonly path: string;
  readonly base: string;
  readonly format: ExportRequest['format'];
  readonly bytes: number;
  readonly installedAs?: string;
  readonly check?: ExportCheck;
};

export async function exportModel(
  workspace: Workspace,
  { model: text, format, out }: ExportRequest,
  context: JobContext,
): Promise<ExportResult> {
  if (format !== 'peft' && format !== 'lora-gguf') throw new UsageError('Choose --format lora-gguf or peft.');
  const model = await resolveModel(workspace, text, context);
  const { adapterFile } = model;
  if (!adapterFile) throw new UsageError(`${text} has no adapter to export; give a run, from "whetstone runs list".`);
  const name = `${(model.checkpoint ?? model.name).replace('@', '-step')}${format === 'peft' ? '-peft' : '-lora.gguf'}`;
  let target = path.resolve(out ?? name);
  if (format === 'lora-gguf' && (await statOf(target))?.isDirectory()) target = path.join(target, name);
  const existing = await statOf(target);
  if (existing?.isDirectory() && (await namesIn(target)).length === 0) await rmdir(target);
  else if (existing) throw new Error(`${target} exists already; delete it, or choose another place with --out.`);

  if (format === 'peft') await runJob('exportPeft', { model: { ...model, adapterFile }, out: target }, context);
  else await createAtomically(target, (partial) => copyFile(adapterFile, partial));
  return { path: target, base: model.file, format, bytes: (await stat(adapterFile)).size, ...model.habits };
}
