// What a merge's names stand for. Unlike elsewhere, a Hugging Face folder is read as it is, so nothing is rounded first.
import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { mergeHabits, readHabits, type Habits } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { asGguf, isAdapter } from '../models/adapters.ts';
import { readFolderHabits } from '../models/convert/hf-folder.ts';
import { download } from '../models/download.ts';
import { findElsewhere } from '../models/found/found.ts';
import { isRepositoryName, listRepository } from '../models/hub.ts';
import { isFrom, pullModel, withoutHubAddress } from '../models/pull.ts';
import { findAdapter, resolveModel } from '../models/resolve.ts';
import { withStaging } from '../models/staging.ts';
import { cacheFile } from '../models/store.ts';
import { createAtomically, statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface MergeInput {
  /** As the merge names it. */
  readonly label: string;
  /** A GGUF file or a Hugging Face folder. */
  readonly source: string;
  /** The Hub repository, folder or file that it came from. */
  readonly origin: string;
  readonly adapterFile?: string;
  /** `RUN@STEP`, when the adapter is a run's. */
  readonly checkpoint?: string;
  readonly habits: Habits;
}

const ADAPTER_FILES = ['adapter_config.json', 'adapter_model.safetensors'];

export const isSameInput = (a: MergeInput, b: MergeInput): boolean =>
  a.source === b.source && (a.adapterFile === b.adapterFile || (!!a.checkpoint && a.checkpoint === b.checkpoint));

async function isHubName(text: string): Promise<boolean> {
  return isRepositoryName(text) && !/gguf$/i.test(text) && !(await statOf(text)) && !(await statOf(path.dirname(text)));
}

/** The cache's own folder if it has one. F16 holds BF16 and F16 weights alike with next to no loss. */
async function originalWeightsOf(workspace: Workspace, repository: string, context: JobContext): Promise<string> {
  const held = await findElsewhere(workspace, (candidate) => isFrom([repository], candidate.repository));
  const folder = held.find((found) => !/\.gguf$/i.test(found.path));
  return (folder ?? (await pullModel(workspace, repository, 'f16', context))).path;
}

async function downloadAdapter(workspace: Workspace, repository: string, context: JobContext): Promise<string> {
  const folder = cacheFile(workspace, `adapter--${repository.replace('/', '--')}`);
  if (await statOf(folder)) return folder;
  const files = (await listRepository(repository, context.signal)).filter((file) => ADAPTER_FILES.includes(file.path));
  if (files.length < ADAPTER_FILES.length)
    throw new Error(`${repository} lacks ${ADAPTER_FILES.join(' or ')}; name a PEFT adapter after the "+".`);
  await withStaging(workspace, repository, context.signal, async (staging) => {
    await download(files, staging, context);
    await createAtomically(folder, async (partial) => {
      await mkdir(partial);
      for (const name of ADAPTER_FILES) await rename(path.join(staging, name), path.join(partial, name));
    });
  });
  return folder;
}

async function resolvePair(workspace: Workspace, label: string, context: JobContext): Promise<MergeInput | undefined> {
  for (const { index } of label.matchAll(/\+/g)) {
    const name = label.slice(index + 1);
    const found = (await isHubName(name))
      ? { adapter: await downloadAdapter(workspace, name, context), checkpoint: undefined }
      : await findAdapter(workspace, name);
    if (!found) continue;
    const base = await resolveInput(workspace, label.slice(0, index), context);
    if (base.adapterFile) throw new UsageError(`${base.label} already has an adapter; give its base instead.`);
    const adapterFile = await asGguf(workspace, path.resolve(found.adapter), base.source, context.signal);
    const habits = mergeHabits(base.habits, readHabits((await readGguf(adapterFile)).metadata));
    return { ...base, label, adapterFile, checkpoint: found.checkpoint, habits };
  }
  return undefined;
}

export async function resolveInput(workspace: Workspace, label: string, context: JobContext): Promise<MergeInput> {
  const onDisk = await statOf(label);
  if (!onDisk && /^[\w.-]+\/[\w.-]+@/.test(label))
    throw new UsageError(`${label} names a revision, which Whetstone lacks; download it, and give its folder.`);
  const pair = onDisk ? undefined : await resolvePair(workspace, label, context);
  if (pair) return pair;
  const repository = withoutHubAddress(label);
  const fromHub = await isHubName(repository);
  const place = fromHub ? await originalWeightsOf(workspace, repository, context) : label;
  if ((await statOf(place))?.isDirectory() && !(await isAdapter(workspace, place))) {
    const source = path.resolve(place);
    return { label, source, origin: fromHub ? repository : source, habits: await readFolderHabits(place) };
  }
  const { file, source: origin, adapterFile, checkpoint, habits } = await resolveModel(workspace, place, context);
  return { label, source: file, origin, adapterFile, checkpoint, habits };
}
