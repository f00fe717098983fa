import { copyFile, rmdir } from 'node:fs/promises';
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
  format: z.enum(['lora-gguf', 'peft']),
  out: z.string().min(1).optional(),
});

export type ExportResult = Habits & { readonly path: string; readonly base: string };

export async function exportModel(
  workspace: Workspace,
  { model: text, format, out }: z.infer<typeof ExportRequest>,
  context: JobContext,
): Promise<ExportResult> {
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
  return { path: target, base: model.file, ...model.habits };
}
