import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { acquireLock, acquireLockWithin, isLocked } from '../workspace/lock.ts';

const STOP_POLL_INTERVAL = 100;
/** Long enough for a job that was just stopped to save and leave. */
const LOCK_PATIENCE_SECONDS = 3;

/** Hears when a job starts or ends. */
export type JobListener<Ended> = (activity: { readonly active: number; readonly ended?: Ended }) => void;

/** Keeps stored jobs going when their caller leaves, as a window does that reloads. Any process can stop one. */
export class Supervisor {
  readonly #endings = new Map<AbortController, Promise<unknown>>();

  /** `command` is the one whose `stop` ends such a job. */
  constructor(
    private readonly lockOf: (id: string) => string,
    private readonly command: string,
  ) {}

  /** `caller` counts only while the job's lock is waited for. `work` is given the signal of `stop` and `close`. */
  async run<T>(id: string, caller: AbortSignal, work: (stopped: AbortSignal) => Promise<T>): Promise<T> {
    const refusal = `${id} is still running; wait for it, or stop it ("whetstone ${this.command} stop ${id}").`;
    const release = await acquireLockWithin(this.lockOf(id), LOCK_PATIENCE_SECONDS, caller, refusal);
    const stopper = new AbortController();
    let poll: NodeJS.Timeout | undefined;
    const ending = (async () => {
      await rm(this.#stopRequest(id), { force: true });
      poll = setInterval(() => existsSync(this.#stopRequest(id)) && stopper.abort(), STOP_POLL_INTERVAL);
      return work(stopper.signal);
    })().finally(release);
    this.#endings.set(stopper, ending);
    try {
      return await ending;
    } finally {
      clearInterval(poll);
      this.#endings.delete(stopper);
    }
  }

  async stop(id: string): Promise<{ wasRunning: boolean }> {
    const wasRunning = await isLocked(this.lockOf(id));
    if (wasRunning) await writeFile(this.#stopRequest(id), '');
    return { wasRunning };
  }

  /** Stops the job, and erases its files once it has left. */
  async remove(id: string, erase: () => Promise<void>, signal?: AbortSignal): Promise<void> {
    await this.stop(id);
    await acquireLock(this.lockOf(id), { signal });
    try {
      await erase();
    } finally {
      await rm(this.lockOf(id), { recursive: true, force: true });
    }
  }

  /** Stops this process's jobs, and waits until they have saved. */
  async close(): Promise<void> {
    for (const stopper of this.#endings.keys()) stopper.abort();
    await Promise.allSettled(this.#endings.values());
  }

  #stopRequest(id: string): string {
    return path.join(this.lockOf(id), 'stop');
  }
}
