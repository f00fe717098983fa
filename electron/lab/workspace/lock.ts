// A lock is a folder with one empty file for each process that claims it. A claim counts while its process lives, so
// a crash frees the lock at once, and a worker that is busy in native code for minutes does not lose it.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { errorCode, isAbort } from '../errors.ts';
import { alarmAfter, either } from '../jobs/signals.ts';
import { namesIn } from './files.ts';

export type Release = () => Promise<void>;

const bootMinute = (): number => Math.round((Date.now() / 1000 - uptime()) / 60);

/** Tells a process from a later one with its id: by its start on Linux, and by the machine's elsewhere. */
function birthOf(pid: number): number | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return undefined;
  }
  if (process.platform !== 'linux') return bootMinute();
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return fields[0] === 'Z' ? undefined : Number(fields[19]);
  } catch {
    return undefined;
  }
}

function isLive(claim: string): boolean {
  const [pid = 0, birth = NaN] = claim.split('-').map(Number);
  return pid > 0 && Math.abs((birthOf(pid) ?? NaN) - birth) <= 2;
}

export const isLocked = async (folder: string): Promise<boolean> => (await namesIn(folder)).some(isLive);

/** A file of this name counts for as long as this process lives. */
export const claimName = (): string => `${process.pid}-${birthOf(process.pid) ?? 0}-${randomBytes(4).toString('hex')}`;

/** Also clears away those of dead processes. */
export async function liveClaims(folder: string): Promise<{ name: string; pid: number }[]> {
  const names = (await namesIn(folder)).filter((name) => /^\d/.test(name));
  const live = names.filter(isLive);
  for (const dead of names)
    if (!live.includes(dead)) await rm(path.join(folder, dead), { recursive: true, force: true });
  return live.map((name) => ({ name, pid: parseInt(name) }));
}

async function claim(folder: string): Promise<{ name: string; release: Release }> {
  const name = claimName();
  await mkdir(folder, { recursive: true });
  await writeFile(path.join(folder, name), '');
  return { name, release: () => rm(path.join(folder, name), { force: true }) };
}

/** For a worker of the process that holds the lock: keeps it held if that process dies first. */
export const joinLock = async (folder: string): Promise<Release> => (await claim(folder)).release;

export interface LockOptions {
  readonly signal?: AbortSignal;
  readonly onWait?: () => void;
}

/** Waits until no other living process holds the lock, or until the signal. */
export async function acquireLock(folder: string, { signal, onWait }: LockOptions = {}): Promise<Release> {
  for (let attempt = 0; ; attempt++) {
    const { name, release } = await claim(folder);
    if ((await liveClaims(folder)).every((other) => other.name === name)) return release;
    await release();
    if (attempt === 2) onWait?.();
    // Random, so that two who claimed at once do not meet again.
    await setTimeout(50 + 200 * Math.random(), undefined, { signal });
  }
}

/** Waits for so many seconds at most, and then fails with `refusal`. */
export const acquireLockWithin = (folder: string, seconds: number, signal: AbortSignal, refusal: string) =>
  acquireLock(folder, { signal: either(signal, alarmAfter(seconds)) }).catch((error: unknown) => {
    throw isAbort(error) && !signal.aborted ? new Error(refusal) : error;
  });
