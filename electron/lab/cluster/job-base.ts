// The model of a job. Only its tokenizer is needed here, so one that this machine lacks is neither fetched nor converted.
import path from 'node:path';
import { encodeGguf } from '../../../native/ggml/gguf-writer.ts';
import { configMetadata } from '../../../native/model/config.ts';
import { at } from '../../../native/numbers.ts';
import { habitsMetadata } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { isAdapter } from '../models/adapters.ts';
import { originalWeights } from '../models/catalogue.ts';
import { readFolderConfig } from '../models/convert/hf-config.ts';
import { frequencyTensor, readFolderHabits } from '../models/convert/hf-folder.ts';
import { readTokenizerMetadata } from '../models/convert/hf-tokenizer.ts';
import { download } from '../models/download.ts';
import { isRepositoryName, listRepository } from '../models/hub.ts';
import { isFrom, parseHubName, SETTINGS_FILES } from '../models/pull.ts';
import { expectModelNamed, type ResolvedModel } from '../models/resolve.ts';
import { findModel, listModels, safeName } from '../models/store.ts';
import { trainableModel } from '../training/create-run.ts';
import { statOf, writeAtomically } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';

const WEIGHTLESS_FILE = 'weightless.gguf';

export const isWeightless = (file: string): boolean => path.basename(file) === WEIGHTLESS_FILE;

async function weightless(folder: string, source: string, scratch: string): Promise<ResolvedModel> {
  const { config, frequencyFactors } = await readFolderConfig(folder, source);
  const habits = await readFolderHabits(folder);
  const tokenizer = await readTokenizerMetadata(folder, config.vocabulary);
  const metadata = { ...configMetadata(config), ...tokenizer, ...habitsMetadata(habits) };
  const file = path.join(scratch, WEIGHTLESS_FILE);
  await writeAtomically(file, encodeGguf(metadata, frequencyFactors ? [frequencyTensor(frequencyFactors)] : []));
  return { name: safeName(path.basename(source)), file, source, habits };
}

async function fromHub(repository: string, scratch: string, context: JobContext): Promise<ResolvedModel> {
  const files = (await listRepository(repository, context.signal)).filter((file) => SETTINGS_FILES.test(file.path));
  if (!files.some((file) => file.path === 'tokenizer.json'))
    throw new Error(`${repository} has no tokenizer.json; give the repository of the original weights as --model.`);
  const folder = path.join(scratch, 'settings');
  await download(files, folder, context);
  return weightless(folder, repository, scratch);
}

/** What it has to make goes into `scratch`. */
export async function findJobBase(workspace: Workspace, text: string, scratch: string, context: JobContext) {
  await expectModelNamed(workspace, text);
  const onDisk = await statOf(text);
  if (onDisk?.isDirectory() && !(await isAdapter(workspace, text)))
    return weightless(text, path.resolve(text), scratch);
  const repositories = (onDisk ?? (await findModel(workspace, text))) ? undefined : parseHubName(text)?.repositories;
  if (!repositories) return trainableModel(workspace, text, context);
  const held = (await listModels(workspace)).find(
    ({ source, present, adapts }) => present && !adapts && isFrom(repositories, source),
  );
  if (held) return trainableModel(workspace, held.name, context);
  return fromHub(originalWeights(at(repositories, 0)), scratch, context);
}

/** What transformers is to load: a repository, or a folder on this machine. */
export async function weightsOf({ name, source }: Pick<ResolvedModel, 'name' | 'source'>): Promise<string> {
  const weights = originalWeights(source);
  if (isRepositoryName(weights) ? !/gguf/i.test(weights) : await statOf(path.join(weights, 'config.json')))
    return weights;
  throw new UsageError(
    `${name} is known here only as a GGUF, which TRL cannot train; name its original weights with --weights, as a Hub repository or a folder on the cluster.`,
  );
}
