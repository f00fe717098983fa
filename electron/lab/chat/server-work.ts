// Keeps servers busy: how much work may be under way, and the loop that keeps it so.
import type { JobContext } from '../jobs/events.ts';
import type { Speaker } from '../models/resolve.ts';
import { ServerPool } from './server-pool.ts';

/** The requests that the servers among these take at once. A model on this machine takes one. */
export function capacityOf(speakers: readonly (Speaker | undefined)[], job: JobContext): number {
  const servers = speakers.filter((speaker) => speaker !== undefined && 'url' in speaker);
  return Math.max(1, ServerPool.of(job).capacity(servers));
}

/**
 * Works on `width` items at a time, and gives the results in the items' order. After a failure nothing more is begun,
 * and what is under way is waited for, so that it can be kept.
 */
export async function spread<Item, Result>(
  items: readonly Item[],
  width: number,
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const [results, failures, waiting] = [new Array<Result>(items.length), [] as unknown[], items.entries()];
  async function lane(): Promise<void> {
    for (const [index, item] of waiting) {
      if (failures.length > 0) return;
      results[index] = await work(item, index);
    }
  }
  const length = Math.min(width, items.length);
  await Promise.all(Array.from({ length }, () => lane().catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
