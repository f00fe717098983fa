// What is known of a model as a reader on this machine: its sizes from the file, and what use has shown.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { architectureOf } from '../../../../native/model/config.ts';
import type { DeviceChoice } from '../../devices/compute.ts';
import { VERSION } from '../../installation.ts';
import { inspectModel, stampOf } from '../../models/inspect.ts';
import { readModelFile } from '../../models/store.ts';
import { readRecord, writeRecord } from '../../workspace/records.ts';
import { documentCacheFolder, type Workspace } from '../../workspace/workspace.ts';
import { keyOf } from './reading-cache.ts';

export const Trial = z.object({
  /** Whether its check tells a passage that answers from one that nearly does. */
  discerns: z.boolean(),
  /** The check's value between the two. */
  threshold: z.number(),
});
export type Trial = z.infer<typeof Trial>;

const Profile = z.object({
  /** Changes with the weights. */
  key: z.string(),
  bytes: z.number(),
  isTrainable: z.boolean(),
  contextLength: z.number(),
  cacheBytesPerToken: z.number(),
  /** The length at which attention costs as much as all else. */
  attentionParity: z.number(),
  /** Tokens a second: guessed from the size until a read has been timed. */
  rates: z.object({ scoring: z.number(), reading: z.number(), writing: z.number() }),
  trial: Trial.optional(),
});
export type Profile = z.infer<typeof Profile>;

const LEAST_SECONDS_A_TOKEN = 2e-4;

/** Multiplications a second, and bytes of weights read a second while writing. */
function guessedMachine(device: DeviceChoice) {
  if (device === 'auto' && process.platform === 'darwin' && process.arch === 'arm64')
    return { work: 1e12, bytes: 60e9 };
  const cores = Math.min(8, availableParallelism());
  return { work: 20e9 * cores, bytes: Math.min(20e9, 2e9 * cores) };
}

async function describe(workspace: Workspace, file: string, device: DeviceChoice): Promise<Omit<Profile, 'key'>> {
  const [weights, { bytes, parameters, whyNotTrainable }] = [
    await readModelFile(file),
    await inspectModel(workspace, file),
  ];
  // Some architectures give a number for each layer.
  const setting = (name: string): number =>
    Math.max(0, ...[weights.metadata[`${architectureOf(weights)}.${name}`] ?? 0].flat().map(Number));
  const [layers, heads] = [setting('block_count'), setting('attention.head_count') || 1];
  const headSize = setting('attention.key_length') || setting('embedding_length') / heads;
  const attending = layers / (setting('full_attention_interval') || 1);
  const machine = guessedMachine(device);
  const rate = 1 / (parameters / machine.work + LEAST_SECONDS_A_TOKEN);
  return {
    bytes,
    isTrainable: !whyNotTrainable,
    contextLength: setting('context_length'),
    cacheBytesPerToken: 2 * 2 * attending * (setting('attention.head_count_kv') || heads) * headSize,
    attentionParity: parameters / (attending * heads * headSize),
    rates: { scoring: rate, reading: rate, writing: machine.bytes / bytes },
  };
}

const profileFile = (workspace: Workspace, key: string): string =>
  path.join(documentCacheFolder(workspace), 'readers', `${key}.json`);

/** A full or read-only disk costs only a worse estimate. */
export const saveProfile = (workspace: Workspace, profile: Profile): Promise<void> =>
  writeRecord(profileFile(workspace, profile.key), profile).catch(() => undefined);

export async function profileOf(workspace: Workspace, file: string, device: DeviceChoice): Promise<Profile> {
  const key = keyOf(VERSION, path.basename(file), await stampOf(file), device);
  const kept = await readRecord(profileFile(workspace, key), Profile).catch(() => undefined);
  if (kept) return kept;
  const profile = { key, ...(await describe(workspace, file, device)) };
  await saveProfile(workspace, profile);
  return profile;
}

/** Reading up to this length, counted in tokens of a short text. */
export const readingWork = ({ attentionParity }: Profile, tokens: number): number =>
  tokens * (1 + tokens / attentionParity);
