// The memory that all of a user's jobs share, in every process and workspace. A job claims what it will hold, and
// waits while that does not fit beside the others' claims. As with a lock, a claim ends with its process.
import { mkdir, readFile, rm } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { sum } from '../../../native/numbers.ts';
import { hostMemory } from '../devices/host-memory.ts';
import { formatBytes, listed } from '../wording.ts';
import { writeAtomically } from '../workspace/files.ts';
import { acquireLock, claimName, liveClaims } from '../workspace/lock.ts';
import type { JobContext } from './events.ts';

const POLL_INTERVAL = 250;

const Claim = z.object({ label: z.string(), bytes: z.number(), waiting: z.boolean() });
type Claim = z.infer<typeof Claim>;

export interface MemoryClaim extends AsyncDisposable {
  /** Does not wait, since two jobs that each held some and waited for more would wait for ever. */
  resize(bytes: number): Promise<void>;
}

export interface MemoryUse {
  readonly budgetBytes: number;
  readonly claims: Claim[];
}

const claimsFolder = (): string => path.join(tmpdir(), `whetstone-memory-${process.getuid?.() ?? userInfo().username}`);

/** On a Mac it is Metal's `recommendedMaxWorkingSetSize`; recent versions of macOS allow a little more. */
export const usableBytes = (totalBytes: number, isMac: boolean): number =>
  totalBytes * (isMac && totalBytes <= 2 ** 35 ? 2 / 3 : 3 / 4);

function budgetBytes(): number {
  const given = Number(process.env.WHETSTONE_MEMORY_GB);
  return given > 0 ? given * 1e9 : usableBytes(hostMemory().totalBytes, process.platform === 'darwin');
}

async function readClaims(): Promise<(Claim & { pid: number })[]> {
  const read = async ({ name, pid }: { name: string; pid: number }) => {
    try {
      return [{ pid, ...Claim.parse(JSON.parse(await readFile(path.join(claimsFolder(), name), 'utf8'))) }];
    } catch {
      // It was given up since the folder was listed.
      return [];
    }
  };
  return (await Promise.all((await liveClaims(claimsFolder())).map(read))).flat();
}

export const memoryUse = async (): Promise<MemoryUse> => ({
  budgetBytes: budgetBytes(),
  claims: (await readClaims()).map((claim) => Claim.parse(claim)),
});

const heldByOthers = (claims: Awaited<ReturnType<typeof readClaims>>): Claim[] =>
  claims.filter(({ pid, waiting }) => pid !== process.pid && !waiting);

/** What would be free again if the other jobs ended. */
export const bytesOfOtherJobs = async (): Promise<number> =>
  sum(heldByOthers(await readClaims()).map(({ bytes }) => bytes));

/** Whoever holds memory without using it should now give it up. */
export const isMemoryWanted = async (): Promise<boolean> => (await readClaims()).some(({ waiting }) => waiting);

const COVERED: MemoryClaim = { resize: () => Promise.resolve(), [Symbol.asyncDispose]: () => Promise.resolve() };

/** A job that is alone always goes ahead. A part of a job that has claimed its memory needs no claim of its own. */
export async function claimMemory(label: string, bytes: number, context?: JobContext): Promise<MemoryClaim> {
  if ((await readClaims()).some(({ pid }) => pid === process.pid)) return COVERED;
  await mkdir(claimsFolder(), { recursive: true, mode: 0o700 });
  const file = path.join(claimsFolder(), claimName());
  const write = (claim: Omit<Claim, 'label'>) => writeAtomically(file, JSON.stringify({ label, ...claim }));
  const claim: MemoryClaim = {
    resize: (size) => write({ bytes: size, waiting: false }),
    [Symbol.asyncDispose]: () => rm(file, { force: true }),
  };
  /** Those who stand in the way. */
  const tryToTake = async (): Promise<Claim[]> => {
    const release = await acquireLock(path.join(claimsFolder(), '.lock'));
    try {
      const others = heldByOthers(await readClaims());
      const room = Math.min(budgetBytes() - sum(others.map((other) => other.bytes)), hostMemory().freeBytes);
      const waiting = others.length > 0 && bytes > room;
      await write({ bytes, waiting });
      return waiting ? others : [];
    } finally {
      await release();
    }
  };
  try {
    for (let others = await tryToTake(); others.length > 0; others = await tryToTake()) {
      const holders = listed(others.map((other) => other.label));
      context?.report({ kind: 'progress', label: `Waiting for ${formatBytes(bytes)} of memory, held by ${holders}` });
      await setTimeout(POLL_INTERVAL, undefined, { signal: context?.signal });
    }
    return claim;
  } catch (error) {
    await claim[Symbol.asyncDispose]();
    throw error;
  }
}
