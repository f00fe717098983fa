// What is known of a model as a reader on this machine: its sizes from the file, and what use has shown.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { Traits, traitsOf } from '../../context/traits.ts';
import type { DeviceChoice } from '../../devices/compute.ts';
import { VERSION } from '../../installation.ts';
import { stampOf } from '../../models/inspect.ts';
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
  traits: Traits,
  /** A guess, which needs no worker. */
  onGpu: z.boolean(),
  /** Tokens a second: guessed from the size until a read has been timed. */
  rates: z.object({ scoring: z.number(), reading: z.number(), readingNatively: z.number(), writing: z.number() }),
  trial: Trial.optional(),
});
export type Profile = z.infer<typeof Profile>;

const LEAST_SECONDS_A_TOKEN = 2e-4;

/** Multiplications a second, and bytes of weights read a second while writing. */
function guessedMachine(onGpu: boolean) {
  if (onGpu) return { work: 1e12, bytes: 60e9 };
  const cores = Math.min(8, availableParallelism());
  return { work: 20e9 * cores, bytes: Math.min(20e9, 2e9 * cores) };
}

async function describe(file: string, device: DeviceChoice): Promise<Omit<Profile, 'key'>> {
  const traits = traitsOf(await readModelFile(file));
  const onGpu = device === 'auto' && process.platform === 'darwin' && process.arch === 'arm64';
  const machine = guessedMachine(onGpu);
  const rate = 1 / (traits.activeParameters / machine.work + LEAST_SECONDS_A_TOKEN);
  const writing = machine.bytes / traits.weightBytes;
  return { traits, onGpu, rates: { scoring: rate, reading: rate, readingNatively: rate, writing } };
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
  const profile = { key, ...(await describe(file, device)) };
  await saveProfile(workspace, profile);
  return profile;
}
