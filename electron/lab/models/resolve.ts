import path from 'node:path';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { matchAdapter } from '../../../native/model/adapter-gguf.ts';
import { readHabits, type Habits } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { findCheckpoint } from '../training/checkpoints.ts';
import { baseFileOf, openRun, runExists } from '../training/run-store.ts';
import { statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { importModel, parseHubName, pullModel } from './install.ts';
import { findModel, listModels, readModelFile, type StoredModel } from './store.ts';

/** What a MODEL stands for, as files. */
export interface ResolvedModel {
  readonly name: string;
  readonly file: string;
  /** The Hub repository, folder or file that the base came from. */
  readonly source: string;
  readonly adapterFile?: string;
  /** `RUN@STEP`, when the adapter is a run's. */
  readonly checkpoint?: string;
  /** How the adapter was trained to be spoken to. */
  readonly habits: Habits;
}

const plain = ({ name, path: file, source }: Pick<StoredModel, 'name' | 'path' | 'source'>): ResolvedModel => ({
  name,
  file,
  source,
  habits: {},
});

async function runCheckpoint(workspace: Workspace, text: string) {
  const [, id = '', step] = /^(.*?)(?:@(\d+))?$/s.exec(text) ?? [];
  if (!(await runExists(workspace, id))) return undefined;
  const run = await openRun(workspace, id);
  const found = await findCheckpoint(run, step === undefined ? undefined : Number(step));
  return { run, adapterFile: found.adapterFile, checkpoint: `${id}@${found.step}` };
}

async function withAdapter(base: ResolvedModel, adapterFile: string, checkpoint?: string): Promise<ResolvedModel> {
  if (base.adapterFile)
    throw new UsageError(`${base.checkpoint ?? base.name} already has an adapter; give its base instead.`);
  const adapter = await readGguf(adapterFile);
  matchAdapter(adapter, await readModelFile(base.file));
  return { ...base, adapterFile, checkpoint, habits: readHabits(adapter.metadata) };
}

/** Everything but `MODEL+ADAPTER` and Hub names: what can be found without guessing or the network. */
async function resolveLocal(workspace: Workspace, text: string, context: JobContext) {
  const onDisk = await statOf(text);
  const ofFile = async (file: string): Promise<ResolvedModel> => {
    await readModelFile(file);
    const stored = (await listModels(workspace)).find((model) => model.path === file);
    return plain(stored ?? { name: path.basename(file, '.gguf'), path: file, source: file });
  };
  if (onDisk?.isFile()) return ofFile(path.resolve(text));
  const tuned = await runCheckpoint(workspace, text);
  if (tuned) {
    const base = plain({ ...tuned.run.record.base, path: await baseFileOf(workspace, tuned.run) });
    return withAdapter(base, tuned.adapterFile, tuned.checkpoint);
  }
  const stored = await findModel(workspace, text);
  if (stored) return ofFile(stored.path);
  return onDisk && plain(await importModel(workspace, text, undefined, context));
}

async function resolvePair(workspace: Workspace, text: string, context: JobContext) {
  // Paths may hold a plus too, so each place is tried until what follows is an adapter.
  for (const { index } of text.matchAll(/\+/g)) {
    const name = text.slice(index + 1);
    const [tuned, onDisk] = [await runCheckpoint(workspace, name), await statOf(name)];
    if (!tuned && !onDisk) continue;
    if (!tuned && onDisk?.isDirectory())
      throw new Error(`${name} is a folder; give the adapter as a run or a .gguf file.`);
    const base = await resolveModel(workspace, text.slice(0, index), context);
    return withAdapter(base, tuned?.adapterFile ?? path.resolve(name), tuned?.checkpoint);
  }
  return undefined;
}

/** Downloads or converts the model if that is what it takes. */
export async function resolveModel(workspace: Workspace, text: string, context: JobContext): Promise<ResolvedModel> {
  const local = (await resolveLocal(workspace, text, context)) ?? (await resolvePair(workspace, text, context));
  if (local) return local;
  const isPath = /\.gguf$/.test(text) || (text.includes('/') && (await statOf(path.dirname(text))) !== undefined);
  if (!isPath && parseHubName(text)) return plain(await pullModel(workspace, text, undefined, context));
  throw new Error(
    `"${text}" is not a file, a run or a model; "whetstone models list" and "whetstone runs list" show what there is.`,
  );
}
