import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../../../native/numbers.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { either } from '../jobs/signals.ts';
import { expectFreeDisk, flush, statOf } from '../workspace/files.ts';
import { fileUrl, hubFetch, refusal, unreachable, type HubFile } from './hub.ts';

const STALL_TIMEOUT = 120_000;
/** Tries in a row that may bring no new byte. */
const FRUITLESS_TRIES = 3;

/** The connection's fault, which another try may get past. */
class Interruption extends Error {}

export const localName = (file: HubFile): string => path.basename(file.path.replaceAll('\\', '/'));

/** Named by the hash, so that a file that changed on the Hub never continues an older one. */
const partFile = (folder: string, file: HubFile): string => path.join(folder, `${file.hash}.part`);

const sizeOf = async (file: string): Promise<number> => (await statOf(file))?.size ?? 0;

async function matchesHash(local: string, { hash, size }: HubFile): Promise<boolean> {
  if ((await statOf(local))?.size !== size) return false;
  const digest = hash.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${size}\0`);
  for await (const chunk of createReadStream(local, { highWaterMark: 2 ** 20 })) digest.update(chunk as Buffer);
  return digest.digest('hex') === hash;
}

/** Adds to the part file from where it ends. */
async function fetchRest(file: HubFile, part: string, signal: AbortSignal, onBytes: (have: number) => void) {
  let have = await sizeOf(part);
  const stalled = new AbortController();
  const watchdog = setTimeout(() => stalled.abort(), STALL_TIMEOUT);
  const interrupted = (): never => {
    signal.throwIfAborted();
    throw new Interruption();
  };
  try {
    const response = await hubFetch(fileUrl(file), {
      headers: have > 0 ? { range: `bytes=${have}-` } : {},
      signal: either(signal, stalled.signal),
    }).catch(interrupted);
    if (response.status === 429 || response.status >= 500) interrupted();
    if (!response.ok || !response.body) throw refusal(file.repository, response.status);
    // A server may ignore the range and send everything.
    if (response.status !== 206) have = 0;
    const output = await open(part, have > 0 ? 'a' : 'w');
    try {
      const reader = (response.body as ReadableStream<Uint8Array>).getReader();
      while (have <= file.size) {
        const { value } = await reader.read().catch(interrupted);
        if (!value) break;
        await output.appendFile(value);
        onBytes((have += value.length));
        watchdog.refresh();
      }
    } finally {
      await output.close();
    }
  } finally {
    clearTimeout(watchdog);
    stalled.abort();
  }
}

async function downloadFile(file: HubFile, folder: string, signal: AbortSignal, onBytes: (have: number) => void) {
  const [target, part] = [path.join(folder, localName(file)), partFile(folder, file)];
  if (await matchesHash(target, file)) return;
  let furthest = await sizeOf(part);
  for (let fruitless = 0; (await sizeOf(part)) < file.size;) {
    if (fruitless === FRUITLESS_TRIES) {
      if (furthest === 0) throw unreachable();
      throw new Error(`The download of ${file.path} broke off; check the network and try again, and it will continue.`);
    }
    await sleep(500 * fruitless, undefined, { signal });
    await fetchRest(file, part, signal, onBytes).catch((error: unknown) => {
      if (!(error instanceof Interruption)) throw error;
    });
    const reached = await sizeOf(part);
    fruitless = reached > furthest ? 0 : fruitless + 1;
    furthest = Math.max(furthest, reached);
  }
  if (!(await matchesHash(part, file))) {
    await rm(part, { force: true });
    throw new Error(`${file.path} arrived damaged (its hash is not the Hub's) and was discarded; download it again.`);
  }
  await flush(part);
  await rename(part, target);
}

/** Fetches files into a folder that the caller has locked. `extraBytes` is what the caller will need besides. */
export async function download(files: readonly HubFile[], folder: string, context: JobContext, extraBytes = 0) {
  await mkdir(folder, { recursive: true });
  const total = sum(files.map(({ size }) => size));
  const present = await Promise.all(
    files.map(async (file) => (await sizeOf(path.join(folder, localName(file)))) || sizeOf(partFile(folder, file))),
  );
  const name = files[0]?.repository ?? 'the model';
  await expectFreeDisk(folder, total - sum(present) + extraBytes, name);
  const progress = progressReporter(context, `Downloading ${name}`, total, 'bytes');
  let done = 0;
  for (const file of files) {
    await downloadFile(file, folder, context.signal, (have) => progress(done + have));
    done += file.size;
  }
}
