import path from 'node:path';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { matchAdapter } from '../../../native/model/adapter-gguf.ts';
import { readRope, type RetunedRope } from '../../../native/model/retuned-rope.ts';
import { mergeHabits, readHabits, type Habits } from '../chat/habits.ts';
import { ADDRESS_FORM, isServerAddress, parseServer, type Server } from '../chat/server-address.ts';
import { recognise } from '../chat/server-identity.ts';
import { describeFailure, UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { findCheckpoint, parseCheckpointName } from '../training/checkpoints.ts';
import { baseFileOf, fingerprint, openRun, runExists } from '../training/run-store.ts';
import { statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { asGguf, isAdapter, namedBase } from './adapters.ts';
import { CATALOGUE, embeddingEntry, originalWeights } from './catalogue.ts';
import { isEmbeddingFolder } from './convert/bert.ts';
import { onlyEmbeds } from './embedding.ts';
import { findByName, type Found } from './found/found.ts';
import { inspectModel } from './inspect.ts';
import { importModel } from './install.ts';
import { isFrom, parseHubName, pullModel } from './pull.ts';
import { findModel, listModels, readModelFile, safeName, type StoredModel } from './store.ts';

/** What a MODEL stands for, as files. */
export interface ResolvedModel {
  /** The base's. */
  readonly name: string;
  readonly file: string;
  /** The Hub repository, folder or file that the base came from. */
  readonly source: string;
  readonly adapterFile?: string;
  /** `RUN@STEP`, when the adapter is a run's. */
  readonly checkpoint?: string;
  /** How the adapter, or the model that one was fused into, was trained to be spoken to. */
  readonly habits: Habits;
  /** The positions that the adapter was trained with, which whoever loads it must apply to the base. */
  readonly rope?: RetunedRope;
}

type Base = Pick<StoredModel, 'name' | 'path' | 'source'>;

async function plain(workspace: Workspace, { name, path: file, source }: Base): Promise<ResolvedModel> {
  const { habits, embeds } = await inspectModel(workspace, file);
  if (embeds) throw onlyEmbeds(name);
  return { name, file, source, habits };
}

async function runCheckpoint(workspace: Workspace, text: string) {
  const { id, step } = parseCheckpointName(text);
  if (!(await runExists(workspace, id))) return undefined;
  const run = await openRun(workspace, id);
  const found = await findCheckpoint(run, step);
  return { run, adapterFile: found.adapterFile, checkpoint: `${id}@${found.step}` };
}

/** For an adapter that is known to fit. */
async function adapted(base: ResolvedModel, adapterFile: string, checkpoint?: string): Promise<ResolvedModel> {
  const { metadata } = await readGguf(adapterFile);
  const habits = mergeHabits(base.habits, readHabits(metadata));
  return { ...base, adapterFile, checkpoint, habits, rope: readRope(metadata) };
}

/** Takes a GGUF adapter or a PEFT folder, and checks it against the base. */
export async function withAdapter(
  workspace: Workspace,
  base: ResolvedModel,
  { adapter, checkpoint }: { adapter: string; checkpoint?: string },
  { signal }: JobContext,
): Promise<ResolvedModel> {
  if (base.adapterFile)
    throw new UsageError(`${base.checkpoint ?? base.name} already has an adapter; give its base instead.`);
  const adapterFile = await asGguf(workspace, path.resolve(adapter), base.file, signal);
  matchAdapter(await readGguf(adapterFile), await readModelFile(base.file));
  return adapted(base, adapterFile, checkpoint);
}

/** The base that an adapter names, in whichever form the workspace has it, or else downloaded. */
export async function resolveBaseOf(workspace: Workspace, adapter: string, context: JobContext) {
  const named = await namedBase(adapter);
  const remedy = 'give its base ("whetstone models import ADAPTER --base MODEL", or MODEL+ADAPTER)';
  if (!named) throw new UsageError(`${adapter} does not say which model it was trained on; ${remedy}.`);
  const [closest] = (await listModels(workspace))
    .filter(({ source, present, adapts }) => present && !adapts && isFrom([named], originalWeights(source)))
    .sort((a, b) => b.bytes - a.bytes);
  // A catalogue name brings the makers' GGUF, which is half the download.
  const text = closest?.name ?? CATALOGUE.models.find(({ weights }) => isFrom([weights], named))?.name ?? named;
  try {
    const isPair = text.includes('+') && !(await statOf(text));
    if (isPair || (await isAdapter(workspace, text))) throw new Error('It is an adapter itself.');
    return await resolveModel(workspace, text, context);
  } catch (error) {
    context.signal.throwIfAborted();
    const reason = describeFailure(error).replace(/; [^;]*$|\.$/, '');
    throw new Error(`${adapter} was trained on ${named}, which cannot be used (${reason}); ${remedy}.`, {
      cause: error,
    });
  }
}

export async function ofStored(workspace: Workspace, model: StoredModel): Promise<ResolvedModel> {
  const { adapts: base, name } = model;
  if (!base) return plain(workspace, model);
  const present = await statOf(base.path);
  if (present && (await fingerprint(base.path)) === base.fingerprint) {
    return adapted(await plain(workspace, base), model.path);
  }
  throw new Error(
    `The base of ${name}, ${base.path}, ${present ? 'has changed' : 'is gone'}; get it again from ${base.source}, or name a copy as MODEL+${name}.`,
  );
}

export async function ofRun(workspace: Workspace, text: string): Promise<ResolvedModel | undefined> {
  const tuned = await runCheckpoint(workspace, text);
  if (!tuned) return undefined;
  const base = await plain(workspace, { ...tuned.run.record.base, path: await baseFileOf(workspace, tuned.run) });
  return adapted(base, tuned.adapterFile, tuned.checkpoint);
}

async function ofFound(workspace: Workspace, found: Found, context: JobContext): Promise<ResolvedModel> {
  if ((await statOf(found.path))?.isDirectory()) {
    return plain(workspace, await importModel(workspace, found.path, undefined, context));
  }
  const base = await plain(workspace, { ...found, name: safeName(found.name), source: found.repository ?? found.path });
  return found.adapterFile ? withAdapter(workspace, base, { adapter: found.adapterFile }, context) : base;
}

/** Everything but `MODEL+ADAPTER` and Hub names: what can be found without guessing. */
async function resolveLocal(workspace: Workspace, text: string, context: JobContext) {
  const onDisk = await statOf(text);
  if (onDisk?.isFile()) {
    const file = path.resolve(text);
    const stored = (await listModels(workspace)).find((model) => model.path === file);
    return plain(workspace, stored ?? { name: path.basename(file, '.gguf'), path: file, source: file });
  }
  const tuned = await ofRun(workspace, text);
  if (tuned) return tuned;
  const stored = await findModel(workspace, text);
  if (stored) return ofStored(workspace, stored);
  if (onDisk && (await isAdapter(workspace, text))) {
    return withAdapter(workspace, await resolveBaseOf(workspace, text, context), { adapter: text }, context);
  }
  if (onDisk ? await isEmbeddingFolder(text) : embeddingEntry(text)) throw onlyEmbeds(text);
  if (onDisk) return plain(workspace, await importModel(workspace, text, undefined, context));
  const found = await findByName(workspace, text);
  return found && ofFound(workspace, found, context);
}

export async function findAdapter(workspace: Workspace, text: string) {
  const tuned = await runCheckpoint(workspace, text);
  if (tuned) return { adapter: tuned.adapterFile, checkpoint: tuned.checkpoint };
  const stored = await findModel(workspace, text);
  if (stored?.adapts) return { adapter: stored.path };
  return (await statOf(text)) && { adapter: text };
}

async function resolvePair(workspace: Workspace, text: string, context: JobContext) {
  // Paths may hold a plus too, so each place is tried until what follows is an adapter.
  for (const { index } of text.matchAll(/\+/g)) {
    const adapter = await findAdapter(workspace, text.slice(index + 1));
    if (!adapter) continue;
    return withAdapter(workspace, await resolveModel(workspace, text.slice(0, index), context), adapter, context);
  }
  return undefined;
}

function expectNoServer(text: string): void {
  if (isServerAddress(text))
    throw new UsageError(
      'A server can chat, be evaluated and judge, but this needs weights; give a model on this machine.',
    );
}

async function expectHubName(text: string): Promise<void> {
  const isPath = /\.gguf$/.test(text) || (text.includes('/') && (await statOf(path.dirname(text))) !== undefined);
  if (!isPath && parseHubName(text)) return;
  if (/^[\w.-]+:\d{2,5}(?:[/#]|$)/.test(text))
    throw new UsageError(`A server's address begins with http://; write it as ${ADDRESS_FORM}.`);
  throw new Error(
    `"${text}" is not a file, a run or a model; "whetstone models list" and "whetstone runs list" show what there is.`,
  );
}

/** Refuses what cannot be a MODEL, and downloads and converts nothing. A Hub name is taken on trust. */
export async function expectModelNamed(workspace: Workspace, text: string): Promise<void> {
  expectNoServer(text);
  const known = (await statOf(text)) ?? (await runCheckpoint(workspace, text)) ?? (await findModel(workspace, text));
  if (known ?? (await findByName(workspace, text))) return;
  const plus = text.lastIndexOf('+');
  if (plus < 0) return expectHubName(text);
  for (const part of [text.slice(0, plus), text.slice(plus + 1)]) await expectModelNamed(workspace, part);
}

/** Downloads or converts the model if that is what it takes. */
export async function resolveModel(workspace: Workspace, text: string, context: JobContext): Promise<ResolvedModel> {
  expectNoServer(text);
  const local = (await resolveLocal(workspace, text, context)) ?? (await resolvePair(workspace, text, context));
  if (local) return local;
  await expectHubName(text);
  return plain(workspace, await pullModel(workspace, text, undefined, context));
}

/** A MODEL where only text is needed. */
export type Speaker = ResolvedModel | Server;

export const resolveSpeaker = async (workspace: Workspace, text: string, context: JobContext): Promise<Speaker> =>
  isServerAddress(text) ? recognise(workspace, parseServer(text)) : await resolveModel(workspace, text, context);
