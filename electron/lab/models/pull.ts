// Gets a model by its Hub name: from the workspace, from the Hugging Face cache, or from the Hub.
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { shardNames } from '../../../native/ggml/gguf-reader.ts';
import { at, sum } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { listed } from '../wording.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { CATALOGUE, catalogueEntry, embeddingEntry, readingEntry } from './catalogue.ts';
import { POOLING_FILE } from './convert/bert.ts';
import { expectConvertible } from './convert/hf-config.ts';
import { download, localName } from './download.ts';
import { findElsewhere } from './found/found.ts';
import { isRepositoryName, listRepository, type HubFile } from './hub.ts';
import { stampOf } from './inspect.ts';
import { convert, install, type Installation } from './installer.ts';
import { DEFAULT_QUANTISATION, parseQuantisation, QUANTISATIONS } from './quantisations.ts';
import { withStaging } from './staging.ts';

export const SETTINGS_FILES =
  /^(config|generation_config|tokenizer|tokenizer_config|chat_template|modules|config_sentence_transformers|model\.safetensors\.index)\.(json|jinja)$/;
const WEIGHT_FILES = /^model(-\d+-of-\d+)?\.safetensors$/;

interface Order {
  /** In order of preference. */
  readonly repositories: readonly string[];
  readonly quant: string;
  /** The new model's folder and name. */
  readonly folder: string;
  readonly name: string;
}

const isModelGguf = (file: string): boolean => /\.gguf$/i.test(file) && !/mmproj|imatrix/i.test(file);

const quantisationInName = (file: string): string | undefined =>
  /[-._]((?:[it]?q\d\w*)|b?f(?:p?16|p?32))(?:-\d{5}-of-\d{5})?\.gguf$/i
    .exec(file)?.[1]
    ?.toLowerCase()
    .replace('fp', 'f');

/** The one GGUF of a quantisation, or all of its parts. */
function pickGguf(files: readonly HubFile[], quant: string): HubFile[] {
  const fitting = files.filter((file) => isModelGguf(file.path) && quantisationInName(file.path) === quant);
  const [shortest] = fitting.toSorted((a, b) => a.path.length - b.path.length);
  return shortest ? shardNames(shortest.path).flatMap((name) => fitting.filter((file) => file.path === name)) : [];
}

export const isFrom = (repositories: readonly string[], source: string | undefined): boolean =>
  repositories.some((repository) => repository.toLowerCase() === source?.toLowerCase());

async function takeFromCache(workspace: Workspace, { repositories, quant, folder, name }: Order, context: JobContext) {
  const held = await findElsewhere(workspace, ({ repository }) => isFrom(repositories, repository));
  const ready = held.find((found) => quantisationInName(found.path) === quant);
  const taken = ready ?? held.find((found) => quant in QUANTISATIONS && !/\.gguf$/i.test(found.path));
  if (!taken?.repository) return undefined;
  context.report({
    kind: 'notice',
    message: `The Hugging Face cache holds ${taken.repository}, so that copy is used.`,
  });
  return {
    file: ready ? ready.path : await convert(taken.path, folder, name, quant, context),
    origin: { source: taken.repository, sourceStamp: await stampOf(taken.path), quant },
  };
}

async function downloadGguf(parts: readonly HubFile[], staging: string, { folder }: Order, context: JobContext) {
  await download(parts, staging, context);
  for (const part of parts.map(localName)) await rename(path.join(staging, part), path.join(folder, part));
  return path.join(folder, localName(at(parts, 0)));
}

async function downloadAndConvert(files: readonly HubFile[], staging: string, order: Order, context: JobContext) {
  const { bits } = QUANTISATIONS[parseQuantisation(order.quant)];
  const named = (pattern: RegExp): HubFile[] => files.filter((file) => pattern.test(file.path));
  const [settings, weights] = [named(SETTINGS_FILES), named(WEIGHT_FILES)];
  // The settings come first, so that a model that cannot be converted costs no large download.
  await download(settings, staging, context);
  const pooling = files.filter((file) => file.path === POOLING_FILE);
  const poolingFolder = path.join(staging, path.dirname(POOLING_FILE));
  if (pooling.length > 0) await download(pooling, poolingFolder, context);
  await expectConvertible(staging, at(files, 0).repository).catch(async (error: unknown) => {
    for (const file of settings) await rm(path.join(staging, localName(file)));
    await rm(poolingFolder, { recursive: true, force: true });
    throw error;
  });
  await download(weights, staging, context, (sum(weights.map(({ size }) => size)) * bits) / 16);
  return convert(staging, order.folder, order.name, order.quant, context);
}

async function takeFromHub(workspace: Workspace, order: Order, context: JobContext) {
  const { repositories, quant } = order;
  const onOffer = new Set<string | undefined>();
  for (const repository of repositories) {
    const files = await listRepository(repository, context.signal);
    const ready = pickGguf(files, quant);
    if (ready.length > 0 || files.some((file) => WEIGHT_FILES.test(file.path))) {
      const file = await withStaging(workspace, repository, context.signal, (staging) =>
        ready.length > 0
          ? downloadGguf(ready, staging, order, context)
          : downloadAndConvert(files, staging, order, context),
      );
      return { file, origin: { source: repository, quant } };
    }
    for (const other of files) if (isModelGguf(other.path)) onOffer.add(quantisationInName(other.path));
  }
  const others = [...onOffer].filter((other) => other !== undefined);
  const remedy = others.length ? `choose one of ${listed(others, 30)} with --quant` : 'choose another repository';
  throw new Error(`${at(repositories, 0)} has neither a ${quant} GGUF nor safetensors weights; ${remedy}.`);
}

/** Reads `NAME` or `NAME:QUANT`, where the name is the catalogue's or a Hub repository's. */
export function parseHubName(
  text: string,
): { repositories: string[]; quant?: string; usualQuant?: string } | undefined {
  const [, name = '', quant] = /^([^:]+)(?::(\w+))?$/.exec(withoutHubAddress(text)) ?? [];
  const entry = catalogueEntry(name);
  if (entry) return { repositories: entry.gguf ? [entry.gguf, entry.weights] : [entry.weights], quant };
  const reading = readingEntry(name);
  if (reading) return { repositories: [reading.repository], quant, usualQuant: reading.quant };
  const repository = embeddingEntry(name)?.repository ?? name;
  return isRepositoryName(repository) ? { repositories: [repository], quant } : undefined;
}

export const withoutHubAddress = (text: string): string => text.replace(/^https:\/\/(huggingface|hf)\.co\//, '');

/** Touches the network only if this machine lacks the model. */
export async function pullModel(workspace: Workspace, text: string, wanted: string | undefined, context: JobContext) {
  const parsed = parseHubName(text);
  if (!parsed) {
    const names = [...CATALOGUE.models, ...CATALOGUE.reading, ...CATALOGUE.embedding].map(({ name }) => name);
    throw new UsageError(`"${text}" is not a model to download; give owner/repository or one of ${listed(names, 30)}.`);
  }
  const { repositories } = parsed;
  const quant = (parsed.quant ?? wanted ?? parsed.usualQuant ?? DEFAULT_QUANTISATION).toLowerCase();
  const installation: Installation = {
    name: `${path.posix.basename(at(repositories, 0)).replace(/-gguf$/i, '')}-${quant}`,
    matches: (model) => model.quant === quant && isFrom(repositories, model.source),
    async make(folder, name) {
      const order = { repositories, quant, folder, name };
      return (await takeFromCache(workspace, order, context)) ?? takeFromHub(workspace, order, context);
    },
  };
  return install(workspace, installation, context);
}
