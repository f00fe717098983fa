// All models that this machine has or could get, for a list to show.
import { mkdir, statfs } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Researcher } from '../agents/settings.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { statOf } from '../workspace/files.ts';
import { modelsFolder, runsFolder, type Workspace } from '../workspace/workspace.ts';
import { isAdapter } from './adapters.ts';
import { CATALOGUE, originalWeights, type EmbeddingEntry } from './catalogue.ts';
import { findByName, findElsewhere, type Found } from './found/found.ts';
import { importAdapter } from './import-adapter.ts';
import { inspectModel } from './inspect.ts';
import { importModel } from './install.ts';
import { countBytes } from './layout.ts';
import { fitOf, thisMachine, type Fit, type Machine } from './machine-fit.ts';
import { offersFor, readingOffers, type Offer, type ReadingOffer } from './offers.ts';
import { isFrom } from './pull.ts';
import { DEFAULT_QUANTISATION } from './quantisations.ts';
import { bytesUnder, stagedDownloads, type UnfinishedDownload } from './staging.ts';
import { embeddingModelOf, listModels, type StoredModel } from './store.ts';

export type { Fit };

/** A model that another program holds. */
export interface FoundModel {
  /** Usable as a MODEL. */
  readonly name: string;
  readonly owner: Found['owner'];
  readonly path: string;
  readonly architecture: string;
  readonly quant: string;
  readonly parameters: number;
  readonly bytes: number;
  readonly trainable: boolean;
  readonly whyNotTrainable?: string;
  readonly fit: Fit;
}

export interface Library {
  /** Those that write text. */
  readonly models: (StoredModel & { readonly fit: Fit; readonly researcher?: Researcher })[];
  /** Search uses the one that is `inUse`. */
  readonly embeddingModels: (StoredModel & { readonly fit: Fit; readonly inUse: boolean })[];
  readonly found: FoundModel[];
  readonly catalogue: {
    readonly default: string;
    readonly fallback: string;
    /** The Qwen for a first fine-tune on this machine. */
    readonly recommended: string;
    readonly models: (Offer & { readonly installedAs?: string })[];
    readonly reading: (ReadingOffer & { readonly installedAs?: string })[];
    readonly embedding: (EmbeddingEntry & { readonly installedAs?: string })[];
  };
  readonly memoryBytes: number;
  readonly disk: {
    /** Without unfinished downloads and files that are used in place. */
    readonly modelBytes: number;
    readonly runBytes: number;
    readonly freeBytes: number;
    /** Those that were cancelled or broke off. */
    readonly unfinished: UnfinishedDownload[];
  };
}

async function describeStored(workspace: Workspace, machine: Machine): Promise<Library['models']> {
  const described: Library['models'] = [];
  for (const model of await listModels(workspace)) {
    const summary = await inspectModel(workspace, model.adapts?.path ?? model.path).catch(() => model);
    const own = await inspectModel(workspace, model.path).catch(() => undefined);
    described.push({ ...model, fit: fitOf(summary, machine), researcher: own?.habits.researcher });
  }
  return described;
}

function describeFound({ name, owner, path: file, summary }: Found, machine: Machine): FoundModel {
  const { architecture, quant, parameters, bytes, whyNotTrainable, layout } = summary;
  const fit = fitOf({ layout, bytes: layout ? countBytes(layout.tensors) : bytes }, machine);
  const trainable = whyNotTrainable === undefined;
  return { name, owner, path: file, architecture, quant, parameters, bytes, trainable, whyNotTrainable, fit };
}

function describeCatalogue(models: readonly StoredModel[], machine: Machine): Library['catalogue'] {
  const installedAs = (weights: string): string | undefined => {
    const copies = models.filter(({ present, source }) => present && isFrom([weights], originalWeights(source)));
    return (copies.find(({ quant }) => quant === DEFAULT_QUANTISATION) ?? copies[0])?.name;
  };
  const { recommended, models: offers } = offersFor(machine);
  return {
    ...CATALOGUE,
    recommended,
    models: offers.map((offer) => ({ ...offer, installedAs: installedAs(offer.weights) })),
    reading: readingOffers(machine).map((offer) => ({ ...offer, installedAs: installedAs(offer.repository) })),
    embedding: CATALOGUE.embedding.map((entry) => ({ ...entry, installedAs: installedAs(entry.repository) })),
  };
}

async function describeDisk(workspace: Workspace): Promise<Library['disk']> {
  await mkdir(workspace.root, { recursive: true });
  const { bavail, bsize } = await statfs(workspace.root);
  const stopped = (await stagedDownloads(workspace)).filter(({ active }) => !active);
  return {
    modelBytes: await bytesUnder(modelsFolder(workspace)),
    runBytes: await bytesUnder(runsFolder(workspace)),
    freeBytes: bavail * bsize,
    unfinished: stopped.map(({ name, bytes }) => ({ name, bytes })),
  };
}

export async function describeLibrary(workspace: Workspace, machine = thisMachine()): Promise<Library> {
  const models = await describeStored(workspace, machine);
  const used = await embeddingModelOf(workspace);
  return {
    models: models.filter(({ embeds }) => !embeds),
    embeddingModels: models
      .filter(({ embeds }) => embeds)
      .map((model) => ({ ...model, inUse: model.name === used?.name })),
    found: (await findElsewhere(workspace)).map((found) => describeFound(found, machine)),
    catalogue: describeCatalogue(models, machine),
    memoryBytes: machine.memoryBytes,
    disk: await describeDisk(workspace),
  };
}

const text = z.string().min(1);

export const ImportRequest = z.strictObject({
  /** A model or an adapter on disk, or the name of a model that another program holds. */
  path: text,
  quant: text.optional(),
  /** An adapter's. */
  base: text.optional(),
});

export async function importFromDisk(
  workspace: Workspace,
  { path: given, quant, base }: z.infer<typeof ImportRequest>,
  context: JobContext,
): Promise<StoredModel> {
  const found = (await statOf(given)) ? undefined : await findByName(workspace, given);
  const source = found?.adapterFile ?? found?.path ?? path.resolve(given);
  if (await isAdapter(workspace, source)) {
    if (quant) throw new UsageError(`${given} has an adapter, which is never quantised; leave out --quant.`);
    return importAdapter(workspace, { adapter: source, base: base ?? found?.path, name: found?.name }, context);
  }
  if (base && (await statOf(source))) throw new UsageError(`${given} is not an adapter; leave out --base.`);
  return importModel(workspace, source, quant, context);
}
