// Brings models into the workspace, from the Hub or from disk.
import { createHash } from 'node:crypto';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { shardNames } from '../../../native/ggml/gguf-reader.ts';
import { at, sum } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { runJob } from '../jobs/job-worker.ts';
import { listed } from '../wording.ts';
import { namesIn } from '../workspace/files.ts';
import { acquireLock } from '../workspace/lock.ts';
import { downloadsFolder, type Workspace } from '../workspace/workspace.ts';
import { CATALOGUE, catalogueEntry } from './catalogue.ts';
import { readFolderConfig } from './convert/hf-config.ts';
import { download, localName } from './download.ts';
import { isRepositoryName, listRepository, type HubFile } from './hub.ts';
import { DEFAULT_QUANTISATION, parseQuantisation, QUANTISATIONS, quantisationWithFileType } from './quantisations.ts';
import { deleteModel, freeName, listModels, modelFolder, readModelFile, registerModel } from './store.ts';
import type { Origin, StoredModel } from './store.ts';

const SETTINGS_FILES =
  /^(config|generation_config|tokenizer|tokenizer_config|chat_template|model\.safetensors\.index)\.(json|jinja)$/;
const WEIGHT_FILES = /^model(-\d+-of-\d+)?\.safetensors$/;

interface Installation {
  readonly matches: (model: StoredModel) => boolean;
  readonly name: string;
  /** Puts the model's file into the folder, or names one elsewhere. */
  readonly make: (folder: string, name: string) => Promise<{ file: string; origin: Origin }>;
}

/** One installation at a time, in all processes, so that two never write one file. */
async function install(workspace: Workspace, { matches, name: wish, make }: Installation, context: JobContext) {
  const installed = async () => (await listModels(workspace)).find((model) => model.present && matches(model));
  const ready = await installed();
  if (ready) return ready;
  const release = await acquireLock(path.join(downloadsFolder(workspace), '.lock'), {
    signal: context.signal,
    onWait: () => context.report({ kind: 'progress', label: 'Waiting for another download or import' }),
  });
  try {
    const meanwhile = await installed();
    if (meanwhile) return meanwhile;
    const name = (await listModels(workspace)).find(matches)?.name ?? (await freeName(workspace, wish));
    try {
      await deleteModel(workspace, name);
      await mkdir(modelFolder(workspace, name), { recursive: true });
      const { file, origin } = await make(modelFolder(workspace, name), name);
      return await registerModel(workspace, name, file, origin);
    } catch (error) {
      await deleteModel(workspace, name);
      throw error;
    }
  } finally {
    await release();
  }
}

async function convert(from: string, folder: string, name: string, quant: string, context: JobContext) {
  const to = path.join(folder, `${name}.gguf`);
  await runJob('convert', { from, to, name, quant: parseQuantisation(quant) }, context);
  return to;
}

async function stampOf(files: readonly string[]): Promise<string> {
  const stats = await Promise.all(files.map((file) => stat(file)));
  const facts = stats.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`);
  return createHash('sha256').update(facts.join()).digest('hex').slice(0, 16);
}

/** Converts a Hugging Face folder. A GGUF file is used in place, unless another quantisation is asked for. */
export async function importModel(workspace: Workspace, from: string, wanted: string | undefined, context: JobContext) {
  const source = path.resolve(from);
  const isFolder = (await stat(source)).isDirectory();
  if (isFolder) await readFolderConfig(source);
  const own = isFolder
    ? undefined
    : quantisationWithFileType((await readModelFile(source)).metadata['general.file_type']);
  const quant = wanted ? parseQuantisation(wanted) : isFolder ? DEFAULT_QUANTISATION : own;
  const inPlace = !isFolder && quant === own;
  const parts = isFolder
    ? (await namesIn(source)).filter((name) => /\.(safetensors|json|jinja)$/.test(name)).sort()
    : [''];
  const origin = { source, sourceStamp: await stampOf(parts.map((part) => path.join(source, part))), quant };
  const stem = path.basename(source).replace(/(-\d{5}-of-\d{5})?\.gguf$/i, '');
  const installation: Installation = {
    name: inPlace ? stem : `${stem}-${quant}`,
    matches: (model) =>
      model.source === source && model.sourceStamp === origin.sourceStamp && model.quant === (quant ?? 'other'),
    make: async (folder, name) => ({
      file: inPlace || !quant ? source : await convert(source, folder, name, quant, context),
      origin,
    }),
  };
  return install(workspace, installation, context);
}

const isModelGguf = (file: HubFile): boolean => /\.gguf$/i.test(file.path) && !/mmproj|imatrix/i.test(file.path);

const quantisationInName = (file: HubFile): string | undefined =>
  /[-._]((?:[it]?q\d\w*)|b?f(?:p?16|p?32))(?:-\d{5}-of-\d{5})?\.gguf$/i
    .exec(file.path)?.[1]
    ?.toLowerCase()
    .replace('fp', 'f');

/** The one GGUF of a quantisation, or all of its parts. */
function pickGguf(files: readonly HubFile[], quant: string): HubFile[] {
  const fitting = files.filter((file) => isModelGguf(file) && quantisationInName(file) === quant);
  const [shortest] = fitting.toSorted((a, b) => a.path.length - b.path.length);
  return shortest ? shardNames(shortest.path).flatMap((name) => fitting.filter((file) => file.path === name)) : [];
}

async function fetchModel(
  workspace: Workspace,
  repositories: string[],
  quant: string,
  folder: string,
  name: string,
  context: JobContext,
) {
  const onOffer = new Set<string | undefined>();
  for (const repository of repositories) {
    const files = await listRepository(repository, context.signal);
    const staging = path.join(downloadsFolder(workspace), repository.replace('/', '--'));
    const ready = pickGguf(files, quant);
    const weights = files.filter((file) => WEIGHT_FILES.test(file.path));
    let file: string;
    if (ready.length > 0) {
      await download(ready, staging, context);
      for (const part of ready.map(localName)) await rename(path.join(staging, part), path.join(folder, part));
      file = path.join(folder, localName(at(ready, 0)));
    } else if (weights.length > 0) {
      const { bits } = QUANTISATIONS[parseQuantisation(quant)];
      // The settings come first, so that a model that cannot be converted costs no large download.
      await download(
        files.filter((part) => SETTINGS_FILES.test(part.path)),
        staging,
        context,
      );
      await readFolderConfig(staging, repository);
      await download(weights, staging, context, (sum(weights.map(({ size }) => size)) * bits) / 16);
      file = await convert(staging, folder, name, quant, context);
    } else {
      for (const other of files.filter(isModelGguf)) onOffer.add(quantisationInName(other));
      continue;
    }
    await rm(staging, { recursive: true, force: true });
    return { file, origin: { source: repository, quant } };
  }
  const others = [...onOffer].filter((other) => other !== undefined);
  const remedy = others.length ? `choose one of ${listed(others, 30)} with --quant` : 'choose another repository';
  throw new Error(`${at(repositories, 0)} has neither a ${quant} GGUF nor safetensors weights; ${remedy}.`);
}

/** Reads `NAME` or `NAME:QUANT`, where the name is the catalogue's or a Hub repository's. */
export function parseHubName(text: string): { repositories: string[]; quant?: string } | undefined {
  const [, name = '', quant] = /^([^:]+)(?::(\w+))?$/.exec(text) ?? [];
  const entry = catalogueEntry(name);
  if (entry) return { repositories: entry.gguf ? [entry.gguf, entry.weights] : [entry.weights], quant };
  return isRepositoryName(name) ? { repositories: [name], quant } : undefined;
}

/** Touches the network only if the workspace lacks the model. */
export async function pullModel(workspace: Workspace, text: string, wanted: string | undefined, context: JobContext) {
  const parsed = parseHubName(text.replace(/^https:\/\/(huggingface|hf)\.co\//, ''));
  if (!parsed) {
    const names = CATALOGUE.models.map(({ name }) => name);
    throw new UsageError(`"${text}" is not a model to download; give owner/repository or one of ${listed(names)}.`);
  }
  const { repositories } = parsed;
  const quant = (parsed.quant ?? wanted ?? DEFAULT_QUANTISATION).toLowerCase();
  const installation: Installation = {
    name: `${path.posix.basename(at(repositories, 0)).replace(/-gguf$/i, '')}-${quant}`,
    matches: (model) =>
      model.quant === quant && repositories.some((name) => name.toLowerCase() === model.source.toLowerCase()),
    make: (folder, name) => fetchModel(workspace, repositories, quant, folder, name, context),
  };
  return install(workspace, installation, context);
}
